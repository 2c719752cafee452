//! A formula as users write it: its names are resolved here, and exmex parses and evaluates it.

use std::sync::LazyLock;

use exmex::{Express, FlatEx};
use regex::Regex;
use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Batch, MetricKind, Schema, names};

use super::operators::{FUNCTIONS, NEGATE, NOT, Operand, Operators};

pub const MAX_FORMULA_LETTERS: usize = 2000;
const MAX_NESTING: usize = 32;
/// The sign of an exponent. The space tells it from a subtraction.
const EXPONENT_MINUS: &str = " -";
const OF_TWO: [&str; 3] = ["min", "max", "if_null"];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"[0-9.][0-9_.]*(?:[eE][-+]?[0-9]+)?";
    Regex::new(&format!(
        r#"{number}|[A-Za-z_][A-Za-z0-9_.]*|'[^']*'|"[^"]*"|[<>=!]=|<>|&&|\|\||\S"#
    ))
    .expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug)]
enum Input {
    Metric(usize),
    Parameter(usize),
    Number(f64),
    Truth(bool),
}

#[derive(Clone, Debug)]
pub(super) struct Formula {
    expression: FlatEx<Operand, Operators>,
    /// In the order in which exmex takes its variables, each with whether it is a flag.
    inputs: Vec<(Input, bool)>,
    pub is_flag: bool,
}

/// Rewrites a formula for exmex, with every value as a numbered variable.
struct Translation<'a> {
    schema: &'a Schema,
    words: Vec<String>,
    inputs: Vec<Input>,
    /// The whole formula, and then each open bracket.
    open: Vec<Bracket>,
    follows_value: bool,
}

#[derive(Default)]
struct Bracket {
    /// The function of two values that it belongs to. exmex loses count of brackets when those are
    /// nested, so it gets `((a) min (b))`.
    function: Option<&'static str>,
    has_comma: bool,
    /// Whether it has a comparison that no `and` or `or` has ended.
    is_comparing: bool,
}

impl Translation<'_> {
    fn take(&mut self, before: &[&str], token: &str, next: Option<&str>) -> Result<(), String> {
        let word = token.to_lowercase();
        let last = before.last().map(|last| last.to_lowercase()).unwrap_or_default();
        let stray = || Err(format!("`{token}` is out of place."));
        let depth = self.open.len() - 1;
        let Bracket { function, has_comma, is_comparing } = &mut self.open[depth];
        let infix;
        let translated = match (word.as_str(), self.follows_value) {
            ("(", false) if depth >= MAX_NESTING => {
                return Err(format!("brackets go over {MAX_NESTING} deep."));
            }
            ("(", false) => {
                let function = OF_TWO.into_iter().find(|&function| function == last);
                self.open.push(Bracket { function, ..Bracket::default() });
                if function.is_some() { "((" } else { "(" }
            }
            (")" | ",", true) if (word == ",") != (function.is_some() && !*has_comma) => {
                return Err("`min`, `max` and `if_null` take two values, and only they take a comma. Write decimals with a point.".to_owned());
            }
            (",", true) => {
                (*has_comma, *is_comparing) = (true, false);
                infix = format!(") {} (", function.unwrap_or_default());
                &infix
            }
            (")", true) if depth > 0 => {
                if self.open.pop().is_some_and(|closed| closed.has_comma) {
                    "))"
                } else {
                    ")"
                }
            }
            // Two minus signs cancel.
            ("-", false)
                if self.words.pop_if(|word| word == NEGATE || word == EXPONENT_MINUS).is_some() =>
            {
                return Ok(());
            }
            ("-", false) if self.words.last().is_some_and(|word| word == "^") => EXPONENT_MINUS,
            ("-", false) => NEGATE,
            ("not" | "!", false)
                if ["", "(", ",", "and", "or", "&&", "||"].contains(&last.as_str()) =>
            {
                NOT
            }
            ("and" | "&&" | "or" | "||", true) => {
                *is_comparing = false;
                if word == "and" || word == "&&" { "&&" } else { "||" }
            }
            ("<" | ">" | "<=" | ">=" | "==" | "!=" | "=" | "<>", true) => {
                if std::mem::replace(is_comparing, true) {
                    return Err(
                        "join two comparisons with `and`, as in `1 < x and x < 5`.".to_owned()
                    );
                }
                match word.as_str() {
                    "=" => "==",
                    "<>" => "!=",
                    other => other,
                }
            }
            ("+" | "-" | "*" | "/" | "^", true) => &word,
            (_, false) if next == Some("(") && word.starts_with(char::is_alphabetic) => {
                let function = FUNCTIONS[names::find(token, &FUNCTIONS, "a function")?];
                if OF_TWO.contains(&function) { "" } else { function }
            }
            (_, false)
                if word.starts_with(|first: char| {
                    first.is_alphanumeric() || "._'\"".contains(first)
                }) =>
            {
                let input = self.input(before, token)?;
                self.words.push(format!("{{v{:04}}}", self.inputs.len()));
                self.inputs.push(input);
                self.follows_value = true;
                return Ok(());
            }
            _ => return stray(),
        };
        self.follows_value = word == ")";
        self.words.push(translated.to_owned());
        Ok(())
    }

    fn input(&self, before: &[&str], token: &str) -> Result<Input, String> {
        let schema = self.schema;
        // After `race ==` comes one of its options.
        if let [.., name, "==" | "!=" | "=" | "<>"] = before
            && let Some(index) = schema.parameter_index(&name.to_lowercase())
            && let parameter = &schema.parameters[index]
            && !parameter.value_type.is_numeric()
            && schema.parameter_index(&token.to_lowercase()).is_none()
        {
            return parameter.parse(token.trim_matches(['\'', '"'])).map(Input::Number);
        }
        let name = token.to_lowercase();
        if name.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return parse_number(token).map(Input::Number);
        }
        let metric =
            schema.metrics.iter().position(|metric| metric.name == name).map(Input::Metric);
        let parameter = schema.parameter_index(&name).map(Input::Parameter);
        metric.or(parameter).or(name.parse().ok().map(Input::Truth)).ok_or_else(|| {
            let metrics = schema.metrics.iter().map(|metric| metric.name.as_str());
            let known = metrics.chain(schema.parameters.iter().map(|known| known.name.as_str()));
            format!(
                "`{token}` is no metric or parameter of `{}`.{}",
                schema.name,
                names::guess(token, known)
            )
        })
    }
}

