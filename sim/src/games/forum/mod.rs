//! A space game that was played on a forum and run from a spreadsheet.

pub mod cargo_run;
pub mod community;
pub mod duel;
pub mod side;
pub mod skirmish;
pub mod volley;

const GAME: &str = "Forum game";
