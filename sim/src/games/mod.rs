//! The rules of the shipped games.

pub mod forum;
pub mod galarchy;
pub mod outer_space;
pub mod starflight;
