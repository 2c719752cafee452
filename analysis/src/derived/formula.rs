//! A formula as users write it, parsed by precedence climbing (Pratt, 1973) into steps for a stack.

use std::sync::LazyLock;

use regex::Regex;
use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Batch, MetricKind, Schema, ValueType, names};

use super::operators::{self, Binary, Operand, Precedence, Unary};

/// A longer formula is refused.
pub const MAX_FORMULA_LETTERS: usize = 2000;
const MAX_NESTING: usize = 32;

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
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Push { input: Input, is_flag: bool },
    Unary(Unary),
    Binary(Binary),
}

#[derive(Clone, Debug)]
pub(super) struct Formula {
    /// In postfix order.
    steps: Vec<Step>,
    pub is_flag: bool,
}

struct Parser<'a> {
    schema: &'a Schema,
    tokens: Vec<&'a str>,
    /// The index of the next token.
    next: usize,
    open_brackets: usize,
    steps: Vec<Step>,
}

impl Parser<'_> {
    /// The next token in lower case; empty at the end.
    fn peek(&self) -> String {
        self.tokens.get(self.next).map(|token| token.to_lowercase()).unwrap_or_default()
    }

    /// Moves past the next token if it is one of these.
    fn takes(&mut self, wanted: &[&str]) -> bool {
        let is_wanted = wanted.contains(&self.peek().as_str());
        self.next += usize::from(is_wanted);
        is_wanted
    }

    /// Why the next token cannot stand where it does.
    fn unexpected(&self) -> String {
        match self.tokens.get(self.next) {
            Some(token) => format!("`{token}` is out of place."),
            None => "a value or a closing bracket is missing at the end.".to_owned(),
        }
    }

    /// Moves past the comma or bracket that ends a value. The end of the formula is the empty token.
    fn close(&mut self, wanted: &str) -> Result<(), String> {
        match self.peek().as_str() {
            _ if self.takes(&[wanted]) => Ok(()),
            found if found == "," || (found, wanted) == (")", ",") => Err(
                "`min`, `max` and `if_null` take two values, and only they take a comma. Write decimals with a point.".to_owned(),
            ),
            _ => Err(self.unexpected()),
        }
    }

    /// Reads a value with all the operators after it that bind tighter than `outer`.
    fn expression(&mut self, outer: Precedence) -> Result<(), String> {
        if outer <= Precedence::Not && self.takes(&["not", "!"]) {
            self.expression(Precedence::Not)?;
            self.steps.push(Step::Unary(operators::not));
        } else if self.takes(&["-"]) {
            self.expression(outer.max(Precedence::Sign))?;
            self.steps.push(Step::Unary(operators::negate));
        } else {
            self.value()?;
        }
        let mut has_compared = false;
        while let Some((own, apply)) =
            operators::infix(&self.peek()).filter(|(own, _)| *own > outer)
        {
            if own == Precedence::Comparison && std::mem::replace(&mut has_compared, true) {
                return Err("join two comparisons with `and`, as in `1 < x and x < 5`.".to_owned());
            }
            self.next += 1;
            self.expression(own)?;
            self.steps.push(Step::Binary(apply));
        }
        Ok(())
    }

    /// Reads so many values, up to the bracket that closes the one just read.
    fn bracketed(&mut self, values: usize) -> Result<(), String> {
        self.open_brackets += 1;
        if self.open_brackets > MAX_NESTING {
            return Err(format!("brackets go over {MAX_NESTING} deep."));
        }
        for left in (0..values).rev() {
            self.expression(Precedence::Loosest)?;
            self.close(if left == 0 { ")" } else { "," })?;
        }
        self.open_brackets -= 1;
        Ok(())
    }

    /// Reads a number, a name, a function's call, or an expression in brackets.
    fn value(&mut self) -> Result<(), String> {
        if self.takes(&["("]) {
            return self.bracketed(1);
        }
        if !self
            .peek()
            .starts_with(|first: char| first.is_alphanumeric() || "._'\"".contains(first))
        {
            return Err(self.unexpected());
        }
        let token = self.tokens[self.next];
        self.next += 1;
        let step = if token.starts_with(char::is_alphabetic) && self.takes(&["("]) {
            let (of_one, of_two) = (operators::FUNCTIONS_OF_ONE, operators::FUNCTIONS_OF_TWO);
            let known = [&of_one.map(|(name, _)| name)[..], &of_two.map(|(name, _)| name)].concat();
            let index = names::find(token, &known, "a function")?;
            match of_one.get(index) {
                Some(&(_, apply)) => self.bracketed(1).map(|()| Step::Unary(apply)),
                None => self.bracketed(2).map(|()| Step::Binary(of_two[index - of_one.len()].1)),
            }
        } else {
            self.input(token)
        };
        self.steps.push(step?);
        Ok(())
    }

    /// What the `token` just read stands for.
    fn input(&self, token: &str) -> Result<Step, String> {
        let (schema, name) = (self.schema, token.to_lowercase());
        let push = |input, is_flag| Ok(Step::Push { input, is_flag });
        // After `race ==` comes one of its options.
        if let [.., compared, "==" | "!=" | "=" | "<>", _] = self.tokens[..self.next]
            && let Some(index) = schema.parameter_index(&compared.to_lowercase())
            && let parameter = &schema.parameters[index]
            && !parameter.value_type.is_numeric()
            && schema.parameter_index(&name).is_none()
        {
            push(Input::Number(parameter.parse(token.trim_matches(['\'', '"']))?), false)
        } else if name.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            push(Input::Number(parse_number(token)?), false)
        } else if let Some(index) = schema.metrics.iter().position(|metric| metric.name == name) {
            push(Input::Metric(index), schema.metrics[index].kind == MetricKind::Flag)
        } else if let Some(index) = schema.parameter_index(&name) {
            push(Input::Parameter(index), schema.parameters[index].value_type == ValueType::Flag)
        } else if let Ok(truth) = name.parse::<bool>() {
            push(Input::Number(truth.into()), true)
        } else {
            let metrics = schema.metrics.iter().map(|metric| metric.name.as_str());
            let known = metrics.chain(schema.parameters.iter().map(|known| known.name.as_str()));
            let guess = names::guess(token, known);
            Err(format!("`{token}` is no metric or parameter of `{}`.{guess}", schema.name))
        }
    }
}

