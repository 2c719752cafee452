//! The commands, as every front end calls them. A [`Request`] is filled from flags, from JSON, from
//! Python's keywords or directly in Rust. Planning checks it and states its cost, and executing the
//! plan gives an [`Outcome`].
//!
//! ```
//! use starbalance::api::{CompareRequest, answer};
//!
//! let request = CompareRequest {
//!     name: "towing".into(),
//!     change: vec![("fuel.price", 2000).into()],
//!     metric: vec!["cost".into()],
//!     budget: Some(2000.into()),
//!     ..Default::default()
//! };
//! let outcome = answer(request, &starbalance::Catalog::shipped())?;
//! assert_eq!(outcome.json()?["differences"][0]["verdict"], "higher");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod compare;
mod context;
mod describe;
mod error;
mod forecast;
mod merge;
mod outcome;
mod play;
mod progress;
pub(crate) mod publish;
mod replay;
mod request;
mod run;
mod sensitivity;
pub(crate) mod served;
mod study;
mod tune;
mod values;

pub use check::CheckRequest;
pub use compare::CompareRequest;
pub use context::{Context, thread_pool};
pub use describe::{DescribeRequest, ListRequest};
pub use error::{Error, ErrorKind, FrontEnd};
pub use merge::MergeRequest;
pub use outcome::{Format, Outcome, Reply};
pub use play::rows;
pub use replay::ReplayRequest;
pub use request::{Cost, JobOptions, Plan, Request, answer};
pub use run::{Raw, RunRequest};
pub use sensitivity::SensitivityRequest;
pub(crate) use study::Loaded;
pub use study::{StudyName, StudyOptions};
pub use tune::TuneRequest;
pub use values::{Assignment, Derived, Figure, PointsGiven, RulesGiven, Target, TargetTable};
pub(crate) use values::{Named, assignments};
