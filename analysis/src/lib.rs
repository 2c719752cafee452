//! Statistics over a game's runs: summaries, `compare`, `sensitivity`, `tune` and `check`. This crate
//! knows a model only through the batch interface, and reads and writes no files.
//!
//! A *run* is one play of a model with one seed. A *setting* is a value for every parameter, and a
//! *point* is one setting of a [`Study`]'s sweep. Settings that are compared play the same seeds (common
//! random numbers), so most of the luck cancels in their difference.
//!
//! Parameters and metrics are given by their index in the model's schema. A metric that does not apply to
//! a run is *null*, which is stored as NaN.

#![warn(missing_docs)]

mod accumulate;
pub mod check;
pub mod compare;
mod control;
pub mod derived;
mod error;
pub mod histogram;
pub mod measure;
pub mod packed;
pub mod precision;
pub mod rare;
pub mod rows;
pub mod run;
pub mod sensitivity;
pub mod settings;
pub mod steps;
pub mod study;
pub mod summary;
pub mod target;
pub mod text;
pub mod tune;
pub mod varied;

pub use control::Control;
pub use error::{BadInput, FieldNamer, Hint, Origin, RunError};
pub use run::{PointResult, RunResult, run, run_with};
pub use settings::{Scenario, Settings};
pub use study::{Axis, Study};
pub use summary::Summary;
pub use summary::interval::Estimate;
pub use text::grouped;
