//! A space game that was played on a forum and run from a spreadsheet.

pub mod duel;
pub mod volley;

const GAME: &str = "Forum game";
