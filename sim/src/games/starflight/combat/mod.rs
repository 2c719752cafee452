//! The player's ship against an alien fleet, in timed volleys.

mod battle;
mod fleet;

pub use battle::{Battle, Encounter, Verdict};
pub use fleet::{Fleet, Foe, Stance};

use super::STARFLIGHT_1;
use super::aliens::{Alien, Tempers, Vessels};
use super::damage::DamageRules;

use super::ship::{Class, Ship, System};
use crate::prelude::*;

choice! {
    pub enum Weapon { Laser = "laser", Missile = "missile" }
}

impl Weapon {
    pub fn system(self) -> System {
        match self {
            Self::Laser => System::Lasers,
            Self::Missile => System::Missiles,
        }
    }
}

parameters! {
    pub struct Weapons in "weapon" {
        /// Damage of a hit.
        damage: Per<Weapon, Per<Class, f64>> = &[
            &[90.0, 210.0, 360.0, 510.0, 660.0],
            &[200.0, 400.0, 700.0, 1000.0, 1500.0],
        ] => range(0, 1e7, "points").source(STARFLIGHT_1);
        /// Damage of a plasma bolt, which flies like a missile.
        plasma_damage: f64 = 4000.0 => range(0, 1e7, "points").source(STARFLIGHT_1);
    }

    pub struct Tactics in "combat" {
        /// Length of a round, in which the player fires each weapon once.
        round_ticks: u32 = 4 => range(1, 100, "ticks").source(assumed("as fast as all but the Uhlek"));
        /// Chance that a shot hits, before the player's aim or dodging.
        hit_chance: Per<Weapon, f64> = &[0.8, 0.5] => chance().source(assumed("missiles hit harder and less often"));
        /// Share of that chance left to a navigator without skill.
        unskilled_aim: f64 = 0.6 => share().source(assumed("skill helps, and a beginner still hits"));
        /// Effective skill at which the navigator has the whole chance.
        full_aim_skill: f64 = 250.0 => range(1, 10_000, "skill").source(assumed("the top of the scale"));
        /// Alien ships that can bring their guns to bear at one time.
        ships_at_once: u32 = 3 => range(1, 100, "ships").source(assumed("lets a good ship flee a large fleet"));
        /// Share of alien missiles dodged for each class of working engines.
        dodge_per_class: f64 = 0.08 => range(0, 0.2, "share").source(assumed("the best engines dodge two in five"));
        /// Points that the player's shields regain in a round.
        shield_recharge: f64 = 40.0 => range(0, 1e7, "points").source(STARFLIGHT_1);
        /// Chance that aliens who attack fire a volley before the player can act.
        first_strike_chance: f64 = 1.0 => chance().source(assumed("the design has fight reactions come at once"));
        /// Chance in each round of flight that the player gets away, by engine class.
        escape_chance: Per<Class, f64> = &[0.4, 0.52, 0.65, 0.77, 0.9] => chance()
            .source(assumed("one to four rounds under fire for a laden ship"));
        /// Chance in each round of flight that an alien fleet gets away.
        alien_escape_chance: f64 = 0.25 => chance().source(assumed("the player has a slight edge in speed"));
        /// Rounds of vain flight after which a race that can surrender does.
        cornered_rounds: u32 = 5 => range(1, 100_000, "rounds").source(assumed("a little over the usual flight"));
        /// Rounds until the help that a fleet called arrives.
        help_rounds: u32 = 4 => range(1, 100_000, "rounds").source(assumed("a strong ship can win before then"));
        /// Warships that answer a call for help.
        help_ships: u32 = 2 => range(0, 100, "ships").source(assumed("half a typical fleet"));
        /// Rounds after which a battle counts as unfinished.
        max_rounds: u32 = 200 => range(1, 10_000, "rounds").source(assumed("far beyond any battle that is going somewhere"));
    }
}

bundle! {
    /// All the constants that a battle reads.
    pub struct CombatRules {
        tactics: Tactics, weapons: Weapons, damage: DamageRules, tempers: Tempers, vessels: Vessels,
    }
}

impl CombatRules {
    /// Shields, armor and the strongest weapon; whatever does not work counts for nothing.
    pub fn player_strength(&self, ship: &Ship, in_nebula: bool) -> f64 {
        let defences = &self.damage.defences;
        let shields = if in_nebula { 0.0 } else { defences.shields_left(ship) };
        let weapons = Weapon::ALL.iter().map(|&weapon| self.player_damage(ship, weapon));
        shields + defences.armor_left(ship) + weapons.fold(0.0, f64::max)
    }

    /// Whether any working weapon does something to a race's ships.
    pub fn can_harm(&self, ship: &Ship, race: Alien) -> bool {
        Weapon::ALL.iter().any(|&weapon| self.is_of_use(ship, weapon, race))
    }

    fn is_of_use(&self, ship: &Ship, weapon: Weapon, race: Alien) -> bool {
        let is_in_vain = weapon == Weapon::Missile && self.tempers.missile_proof[race];
        !is_in_vain && self.player_damage(ship, weapon) > 0.0
    }

    /// 0 for a weapon that is missing or does not work.
    fn player_damage(&self, ship: &Ship, weapon: Weapon) -> f64 {
        let part = ship[weapon.system()];
        if part.works() { self.weapons.damage[weapon].of(part.class) } else { 0.0 }
    }
}
