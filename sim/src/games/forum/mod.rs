//! A space game that was played on a forum and run from a spreadsheet.

pub(crate) mod cargo_run;
mod community;
pub(crate) mod duel;
mod side;
pub(crate) mod skirmish;
mod volley;

const GAME: &str = "Forum game";
