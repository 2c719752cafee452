//! A planet's conditions: energy follows its zone, and all else its type.

use std::fmt;

use super::LATER_GENERATOR;
use super::accretion::Zone;
use super::formation::PlanetType;
use crate::prelude::*;

parameters! {
    /// The ranges from which a planet's size, energy, minerals and environment are rolled.
    pub struct Conditions in "conditions" {
        /// A planet's energy.
        energy: Per<Zone, Span<u32>> = &[(100, 150), (50, 100), (0, 50)] => range(0, 1000, "energy").source(design());
        /// The most slots that a planet can have. Asteroids have none until they are assembled.
        max_slots: Per<PlanetType, Span<u32>> = &[(0, 0), (3, 18), (1, 10), (1, 10), (4, 14), (4, 19), (7, 17), (14, 17)]
            => range(0, 100, "slots").source(design());
        /// Dice whose sum spans that range. More dice make its ends rarer.
        size_dice: Per<PlanetType, u32> = &[1, 3, 1, 1, 2, 3, 2, 1]
            => range(1, 10, "dice").source(LATER_GENERATOR).except(&["asteroid"], assumed("as for rock"));
        /// Diameter for each of those slots.
        km_per_slot: Per<PlanetType, f64> = &[1000.0, 10_000.0, 1000.0, 1000.0, 1000.0, 1000.0, 1000.0, 1000.0]
            => range(0, 1e6, "km").source(design()).except(&["asteroid"], assumed("as for rock"));
        /// Share of those slots that is open at the start.
        open_share: Per<PlanetType, f64> = &[0.0, 0.0, 0.75, 0.75, 0.75, 0.5, 0.5, 0.0] => share().source(design());
        /// Slots that are open on top of that share.
        open_fixed: Per<PlanetType, u32> = &[0, 0, 0, 0, 0, 0, 0, 9] => range(0, 100, "slots").source(design());
        /// A part of a slot counts as a whole one.
        round_slots_up: bool = false => options().source(assumed("the guide does not say how it rounds"));
        /// Minerals before size and luck.
        mineral_base: u32 = 60 => range(0, 1000, "minerals").source(design());
        /// Minerals for each slot that the planet can have.
        minerals_per_slot: u32 = 4 => range(0, 100, "minerals").source(design());
        /// The most that luck adds or takes away.
        mineral_luck: u32 = 80 => range(0, 1000, "minerals").source(design());
        /// Minerals of every cold planet.
        cold_minerals: u32 = 0 => range(0, 1000, "minerals").source(design());
        /// Minerals of every terrestrial planet.
        terrestrial_minerals: u32 = 100 => range(0, 1000, "minerals").source(design());
        /// A planet's environment.
        environment: Per<PlanetType, Span<u32>> = &[(0, 0), (0, 0), (0, 7), (0, 7), (6, 13), (12, 26), (25, 51), (100, 100)]
            => range(0, 200, "points").source(design()).except(&["asteroid", "gas_giant"], assumed("nothing lives there"));
    }
}

/// A planet as the generator leaves it, before anybody builds on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planet {
    /// The type, which decides all conditions but energy.
    pub kind: PlanetType,
    /// How far from its star it orbits.
    pub zone: Zone,
    /// The game's rating of the energy that reaches it, which follows from the zone.
    pub energy: u32,
    /// In kilometres.
    pub diameter: f64,
    /// The most building slots that it can ever have.
    pub max_slots: u32,
    /// Those that are open at the start.
    pub slots: u32,
    /// The game's rating of its mineral wealth.
    pub minerals: u32,
    /// The game's rating of how well it supports life; a terrestrial planet has 100.
    pub environment: u32,
}

impl Conditions {
    /// Rolls the conditions of a planet whose type and zone are known.
    pub fn planet(&self, kind: PlanetType, zone: Zone, dice: &mut Dice) -> Planet {
        let max_slots = self.size(kind, dice.roll());
        Planet {
            kind,
            zone,
            energy: dice.whole(self.energy[zone]),
            diameter: f64::from(max_slots) * self.km_per_slot[kind],
            max_slots,
            slots: self.open_slots(kind, max_slots),
            minerals: self.minerals(kind, max_slots, dice.roll()),
            environment: dice.whole(self.environment[kind]),
        }
    }

    /// The dice share the range between them: 4 to 14 on two dice is 2d6 + 2.
    fn size(&self, kind: PlanetType, roll: Roll) -> u32 {
        let (Span { low, high }, count) = (self.max_slots[kind], self.size_dice[kind]);
        let mut dice = roll.follow_up();
        let die = |die| dice.whole(Span { low: 0, high: (high - low + die) / count });
        low + (0..count).map(die).sum::<u32>()
    }

    fn open_slots(&self, kind: PlanetType, max_slots: u32) -> u32 {
        let part = self.open_share[kind] * f64::from(max_slots);
        let whole = if self.round_slots_up { exact::ceil(part) } else { exact::floor(part) };
        (whole + self.open_fixed[kind]).min(max_slots)
    }

    fn minerals(&self, kind: PlanetType, max_slots: u32, roll: Roll) -> u32 {
        match kind {
            PlanetType::Cold => self.cold_minerals,
            PlanetType::Terrestrial => self.terrestrial_minerals,
            _ => {
                let middle = self.mineral_base + self.minerals_per_slot * max_slots;
                let luck = roll.whole(Span { low: 0, high: 2 * self.mineral_luck });
                (middle + luck).saturating_sub(self.mineral_luck)
            }
        }
    }
}

impl fmt::Display for Planet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, slots, max_slots, minerals, .. } = self;
        write!(out, "{kind} ({slots} of {max_slots} slots, {minerals} minerals)")
    }
}
