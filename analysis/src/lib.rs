//! Studies and their results: from a scenario to points, from runs to summaries and DataFrames.
//! This crate knows a model only through the batch interface.

mod appended;
pub mod check;
pub mod compare;
mod control;
pub mod derived;
pub mod frames;
pub mod histogram;
pub mod input;
pub mod measure;
mod packed;
pub mod precision;
pub mod rare;
mod recipe;
pub mod rows;
pub mod run;
pub mod sensitivity;
pub mod steps;
pub mod study;
pub mod summary;
pub mod target;
pub mod tune;
pub mod varied;

pub use control::Control;
pub use input::{BadInput, Scenario, Settings};
pub use polars;
pub use run::{PointResult, RunError, RunResult, run, run_with};
pub use study::{Axis, Study};
pub use summary::Summary;
pub use summary::interval::Estimate;

/// A user's text with one space for each gap, line break or control character.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|letter: char| letter.is_control() || letter.is_whitespace());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The nearest number that has so many significant digits.
pub(crate) fn to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Where an item stands in a list, at its end if it was not there.
pub(crate) fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|own| *own == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

/// A whole number with commas between the thousands.
pub fn grouped(number: impl ToString) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}
