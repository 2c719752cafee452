//! Making the order of `for … in` loops deterministic. Luau has no hook for a loop over a plain table, so
//! the source is rewritten to pass each loop's subject through a function that fixes its order. Line
//! numbers stay the same.

use full_moon::ast::{Expression, GenericFor, Prefix};
use full_moon::node::Node;
use full_moon::visitors::Visitor;

use super::plain_syntax::for_parser;

pub const IN_ORDER: &str = "__in_order";
/// The parser calls itself at each level of nesting, of which Luau allows a thousand.
const PARSER_STACK_BYTES: usize = 256 << 20;

/// What to insert into the text, each at its offset.
#[derive(Default)]
struct Insertions(Vec<(usize, String)>);

impl Visitor for Insertions {
    fn visit_generic_for(&mut self, head: &GenericFor) {
        // Luau runs a loop over `ipairs` fast only if it sees the call.
        let is_ipairs = matches!(head.expressions().iter().next(), Some(Expression::FunctionCall(call))
            if call.suffixes().count() == 1
                && matches!(call.prefix(), Prefix::Name(name) if name.token().to_string() == "ipairs"));
        let ends = head.in_token().end_position().zip(head.do_token().start_position());
        if let Some((after_in, before_do)) = ends.filter(|_| !is_ipairs) {
            self.0.push((after_in.bytes(), format!(" {IN_ORDER}(")));
            self.0.push((before_do.bytes(), ")".to_owned()));
        }
    }
}

fn insertions(text: &str) -> Result<Vec<(usize, String)>, String> {
    let tree = full_moon::parse(&for_parser(text)).map_err(|errors| {
        let (line, why) = (errors[0].range().0.line(), errors[0].error_message());
        format!("{line}: starbalance cannot read this, though it is Luau: {why}")
    })?;
    let mut found = Insertions::default();
    found.visit_ast(&tree);
    found.0.sort();
    Ok(found.0)
}

/// `text` must compile as it is.
pub fn in_fixed_order(text: &str) -> mlua::Result<String> {
    let found = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        let parser =
            thread.spawn_scoped(scope, || insertions(text)).map_err(|error| error.to_string())?;
        parser.join().expect("the parser reports what it cannot read")
    });
    let (mut changed, mut copied) = (String::new(), 0);
    for (offset, more) in found.map_err(mlua::Error::runtime)? {
        changed.extend([&text[copied..offset], &more]);
        copied = offset;
    }
    Ok(changed + &text[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_carriage_return_ends_a_comment() {
        assert_eq!(
            in_fixed_order("-- a\rfor k in t do end").unwrap(),
            "-- a\rfor k in __in_order( t )do end"
        );
    }

    #[test]
    fn only_code_is_changed() {
        for decoy in [
            "-- in ( \" do",
            "@[native, deprecated { use = 'é]' }] function f() return '@[' end x = y[1]",
            "x = 'a\\\r\nb' .. `c\\\r\nd`",
            "x = `a\\z` -- C:\\z",
            "--[==[ in ]] ( \n do ]==]",
            "x = [[ in ' ]] .. y[ [=[ do ]=] ]",
            "x = \"in \\\" ( do\" .. 'in \\' \\z \r\n\n do'",
            "x = `in \\` \\{ \\u{41} {f({ `do {1} in` }, '}')} do '`",
            "inner, undo = 1.e2, x_in\u{c}",
            "x = 'é駆' .. (if y then 0b1_0 // 2 else z :: any) x ..= 0xF",
            "type T<A...> = { read x: (A...) -> () } @native local function f<B>(b: B?) end",
            "const c = f<<number>>(1) while c do continue end export type U = typeof(c)",
            &format!("x = {}1{}", "({".repeat(200), "})".repeat(200)),
        ] {
            let around = |head: &str| format!("{decoy}\nfor k in{head}do end\n{decoy}");
            assert!(mlua::chunk::Compiler::new().compile(around(" t ")).is_ok(), "{decoy}");
            assert_eq!(in_fixed_order(&around(" t ")).unwrap(), around(" __in_order( t )"));
        }
    }
}
