//! Sending what each `for … in` loop goes over through the function that fixes its order. Luau has
//! no hook for a loop over a plain table, so the text itself is changed, on the same lines.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

pub const IN_ORDER: &str = "__in_order";

/// `text` must compile as it is.
pub fn in_fixed_order(text: &str) -> mlua::Result<String> {
    let tokens = match Lexer::new(text, LuaVersion::luau()).collect() {
        LexerResult::Ok(tokens) => tokens,
        LexerResult::Recovered(_, errors) | LexerResult::Fatal(errors) => {
            let (line, why) = (errors[0].position().line(), errors[0].error());
            return Err(mlua::Error::runtime(format!("{line}: {why}")));
        }
    };
    let mut tokens = tokens.iter().filter(|token| !token.token_type().is_trivia()).peekable();
    let (mut changed, mut copied) = (String::new(), 0);
    let mut insert = |at: usize, words: &str| {
        changed.extend([&text[copied..at], words]);
        copied = at;
    };
    // A `do` inside a loop's head belongs to a function there, and so stands in deeper brackets.
    let (mut depth, mut open_heads) = (0, Vec::new());
    while let Some(token) = tokens.next() {
        let TokenType::Symbol { symbol } = token.token_type() else { continue };
        let is_in_order =
            |first: &&_| ["ipairs", "function"].contains(&format!("{first}").as_str());
        match symbol {
            Symbol::LeftParen | Symbol::LeftBrace | Symbol::LeftBracket => depth += 1,
            Symbol::RightParen | Symbol::RightBrace | Symbol::RightBracket => depth -= 1,
            Symbol::In if !tokens.peek().is_some_and(is_in_order) => {
                open_heads.push(depth);
                insert(token.end_position().bytes(), &format!(" {IN_ORDER}("));
            }
            Symbol::Do if open_heads.pop_if(|head| *head == depth).is_some() => {
                insert(token.start_position().bytes(), ")");
            }
            _ => {}
        }
    }
    Ok(changed + &text[copied..])
}
