//! The operators of a formula. Each works on a whole batch of runs, and null goes through as null.

/// One value for each run, or a single one for them all. NaN is null.
#[derive(Clone, Debug)]
pub(super) struct Operand {
    pub values: Vec<f64>,
    pub is_flag: bool,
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

/// Whether `a` is less than `b` by more than rounding error.
fn less(a: f64, b: f64) -> bool {
    b - a > 1e-12 * a.abs().max(b.abs())
}

fn subtract(a: f64, b: f64) -> f64 {
    if (a - b).abs() <= 1e-15 * a.abs() { 0.0 } else { a - b }
}

fn floor(value: f64) -> f64 {
    if less(value, value.round()) { value.floor() } else { value.round() }
}

pub(super) type Unary = fn(Operand) -> Operand;
pub(super) type Binary = fn(Operand, Operand) -> Operand;

/// How tightly an operator binds. Those of one precedence go from left to right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Loosest,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

/// The operator that a token between two values stands for.
pub(super) fn infix(token: &str) -> Option<(Precedence, Binary)> {
    use Precedence::{And, Comparison, Or, Power, Product, Sum};
    Some(match token {
        "or" | "||" => (Or, |a, b| a.logic(b, true)),
        "and" | "&&" => (And, |a, b| a.logic(b, false)),
        "==" | "=" => (Comparison, |a, b| a.test(b, |a, b| !less(a, b) && !less(b, a))),
        "!=" | "<>" => (Comparison, |a, b| a.test(b, |a, b| less(a, b) || less(b, a))),
        "<=" => (Comparison, |a, b| a.test(b, |a, b| !less(b, a))),
        ">=" => (Comparison, |a, b| a.test(b, |a, b| !less(a, b))),
        "<" => (Comparison, |a, b| a.test(b, less)),
        ">" => (Comparison, |a, b| b.test(a, less)),
        "+" => (Sum, |a, b| a.zip(b, |a, b| a + b)),
        "-" => (Sum, |a, b| a.zip(b, subtract)),
        "*" => (Product, |a, b| a.zip(b, |a, b| a * b)),
        "/" => (Product, |a, b| a.zip(b, |a, b| a / b)),
        "^" => (Power, |a, b| a.strictly(b, libm::pow)),
        _ => return None,
    })
}

pub(super) fn negate(operand: Operand) -> Operand {
    operand.map(|value| -value)
}

pub(super) fn not(operand: Operand) -> Operand {
    operand.test(Operand { values: vec![0.0], is_flag: false }, |value, zero| value == zero)
}

pub(super) const FUNCTIONS_OF_ONE: [(&str, Unary); 8] = [
    ("abs", |a| a.map(f64::abs)),
    ("sqrt", |a| a.map(f64::sqrt)),
    ("ln", |a| a.map(libm::log)),
    ("log10", |a| a.map(libm::log10)),
    ("exp", |a| a.map(libm::exp)),
    ("floor", |a| a.map(floor)),
    ("ceil", |a| a.map(|a| -floor(-a))),
    ("round", |a| a.map(|a| floor(a.abs() + 0.5).copysign(a))),
];

pub(super) const FUNCTIONS_OF_TWO: [(&str, Binary); 3] = [
    ("min", |a, b| a.strictly(b, f64::min)),
    ("max", |a, b| a.strictly(b, f64::max)),
    ("if_null", Operand::or_else),
];
