//! One model for each system: the situation that it plays out, and what it measures.

pub mod barter;
pub mod combat;
pub mod repair;
pub mod towing;
pub mod training;
pub mod weather;
