//! The galaxy generator of Outer Space, as its players' guide described it in 2006.

use crate::parameter::{Basis, borrowed};

mod accretion;
mod disc;
mod fairness;
mod formation;
pub(crate) mod galaxy;
mod home;
mod planet;
mod special;
mod star;
mod system;

pub use accretion::Zone;
pub use disc::Place;
pub use fairness::{Ranking, neighbourhoods};
pub use formation::PlanetType;
pub use galaxy::Setting;
pub use planet::{Conditions, Planet};
pub use star::{Class, Size, Star, StarRules};
pub use system::Generator;

const GAME: &str = "Outer Space";
const LATER_GENERATOR: Basis = borrowed("Outer Space's later generator");
