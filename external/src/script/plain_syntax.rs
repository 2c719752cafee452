//! A copy of a script without the few forms that Luau takes and `full_moon` does not. Each loop
//! stands at the same offset in it.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult};

/// In a string, `\z` skips any number of line breaks, but the parser takes only one after an escape.
fn with_plain_escapes(text: &str) -> String {
    let mut parts = text.split("\\z");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (gap, rest) = part.split_at(part.len() - part.trim_ascii_start().len());
        // The first line break is kept, because it may end a comment.
        let line_break = if gap.contains('\n') { "\n" } else { "" };
        plain.extend(["\\n", line_break, &" ".repeat(gap.len() - line_break.len()), rest]);
    }
    plain
}

/// Blanks each list of attributes, such as `@[native, deprecated]`.
fn without_attribute_lists(mut text: String) -> String {
    let LexerResult::Ok(tokens) = Lexer::new(&text, LuaVersion::new()).collect() else {
        return text;
    };
    let mut start = None;
    for token in tokens {
        let (from, to) = (token.start_position().bytes(), token.end_position().bytes());
        match (&text[from..to], start) {
            ("@", _) if text[to..].starts_with('[') => start = Some(from),
            ("]", Some(from)) => {
                text.replace_range(from..to, &" ".repeat(to - from));
                start = None;
            }
            _ => {}
        }
    }
    text
}

pub fn for_parser(text: &str) -> String {
    // For Luau a lone carriage return ends a comment, and a form feed or a vertical tab is a blank.
    let text = text.replace("\r\n", " \n").replace('\r', "\n").replace(['\u{b}', '\u{c}'], " ");
    without_attribute_lists(with_plain_escapes(&text))
}
