//! The scenes that users can run.

pub mod fleet_battle;
pub mod galactic_war;
