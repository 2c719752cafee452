//! A sequel to Starflight, after SWirsz's design of 2006. Each module holds the rules of one
//! system as plain functions; `models` plays each system on its own.

mod aliens;
mod barter;
mod campaign;
mod cargo;
mod colony;
mod combat;
mod crew;
mod damage;
mod diplomacy;
mod encounter;
mod expedition;
mod experience;
mod galaxy;
mod healing;
mod hyperspace;
mod minerals;
pub(crate) mod models;
mod outfit;
mod party;
mod planet;
mod repair;
mod ship;
mod shopping;
mod star;
mod towing;
mod trade;
mod training;
mod voyage;
mod weather;

pub use aliens::Alien;
pub use barter::{
    BarterRules, Bartering, Economy, Ending, Good, Haggle, Haggler, Item, Mood, Move, Side,
    Strategy, Terms, Trader, barter,
};
pub use campaign::{Career, Game};
pub use colony::ColonyRules;
pub use combat::CombatRules;
pub use crew::{Crew, CrewRules, Member, Race, Skill};
pub use damage::{DamageRules, take_hit};
pub use expedition::{Terrain, Terrains};
pub use experience::{Deed, Deeds, Experience};
pub use galaxy::Spheres;
pub use healing::{Condition, Medicine, VehicleCare, Ward, heal};
pub use hyperspace::Position;
pub use party::OnBoardRules;
pub use planet::{Air, Heat, Natives, Planet, Surface, Tech};
pub use ship::{Loadout, Ship, System};
pub use shopping::Calling;
pub use star::{StarClass, StarSystemRules, Stars};
pub use trade::{Centre, Offer, Ware};
pub use training::{Course, Graduation, TrainingRules, days_to_reach, train};
pub use voyage::Hazards;
pub use weather::{Climate, Pattern, Site, Temperature, WeatherRules};

use crate::parameter::{Basis, Spec, borrowed, range};

const GAME: &str = "Starflight";
const STARFLIGHT_1: Basis = borrowed("Starflight (1986)");
const STARFLIGHT_2: Basis = borrowed("Starflight 2");
const LOST_COLONY: Basis = borrowed("Starflight: The Lost Colony");
const STARFLIGHT_3: Basis = borrowed("Starflight III");

/// The whole of a health bar or of a part, in percent.
pub const FULL: u32 = 100;

/// Converts between the rules that count hours and those that count days.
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
