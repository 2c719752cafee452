//! Sending what each `for … in` loop goes over through the function that fixes its order. Luau has
//! no hook for a loop over a plain table, so the text itself is changed, on the same lines.

use std::sync::LazyLock;

use regex::Regex;

pub const IN_ORDER: &str = "__in_order";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is a valid pattern")
}

/// The start of a long string or comment; a comment; a string; a word; a bracket or a backtick.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?s)(?:--)?\[(?<level>=*)\[|--[^\r\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[[:word:]]+|[(){}\[\]`]"#,
    )
});
/// Text in backticks, up to its end or its next expression.
static STRETCH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)(?:\\u\{|\\.|[^`{\\])*[`{]"));

/// Each word of code, with where it starts and how many brackets are open there.
fn words(text: &str) -> Option<Vec<(&str, usize, usize)>> {
    // For each open bracket, whether it is one in backticks.
    let (mut words, mut brackets, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(found) = TOKEN.captures_at(text, at) {
        let token = found.get(0)?;
        at = token.end();
        if let Some(level) = found.name("level") {
            let end = format!("]{}]", level.as_str());
            at += text[at..].find(&end)? + end.len();
            continue;
        }
        let is_in_backticks = match token.as_str() {
            "`" => true,
            ")" | "}" | "]" => brackets.pop()?,
            "(" | "{" | "[" => {
                brackets.push(false);
                false
            }
            word => {
                words.extend((!word.starts_with(['-', '"', '\''])).then_some((
                    word,
                    token.start(),
                    brackets.len(),
                )));
                false
            }
        };
        if is_in_backticks {
            at = STRETCH.find_at(text, at)?.end();
            brackets.extend(text[..at].ends_with('{').then_some(true));
        }
    }
    Some(words)
}

/// `text` must compile as it is.
pub fn in_fixed_order(text: &str) -> mlua::Result<String> {
    let words =
        words(text).ok_or_else(|| mlua::Error::runtime("a string or bracket is not closed."))?;
    let (mut changed, mut copied, mut open_heads) = (String::new(), 0, Vec::new());
    let mut insert = |at: usize, more: &str| {
        changed.extend([&text[copied..at], more]);
        copied = at;
    };
    for (word, start, depth) in words {
        let end = start + word.len();
        // Luau runs a loop over `ipairs` fast only if it sees the call.
        let is_in_order = || {
            ["ipairs(", "function("].iter().any(|head| text[end..].trim_start().starts_with(head))
        };
        // A loop's head may hold a function, with blocks of its own.
        match (word, open_heads.last_mut()) {
            ("for" | "while", _) => open_heads.push((depth, "")),
            ("in", Some((_, closing))) if !is_in_order() => {
                insert(end, &format!(" {IN_ORDER}("));
                *closing = ")";
            }
            ("do", Some(&mut (head, closing))) if head == depth => {
                insert(start, closing);
                open_heads.pop();
            }
            _ => {}
        }
    }
    Ok(changed + &text[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_is_changed() {
        for decoy in [
            "-- in ( \" do",
            "--[==[ in ]] ( \n do ]==]",
            "x = [[ in ' ]] .. y[ [=[ do ]=] ]",
            "x = \"in \\\" ( do\" .. 'in \\' \\z \r\n\n do'",
            "x = `in \\` \\{ \\u{41} {f({ `do {1} in` }, '}')} do '`",
            "inner, undo = 1.e2, x_in\u{c}",
        ] {
            let around = |head: &str| format!("{decoy}\nfor k in{head}do end\n{decoy}");
            assert_eq!(in_fixed_order(&around(" t ")).unwrap(), around(" __in_order( t )"));
        }
    }
}
