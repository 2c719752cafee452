//! Studies and their results: from a scenario to points, from runs to summaries and DataFrames.
//! This crate knows a model only through the batch interface.

pub mod frames;
pub mod histogram;
pub mod input;
pub mod rows;
pub mod run;
pub mod study;
pub mod summary;

pub use input::{BadInput, Scenario, Settings};
pub use polars;
pub use run::{Control, PointResult, RunError, RunResult, run, run_with};
pub use study::{Axis, Study};
pub use summary::Summary;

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
