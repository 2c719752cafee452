//! One shot: its chance to hit, and its damage.

use super::craft::{Class, Craft, Ship, Squadron};
use super::terrain::{Terrain, TerrainRules};
use crate::prelude::*;

choice! {
    pub enum Weapon { Energy = "energy", Particle = "particle", Missile = "missile" }
}

choice! {
    /// The design's formula makes detection a bonus, and its words say that it only cancels stealth.
    pub enum DetectionReading { CancelsStealth = "cancels_stealth", AddsToChance = "adds_to_chance" }
}

parameters! {
    pub struct Gunnery in "gunnery" {
        /// Chance to hit at the rated distance. It falls by the same factor with each further such distance. A missile's never changes.
        accuracy: Per<Weapon, f64> = &[0.7, 0.6, 0.6] => chance().source(assumed("beams are easiest to aim"));
        /// The distance up to which damage is full; it then falls in proportion. A missile flies this far and no further.
        rated_distance: Per<Weapon, f64> = &[1.0, 1.0, 3.0] => range(0.01, 1000, "units").source(assumed("missiles strike first"));
        /// Multiplies the damage of a ship's guns.
        power: Per<Weapon, f64> = &[1.0, 1.2, 1.0] => range(0, 1000, "times").source(assumed("about makes up for accuracy and range"));
        /// Random factor on the damage of each hit.
        scatter: Span<f64> = (0.5, 1.5) => range(0, 1000, "times").source(assumed("so that no whole number of hits decides a fight"));
        /// Added to the chance to hit for each rank that the officer is above the ship, and taken off for each below.
        per_rank: f64 = 0.03 => chance().source(assumed("a rank or two tips an even fight"));
        /// The share of shots that come from the side that a plane defence covers.
        plane_cover: f64 = 0.5 => share().source(assumed("one side of two"));
        /// What is left of a defence against another type of weapon than it was built for.
        wrong_defence: f64 = 0.25 => share().source(assumed("the types should matter"));
        /// What detection does.
        detection_reading: DetectionReading = DetectionReading::CancelsStealth => options().source(assumed("the design's words, over its formula"));
    }
}

/// How one side is armed and how it flies.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    pub weapon: Weapon,
    pub defence: Weapon,
    /// As a multiple of the rated speed.
    pub speed: f64,
    /// Taken from both sides' chance to hit.
    pub evasion: f64,
}

/// All of a shot that no roll changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot {
    pub chance: f64,
    pub damage: f64,
    pub sphere_defence: f64,
    pub bypass: f64,
}

/// Where and between whom a shot is fired.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub terrain: (&'a TerrainRules, Terrain),
    pub distance: f64,
    pub ours: Stance,
    pub theirs: Stance,
}

impl Gunnery {
    /// The share of a defence that works against a weapon.
    pub fn fit(&self, defence: Weapon, weapon: Weapon) -> f64 {
        if defence == weapon { 1.0 } else { self.wrong_defence }
    }

    /// None if the target is out of range.
    pub fn shot(
        &self,
        craft: &Craft,
        (ship, rank_lead): (Ship, f64),
        target: &Squadron,
        line: Line,
    ) -> Option<Shot> {
        let (Line { terrain: (ground, terrain), distance, ours, theirs }, class) =
            (line, ship.class());
        let (weapon, ranges) = (ours.weapon, distance / self.rated_distance[ours.weapon]);
        let (accuracy, falloff) = match weapon {
            Weapon::Missile if exact::less(1.0, ranges) => return None,
            Weapon::Missile => (self.accuracy[weapon], 1.0),
            Weapon::Energy | Weapon::Particle => {
                (libm::pow(self.accuracy[weapon], ranges), 1.0 / ranges.max(1.0))
            }
        };
        let manoeuvre =
            |class: Class, stance: Stance| craft.manoeuvre[class] / stance.speed.max(1.0);
        let seen = craft.detection[class] * ground.detection(terrain) - craft.stealth[target.class];
        let datawave = if self.detection_reading == DetectionReading::CancelsStealth {
            seen.min(0.0)
        } else {
            seen.max(0.0)
        };
        let chance = accuracy - ground.blur(terrain, distance) + manoeuvre(class, ours)
            - manoeuvre(target.class, theirs)
            - ours.evasion
            - theirs.evasion
            + datawave
            + craft.size[target.class]
            + self.per_rank * rank_lead;
        let fit = self.fit(theirs.defence, weapon);
        let [open, covered] = [chance, chance - fit * craft.plane_defence[target.class]]
            .map(|chance| chance.clamp(0.0, 1.0));
        Some(Shot {
            chance: craft.bearing[class] * (open + self.plane_cover * (covered - open)),
            damage: craft.damage[ship]
                * self.power[weapon]
                * ground.power(terrain, weapon)
                * falloff,
            sphere_defence: fit * craft.sphere_defence[target.class],
            bypass: craft.bypass[class],
        })
    }

    /// The damage that a shot does: 0 if it misses.
    #[inline]
    pub fn fire(&self, shot: Shot, roll: Roll) -> f64 {
        let stopped = if roll.slice(24, 20) < shot.bypass { 0.0 } else { shot.sphere_defence };
        let damage = (shot.damage * self.scatter.at(roll.slice(44, 20)) - stopped).max(0.0);
        if roll.slice(0, 24) < shot.chance { damage } else { 0.0 }
    }
}
