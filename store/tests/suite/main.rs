//! Tests that need files or polars.

mod check;
mod parsers;
mod rows;
#[expect(dead_code, reason = "the tests of `analysis` use the rest")]
#[path = "../../../analysis/tests/suite/support.rs"]
mod support;