impl Formula {
    /// The metrics that it reads.
    pub fn metrics(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|(input, _)| match input {
            Input::Metric(metric) => Some(*metric),
            _ => None,
        })
    }

    pub fn parse(schema: &Schema, text: &str) -> Result<Self, String> {
        if text.len() > MAX_FORMULA_LETTERS {
            return Err(format!("the formula is over {MAX_FORMULA_LETTERS} letters long."));
        }
        let in_formula = |why: String| format!("in `{text}`, {why}");
        let tokens: Vec<&str> = TOKEN.find_iter(text).map(|found| found.as_str()).collect();
        let mut translation = Translation {
            schema,
            words: Vec::new(),
            inputs: Vec::new(),
            open: vec![Bracket::default()],
            follows_value: false,
        };
        for (at, token) in tokens.iter().enumerate() {
            translation
                .take(&tokens[..at], token, tokens.get(at + 1).copied())
                .map_err(in_formula)?;
        }
        if !translation.follows_value || translation.open.len() > 1 {
            return Err(in_formula(
                "a value or a closing bracket is missing at the end.".to_owned(),
            ));
        }
        let expression = FlatEx::parse(&translation.words.join(" "))
            .map_err(|error| in_formula(error.to_string()))?;
        let is_flag = |input| match input {
            Input::Metric(index) => schema.metrics[index].kind == MetricKind::Flag,
            Input::Parameter(index) => schema.parameters[index].value_type.name() == "flag",
            Input::Number(_) => false,
            Input::Truth(_) => true,
        };
        let inputs = translation.inputs.into_iter().map(|input| (input, is_flag(input))).collect();
        let mut formula = Self { expression, inputs, is_flag: false };
        // The kind of the result depends on the kinds of the operands alone.
        formula.is_flag = formula.with(|_| vec![1.0]).is_flag;
        Ok(formula)
    }

    fn with(&self, values: impl Fn(Input) -> Vec<f64>) -> Operand {
        let operands =
            self.inputs.iter().map(|&(input, is_flag)| Operand { values: values(input), is_flag });
        self.expression.eval_vec(operands.collect()).expect("every variable has a value")
    }

    pub fn evaluate(&self, batch: &Batch, parameters: &[f64]) -> Operand {
        self.with(|input| match input {
            Input::Metric(index) => batch.column(index).to_vec(),
            Input::Parameter(index) => vec![parameters[index]],
            Input::Number(number) => vec![number],
            Input::Truth(truth) => vec![truth.into()],
        })
    }
}
