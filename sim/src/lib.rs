//! The engine of starbalance and the games that it ships: dice, parameters, the [`Model`] trait,
//! the batch runner, and one module of rules for each game system.
//!
//! To write a model, import [`prelude`] and implement [`Model`]. To play one, take it from
//! [`Catalog::shipped`], call [`Simulator::prepare`], and fill a [`Batch`] with [`Prepared::play`].

#![warn(missing_docs)]

pub mod batch;
pub mod caller;
pub mod catalog;
pub mod conformance;
pub mod dice;
pub mod exact;
pub mod games;
pub mod lanes;
pub mod metric;
pub mod model;
pub mod names;
pub mod parameter;
pub mod runner;
pub mod timeline;
pub mod trace;

pub use batch::{Batch, Conflict, Fault, Luck, Prepared, Replay, Schema, Simulator};
pub use catalog::Catalog;
pub use metric::{Better, Metric, MetricKind};
pub use model::Model;
pub use parameter::{Parameter, Source, Value, ValueType};

/// What a file of rules needs.
pub mod prelude {
    pub use crate::batch::Conflict;
    pub use crate::dice::{Arrivals, Dice, DiceRow, Roll, Stream};
    pub use crate::lanes::side_by_side;
    pub use crate::metric::{higher_is_better, lower_is_better, neutral};
    pub use crate::model::Model;
    pub use crate::parameter::{
        Choice, Parameters, Per, Span, assumed, borrowed, chance, design, options, range, share,
    };
    pub use crate::timeline::Timeline;
    pub use crate::trace::{Silent, Tracer, counted};
    pub use crate::{bundle, choice, exact, metrics, parameters, tell};
}
