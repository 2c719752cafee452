//! Galarchy: contenders for an empire, their fleets and their economy.

mod battle;
mod craft;
mod grades;
mod gunnery;
pub(crate) mod models;
mod terrain;
mod war;

pub use war::economy::{Production, QueueReading};
pub use war::officers::OfficerRules;

const GAME: &str = "Galarchy";

/// Ranks go from ensign, 0, to this.
const TOP_RANK: u32 = 9;
