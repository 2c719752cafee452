//! The Fortunes of War: events that lean a little towards the underdog.

use crate::prelude::*;

parameters! {
    pub struct Fortunes in "fortunes" {
        /// Chance in a turn that a contender meets an event.
        event_chance: f64 = 0.3 => chance().source(assumed("every few turns"));
        /// Chance that it goes well for a contender with an even share of the planets.
        good_chance: f64 = 0.5 => chance().source(assumed("even odds"));
        /// Added to that for a contender with no planet, and taken off for one with twice an even share.
        underdog_bias: f64 = 0.2 => chance().usual(0, 0.5).source(assumed("the design asks for a slight one"));
        /// What an event adds to diplomatic standing or takes from it. Standing goes from -1 to 1.
        standing_step: f64 = 0.15 => share().source(assumed("a run of luck reaches either end"));
        /// The stocks that it brings or destroys, in turns of the starting production.
        windfall: f64 = 0.5 => range(0, 1000, "turns").source(assumed("a few ships"));
    }
}

impl Fortunes {
    /// 1 for good fortune, -1 for bad, 0 for no event. `share` is 1 for an even share of the planets.
    pub fn draw(&self, share: f64, dice: &mut Dice) -> f64 {
        let comes = dice.chance(self.event_chance);
        let is_good = dice.chance(self.good_chance + self.underdog_bias * (1.0 - share).max(-1.0));
        match (comes, is_good) {
            (false, _) => 0.0,
            (true, true) => 1.0,
            (true, false) => -1.0,
        }
    }
}
