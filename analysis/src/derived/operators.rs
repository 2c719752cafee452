//! The operators of a formula. Each works on a whole batch of runs, and null goes through as null.

use std::str::FromStr;

use exmex::{BinOp, MakeOperators, Operator};

/// One value for each run, or a single one for them all. NaN is null.
#[derive(Clone, Debug, Default)]
pub(super) struct Operand {
    pub values: Vec<f64>,
    pub is_flag: bool,
}

impl FromStr for Operand {
    type Err = std::num::ParseFloatError;

    fn from_str(digits: &str) -> Result<Self, Self::Err> {
        Ok(Self { values: vec![digits.parse()?], is_flag: false })
    }
}

/// What has no finite value, such as a division by 0, does not apply.
fn finite(value: f64) -> f64 {
    if value.is_finite() { value + 0.0 } else { f64::NAN }
}

impl Operand {
    fn map(mut self, apply: impl Fn(f64) -> f64) -> Self {
        self.values.iter_mut().for_each(|value| *value = finite(apply(*value)));
        Self { is_flag: false, ..self }
    }

    pub fn zip(self, other: Self, apply: impl Fn(f64, f64) -> f64) -> Self {
        match (&self.values[..], &other.values[..]) {
            (&[left], _) => other.map(|right| apply(left, right)),
            (_, &[right]) => self.map(|left| apply(left, right)),
            (left, right) => {
                let values = left.iter().zip(right).map(|(&a, &b)| finite(apply(a, b))).collect();
                Self { values, is_flag: false }
            }
        }
    }

    fn strictly(self, other: Self, apply: impl Fn(f64, f64) -> f64) -> Self {
        self.zip(other, |a, b| if a.is_nan() || b.is_nan() { f64::NAN } else { apply(a, b) })
    }

    fn test(self, other: Self, holds: impl Fn(f64, f64) -> bool) -> Self {
        Self { is_flag: true, ..self.strictly(other, |a, b| holds(a, b).into()) }
    }

    /// `and` and `or`: one operand that is `decisive` settles it, even if the other is null.
    fn logic(self, other: Self, decisive: bool) -> Self {
        let settles = |value: f64| !value.is_nan() && (value != 0.0) == decisive;
        let apply = |a: f64, b: f64| match (settles(a) || settles(b), a.is_nan() || b.is_nan()) {
            (true, _) => decisive.into(),
            (false, true) => f64::NAN,
            (false, false) => (!decisive).into(),
        };
        Self { is_flag: true, ..self.zip(other, apply) }
    }

    fn or_else(self, other: Self) -> Self {
        let is_flag = self.is_flag && other.is_flag;
        Self { is_flag, ..self.zip(other, |a, b| if a.is_nan() { b } else { a }) }
    }
}

/// Values that are equal on paper are equal, whatever rounding error did to them.
fn less(a: f64, b: f64) -> bool {
    b - a > 1e-12 * a.abs().max(b.abs())
}

fn subtract(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1e-15 * a.abs() { 0.0 } else { a - b }
}

fn floor(value: f64) -> f64 {
    if less(value, value.round()) { value.floor() } else { value.round() }
}

/// exmex binds every prefix operator tighter than `^` and `<`. These two take a dummy on their left
/// instead, so that `-x^2` and `not x < 1` mean what they do in mathematics.
pub(super) const NEGATE: &str = "0 ~";
pub(super) const NOT: &str = "0 ?";

pub(super) const FUNCTIONS: [&str; 11] =
    ["abs", "sqrt", "ln", "log10", "exp", "floor", "ceil", "round", "min", "max", "if_null"];

#[derive(Clone, Debug)]
pub(super) struct Operators;

impl MakeOperators<Operand> for Operators {
    fn make<'a>() -> Vec<Operator<'a, Operand>> {
        type Apply = fn(Operand, Operand) -> Operand;
        let op = |prio, apply: Apply| BinOp { apply, prio, is_commutative: false };
        let binary = |name, prio, apply: Apply| Operator::make_bin(name, op(prio, apply));
        let unary = Operator::<Operand>::make_unary;
        vec![
            binary("||", 1, |a, b| a.logic(b, true)),
            binary("&&", 2, |a, b| a.logic(b, false)),
            binary("?", 3, |zero, b| b.test(zero, |a, b| a == b)),
            binary("==", 4, |a, b| a.test(b, |a, b| !less(a, b) && !less(b, a))),
            binary("!=", 4, |a, b| a.test(b, |a, b| less(a, b) || less(b, a))),
            binary("<=", 4, |a, b| a.test(b, |a, b| !less(b, a))),
            binary(">=", 4, |a, b| a.test(b, |a, b| !less(a, b))),
            binary("<", 4, |a, b| a.test(b, less)),
            binary(">", 4, |a, b| b.test(a, less)),
            binary("+", 5, |a, b| a.zip(b, |a, b| a + b)),
            Operator::make_bin_unary("-", op(5, |a, b| a.zip(b, subtract)), |a| a.map(|a| -a)),
            binary("*", 6, |a, b| a.zip(b, |a, b| a * b)),
            binary("/", 6, |a, b| a.zip(b, |a, b| a / b)),
            binary("~", 7, |_, b| b.map(|b| -b)),
            binary("^", 8, |a, b| a.strictly(b, libm::pow)),
            binary("min", 9, |a, b| a.strictly(b, f64::min)),
            binary("max", 9, |a, b| a.strictly(b, f64::max)),
            binary("if_null", 9, Operand::or_else),
            unary("abs", |a| a.map(f64::abs)),
            unary("sqrt", |a| a.map(f64::sqrt)),
            unary("ln", |a| a.map(libm::log)),
            unary("log10", |a| a.map(libm::log10)),
            unary("exp", |a| a.map(libm::exp)),
            unary("floor", |a| a.map(floor)),
            unary("ceil", |a| a.map(|a| -floor(-a))),
            unary("round", |a| a.map(|a| floor(a.abs() + 0.5).copysign(a))),
        ]
    }
}
