//! One model for each system: the situation that it plays out, and what it measures.

pub mod barter;
pub mod campaign;
pub mod combat;
pub mod diplomacy;
pub mod expedition;
pub mod healing;
pub mod outfit;
pub mod repair;
mod ship_design;
pub mod star_system;
pub mod towing;
pub mod training;
pub mod voyage;
pub mod weather;
