//! The galaxy generator of Outer Space, as its players' guide described it in 2006.

use crate::parameter::{Basis, borrowed};

pub mod accretion;
pub mod disc;
pub mod fairness;
pub mod formation;
pub mod galaxy;
pub mod home;
pub mod planet;
pub mod special;
pub mod star;
pub mod system;

const GAME: &str = "Outer Space";
const LATER_GENERATOR: Basis = borrowed("Outer Space's later generator");
