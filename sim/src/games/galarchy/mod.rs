//! Galarchy: contenders for an empire, their fleets and their economy.

pub mod battle;
pub mod craft;
pub mod grades;
pub mod gunnery;
pub mod models;
pub mod terrain;
pub mod war;

const GAME: &str = "Galarchy";

/// Ranks go from ensign, 0, to this.
const TOP_RANK: u32 = 9;
