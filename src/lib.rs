//! Plays a game's rules over thousands of seeds, and hands back polars DataFrames.
//!
//! ```
//! use starbalance::{Catalog, Scenario, Settings, Study};
//!
//! let settings = Settings::default().set("distance", 125).sweep("engine_class", "1:5").seeds(100);
//! let study = Study::new(&Catalog::shipped(), &Scenario::of_model("towing"), &settings)?;
//! let (result, runs) = starbalance::run_to_frame(&study)?;
//!
//! assert_eq!(runs.height(), 500);
//! assert_eq!(runs.column("cost")?.f64()?.last(), Some(100_000.0));
//! println!("{:?}", result.summary()?.column("mean")?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

pub mod api;
pub mod cli;
pub mod external;
mod frames;
pub mod scenarios;
mod serve;

pub use frames::{RunResult, run, run_to_frame};
pub use starbalance_analysis::{BadInput, RunError, Scenario, Settings, Study, Summary};
pub use starbalance_sim::{Catalog, conformance, prelude};
pub use starbalance_store::{Sheet, polars, read_scenario};