impl Formula {
    /// The metrics that it reads.
    pub fn metrics(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter_map(|step| match step {
            Step::Push { input: Input::Metric(metric), .. } => Some(*metric),
            _ => None,
        })
    }

    pub fn parse(schema: &Schema, text: &str) -> Result<Self, String> {
        if text.len() > MAX_FORMULA_LETTERS {
            return Err(format!("the formula is over {MAX_FORMULA_LETTERS} letters long."));
        }
        let tokens = TOKEN.find_iter(text).map(|found| found.as_str()).collect();
        let mut parser = Parser { schema, tokens, next: 0, open_brackets: 0, steps: Vec::new() };
        let parsed = parser.expression(Precedence::Loosest).and_then(|()| parser.close(""));
        parsed.map_err(|why| format!("in `{text}`, {why}"))?;
        let mut formula = Self { steps: parser.steps, is_flag: false };
        // The kind of the result depends on the kinds of the operands alone.
        formula.is_flag = formula.with(|_| vec![1.0]).is_flag;
        Ok(formula)
    }

    fn with(&self, values: impl Fn(Input) -> Vec<f64>) -> Operand {
        let mut stack = Vec::new();
        let pop =
            |stack: &mut Vec<Operand>| stack.pop().expect("each operator follows its operands");
        for step in &self.steps {
            let result = match *step {
                Step::Push { input, is_flag } => Operand { values: values(input), is_flag },
                Step::Unary(apply) => apply(pop(&mut stack)),
                Step::Binary(apply) => {
                    let right = pop(&mut stack);
                    apply(pop(&mut stack), right)
                }
            };
            stack.push(result);
        }
        pop(&mut stack)
    }

    pub fn evaluate(&self, batch: &Batch, parameters: &[f64]) -> Operand {
        self.with(|input| match input {
            Input::Metric(index) => batch.column(index).to_vec(),
            Input::Parameter(index) => vec![parameters[index]],
            Input::Number(number) => vec![number],
        })
    }
}
