//! Reading a parameter's value as people type it, and writing it back.

use std::fmt;

use serde::Serialize;

use super::{Parameter, ValueType};
use crate::names;

const RANDOM: &str = "random";

/// A value in the form that users see.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    /// A number that may have a fraction.
    Number(f64),
    /// A number that is shown without a decimal point.
    Whole(i64),
    /// Shown as `true` or `false`.
    Flag(bool),
    /// An option of a choice, or `random`.
    Word(&'a str),
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if *number != 0.0 && !(1e-6..1e16).contains(&number.abs()) => {
                write!(out, "{number:e}")
            }
            Self::Number(number) => number.fmt(out),
            Self::Whole(whole) => whole.fmt(out),
            Self::Flag(flag) => flag.fmt(out),
            Self::Word(word) => word.fmt(out),
        }
    }
}

/// A finite number, such as `0.5`, `1e6` or `12_000`.
pub fn parse_number(typed: &str) -> Result<f64, String> {
    match typed.trim().replace('_', "").parse::<f64>() {
        // Adding 0 turns -0 into 0.
        Ok(number) if number.is_finite() => Ok(number + 0.0),
        Ok(_) => Err(format!("`{typed}` is not a finite number.")),
        Err(_) if typed.trim().is_empty() => Err("the value is missing.".to_owned()),
        Err(_) if typed.contains(',') => Err(format!(
            "`{typed}` is not one number. Write decimals with a point and thousands without a comma."
        )),
        Err(_) => Err(format!("`{typed}` is not a number.")),
    }
}

impl Parameter {
    /// Reads a legal value from what a user typed. The error is a message for that user.
    pub fn parse(&self, typed: &str) -> Result<f64, String> {
        let word = names::normalise(typed);
        if self.may_be_random && (word == RANDOM || word == "unset") {
            return Ok(f64::NAN);
        }
        // Normalising drops a minus sign, and -1 is no flag.
        let flag_word = typed.trim().to_lowercase();
        match &self.value_type {
            ValueType::Choice(_) => {
                let what = format!("an option of `{}`", self.name);
                names::find(typed, &self.options(), &what).map(|position| position as f64)
            }
            ValueType::Flag => match flag_word.as_str() {
                "true" | "yes" | "on" | "1" => Ok(1.0),
                "false" | "no" | "off" | "0" => Ok(0.0),
                _ => Err(format!("`{}` is true or false, not `{typed}`.", self.name)),
            },
            ValueType::Number | ValueType::Whole => self.check(self.parse_quantity(typed)?),
        }
    }

    /// A number in this parameter's unit, whether legal or not. `7%` is 0.07 for a chance.
    pub fn parse_quantity(&self, typed: &str) -> Result<f64, String> {
        let number = match (typed.trim().strip_suffix('%'), self.unit.as_str()) {
            (None, _) => parse_number(typed),
            (Some(digits), "percent") => parse_number(digits),
            // Moving the point gives exactly the number that typing 0.07 gives; dividing does not.
            (Some(digits), "chance" | "share") => {
                parse_number(digits).and_then(|number| parse_number(&format!("{number}e-2")))
            }
            (Some(_), _) => Err(format!("it is not a share, so `{typed}` has no meaning.")),
        };
        number.map_err(|why| format!("for `{}`, {why}", self.name))
    }

    /// Returns the number if it is legal, and otherwise a message that gives the range.
    pub fn check(&self, number: f64) -> Result<f64, String> {
        let is_whole = self.value_type == ValueType::Whole;
        let in_range = (self.legal.low..=self.legal.high).contains(&number);
        if in_range && !(is_whole && number.fract() != 0.0) {
            return Ok(number);
        }
        let what = match self.unit.as_str() {
            _ if is_whole => "a whole number",
            "chance" => "a chance",
            _ => "a number",
        };
        let shown = Value::Number(number);
        Err(format!("`{}` must be {what} from {}, not {shown}.", self.name, self.legal_text()))
    }

    /// A stored value in the form that users see, such as an option's word for its index.
    pub fn value(&self, value: f64) -> Value<'_> {
        match &self.value_type {
            _ if value.is_nan() => Value::Word(RANDOM),
            ValueType::Number => Value::Number(value),
            ValueType::Whole if value.abs() >= 1e16 => Value::Number(value),
            ValueType::Whole => Value::Whole(value as i64),
            ValueType::Flag => Value::Flag(value != 0.0),
            ValueType::Choice(options) => Value::Word(&options[value as usize]),
        }
    }

    /// The words that it takes, in order.
    pub fn options(&self) -> Vec<&str> {
        let words = match &self.value_type {
            ValueType::Choice(options) => options.iter().map(String::as_str).collect(),
            ValueType::Flag => vec!["false", "true"],
            ValueType::Number | ValueType::Whole => Vec::new(),
        };
        words.into_iter().chain(self.may_be_random.then_some(RANDOM)).collect()
    }

    /// The legal values in words, such as `1 to 5` or `buy, sell`.
    pub fn legal_text(&self) -> String {
        if self.value_type.is_numeric() {
            format!("{} to {}", Value::Number(self.legal.low), Value::Number(self.legal.high))
        } else {
            self.options().join(", ")
        }
    }

    /// Whether `value` equals the default. Unlike `==`, it counts `random` as equal to itself.
    pub fn is_default(&self, value: f64) -> bool {
        self.value(value) == self.value(self.default)
    }
}
