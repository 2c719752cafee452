//! Supply lines, depots, and the way of new ships to the front.

use crate::prelude::*;

parameters! {
    pub struct Logistics in "supply" {
        /// The length of a supply line to a contender's own border. Each planet beyond adds 1.
        home_length: f64 = 1.0 => range(0, 100, "steps").source(assumed("the unit of length"));
        /// A depot takes this much off the length.
        depot_reach: f64 = 2.0 => range(0, 100, "steps").source(assumed("one depot serves two conquests"));
        /// What a depot counts for in upkeep.
        depot_value: f64 = 2048.0 => range(0, 1e7, "value").source(assumed("two battleships"));
        /// Added to upkeep for each step of length, for the cargo ships.
        cost_per_step: f64 = 0.05 => share().source(assumed("a long advance costs a third more"));
        /// Chance in a turn that the line is raided, for each step of length.
        raid_chance: f64 = 0.04 => chance().source(assumed("a long line is found every few turns"));
        /// The share of that turn's supplies that a raid destroys.
        raid_loss: f64 = 0.5 => share().source(assumed("a different route each time saves the rest"));
        /// The share of its hull that a fleet loses in a turn without any upkeep.
        wear: f64 = 0.15 => share().source(assumed("a starved front lasts a few turns"));
        /// Steps that new ships travel in a turn.
        speed: f64 = 1.5 => range(0.1, 1000, "steps").source(assumed("one turn to the border"));
        /// Turns that staged ships linger on the way.
        linger: u32 = 1 => range(0, 100, "turns").source(assumed("one stop"));
        /// The share of ships sent straight to the front that are lost if it is beaten while they travel.
        stranded_share: f64 = 0.5 => share().source(assumed("the rest turn round in time"));
    }
}

impl Logistics {
    pub fn length(&self, conquests: u32, depots: u32) -> f64 {
        self.home_length + (f64::from(conquests) - self.depot_reach * f64::from(depots)).max(0.0)
    }

    /// No more than the line has use for.
    pub fn depots(&self, conquests: u32, most: u32) -> u32 {
        if self.depot_reach > 0.0 {
            exact::floor(f64::from(conquests) / self.depot_reach).min(most)
        } else {
            0
        }
    }

    pub fn turns_to_front(&self, length: f64, is_staged: bool) -> u32 {
        exact::ceil(length / self.speed) + if is_staged { self.linger } else { 0 }
    }
}
