//! An alien fleet: its ships, its strength, and whether it has the stomach for a fight.

use super::super::aliens::{Alien, Role, Vessel};
use super::{CombatRules, Weapon};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Foe {
    pub vessel: Vessel,
    pub role: Role,
    pub shields: f64,
    pub armor: f64,
    /// Damage of each weapon; 0 for none.
    damage: [f64; Weapon::ALL.len()],
    fires_plasma: bool,
    /// Ticks since it last fired.
    pub(super) reloading: u32,
}

impl Foe {
    pub fn damage(&self, weapon: Weapon) -> f64 {
        self.damage[weapon.index()]
    }

    pub fn shot_name(&self, weapon: Weapon) -> String {
        if weapon == Weapon::Missile && self.fires_plasma {
            "plasma bolt".to_owned()
        } else {
            weapon.to_string()
        }
    }

    fn strongest_weapon(&self) -> f64 {
        self.damage.into_iter().fold(0.0, f64::max)
    }

    /// Shields first, then armor. Returns whether the ship is destroyed.
    pub fn take_hit(&mut self, hit: f64) -> bool {
        let on_shields = hit.min(self.shields);
        self.shields -= on_shields;
        self.armor = exact::subtract(self.armor, hit - on_shields).max(0.0);
        self.armor == 0.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    Fight,
    Flee,
    Surrender,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fleet {
    pub race: Alien,
    /// The ships still flying. The player fires at the last.
    pub ships: Vec<Foe>,
    pub in_nebula: bool,
    /// Whether reinforcements come for ever, so that it neither runs out nor gives way.
    pub is_endless: bool,
}

impl Fleet {
    pub fn new(race: Alien, in_nebula: bool) -> Self {
        Self { race, ships: Vec::new(), in_nebula, is_endless: false }
    }

    /// Adds ships behind those that the player is already fighting.
    pub fn add(&mut self, rules: &CombatRules, role: Role, count: u32) {
        let (vessels, vessel) = (&rules.vessels, self.race.vessel(role));
        let fires_plasma = role == Role::Warship && rules.tempers.plasma_warships[self.race];
        let missile = rules.weapons.damage[Weapon::Missile].of(vessels.missile_class[vessel]);
        let foe = Foe {
            vessel,
            role: if vessel == self.race.vessel(Role::Scout) { Role::Scout } else { role },
            shields: if self.in_nebula { 0.0 } else { vessels.shields[vessel].into() },
            armor: vessels.armor[vessel].into(),
            damage: [
                rules.weapons.damage[Weapon::Laser].of(vessels.laser_class[vessel]),
                if fires_plasma { rules.weapons.plasma_damage } else { missile },
            ],
            fires_plasma,
            reloading: 0,
        };
        self.ships.splice(0..0, std::iter::repeat_n(foe, count as usize));
    }

    /// The shields, armor and strongest weapon of every ship.
    pub fn strength(&self) -> f64 {
        self.ships.iter().map(|foe| foe.shields + foe.armor + foe.strongest_weapon()).sum()
    }

    pub fn is_armed(&self) -> bool {
        self.ships.iter().any(|foe| foe.strongest_weapon() > 0.0)
    }

    /// Whether the strength differential is in the player's favour.
    pub fn is_outmatched(&self, rules: &CombatRules, player_strength: f64) -> bool {
        exact::less(rules.tempers.nerve[self.race] * self.strength(), player_strength)
    }

    /// What relative strength makes the fleet do, after `rounds_in_flight` of failing to get away.
    pub fn stance(
        &self,
        rules: &CombatRules,
        player_strength: f64,
        rounds_in_flight: u32,
    ) -> Stance {
        let strength = self.strength();
        let surrender_ratio = rules.tempers.surrender_ratio[self.race];
        let is_cornered =
            surrender_ratio > 0.0 && rounds_in_flight >= rules.tactics.cornered_rounds;
        if is_cornered || exact::less(strength, surrender_ratio * player_strength) {
            Stance::Surrender
        } else if self.is_armed() && !self.is_outmatched(rules, player_strength) {
            Stance::Fight
        } else {
            Stance::Flee
        }
    }
}
