//! A sequel to Starflight, after SWirsz's design of 2006. Each module holds the rules of one
//! system as plain functions; [`models`] puts each system on a test bench.

pub mod aliens;
pub mod barter;
pub mod campaign;
pub mod cargo;
pub mod colony;
pub mod combat;
pub mod crew;
pub mod damage;
pub mod diplomacy;
pub mod encounter;
pub mod expedition;
pub mod experience;
pub mod galaxy;
pub mod healing;
pub mod hyperspace;
pub mod minerals;
pub mod models;
pub mod outfit;
pub mod party;
pub mod planet;
pub mod repair;
pub mod ship;
pub mod shopping;
pub mod star;
pub mod towing;
pub mod trade;
pub mod training;
pub mod voyage;
pub mod weather;

use crate::parameter::{Basis, Spec, borrowed, range};

const GAME: &str = "Starflight";
const STARFLIGHT_1: Basis = borrowed("Starflight (1986)");
const STARFLIGHT_2: Basis = borrowed("Starflight 2");
const LOST_COLONY: Basis = borrowed("Starflight: The Lost Colony");
const STARFLIGHT_3: Basis = borrowed("Starflight III");

/// The whole of a health bar or of a part, in percent.
pub const FULL: u32 = 100;

pub const HOURS_PER_DAY: f64 = 24.0;

fn share_of(percent: u32) -> f64 {
    f64::from(percent) / f64::from(FULL)
}

fn credits() -> Spec {
    range(0, 1e9, "credits")
}

fn skill_level() -> Spec {
    range(0, 250, "skill").usual(0, 250)
}
