//! The galaxy of one seed. It is a grid of sectors, each made when it is looked at and from its own
//! stream, so every setting meets the same galaxy.

use super::STARFLIGHT_1;
use super::aliens::Alien;
use super::hyperspace::{Position, StarMap};
use crate::prelude::*;

choice! {
    pub enum Realm {
        Spemin = "spemin", Mechan = "mechan", Elowan = "elowan", Thrynn = "thrynn", Veloxi = "veloxi",
        Gazurtoid = "gazurtoid", Uhlek1 = "uhlek_1", Uhlek2 = "uhlek_2", Uhlek3 = "uhlek_3", Uhlek4 = "uhlek_4",
    }
}

impl Realm {
    pub fn race(self) -> Alien {
        Alien::ALL.get(self.index()).copied().unwrap_or(Alien::Uhlek)
    }
}

const FOR_THE_MECHANS: crate::parameter::Basis = assumed("a small patrol east of starport");

parameters! {
    /// The circle of the star map within which each race is met.
    pub struct Spheres in "sphere" {
        /// Centre of a sphere of influence.
        x: Per<Realm, f64> = &[84.0, 160.0, 156.0, 132.0, 141.0, 82.0, 2.0, 6.0, 17.0, 108.0]
            => range(0, 1e6, "coordinates").usual(0, 250).source(STARFLIGHT_1).except(&["mechan"], FOR_THE_MECHANS);
        /// Its centre from the bottom edge.
        y: Per<Realm, f64> = &[137.0, 105.0, 58.0, 35.0, 147.0, 61.0, 6.0, 107.0, 191.0, 220.0]
            => range(0, 1e6, "coordinates").usual(0, 220).source(STARFLIGHT_1).except(&["mechan"], FOR_THE_MECHANS);
        /// Its radius.
        radius: Per<Realm, f64> = &[44.0, 15.0, 20.0, 23.0, 33.0, 42.0, 64.0, 44.0, 45.0, 51.0]
            => range(0, 1e6, "coordinates").source(STARFLIGHT_1).except(&["mechan"], FOR_THE_MECHANS);
    }

    pub struct Sectors in "galaxy" {
        /// Sectors across the map. Each has one star.
        columns: u32 = 18 => range(1, 60, "sectors").source(assumed("gives Starflight's 270 stars"));
        /// Sectors up the map.
        rows: u32 = 15 => range(1, 60, "sectors").source(assumed("gives Starflight's 270 stars"));
        /// Chance that a sector lies in a nebula.
        nebula_chance: f64 = 0.1 => chance().source(STARFLIGHT_1);
        /// Chance that a nebula harms ships.
        harmful_chance: f64 = 0.25 => chance().source(assumed("the design wants it uncommon"));
        /// Chance that a sector has a flux.
        flux_chance: f64 = 0.24 => chance().source(STARFLIGHT_1);
        /// Chance that a flux leads one way only.
        one_way_chance: f64 = 0.15 => chance().source(assumed("the design's 'some of the time'"));
    }
}

bundle! {
    pub struct Chart { map: StarMap, sectors: Sectors, spheres: Spheres }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flux {
    pub mouth: Position,
    pub exit: Position,
    pub is_one_way: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sector {
    pub number: usize,
    pub star: Position,
    pub in_nebula: bool,
    pub is_harmful: bool,
    pub flux: Option<Flux>,
}

#[derive(Clone, Copy)]
pub struct Galaxy<'a> {
    pub chart: &'a Chart,
    pub seed: u64,
}

impl Galaxy<'_> {
    pub fn sector_count(self) -> usize {
        (self.chart.sectors.columns * self.chart.sectors.rows) as usize
    }

    pub fn number_at(self, position: Position) -> usize {
        let Chart { map, sectors, .. } = self.chart;
        let cell = |at: f64, length: f64, count: u32| {
            ((at / length * f64::from(count)) as u32).min(count - 1)
        };
        (cell(position.y, map.height, sectors.rows) * sectors.columns
            + cell(position.x, map.width, sectors.columns)) as usize
    }

    pub fn is_in_nebula(self, position: Position) -> bool {
        self.sector(self.number_at(position)).in_nebula
    }

    /// Starport's own star stands in for the star of its sector.
    pub fn sector(self, number: usize) -> Sector {
        let Chart { map, sectors, .. } = self.chart;
        let mut dice = Dice::new(self.seed, const { Stream::named("sector") }.of(number as u64));
        let (column, row) = (number as u32 % sectors.columns, number as u32 / sectors.columns);
        let [star, mouth] = [(); 2].map(|()| Position {
            x: (f64::from(column) + dice.roll().unit()) * map.width / f64::from(sectors.columns),
            y: (f64::from(row) + dice.roll().unit()) * map.height / f64::from(sectors.rows),
        });
        let (in_nebula, is_harmful) =
            (dice.chance(sectors.nebula_chance), dice.chance(sectors.harmful_chance));
        let flux = Flux {
            mouth,
            exit: map.anywhere(&mut dice),
            is_one_way: dice.chance(sectors.one_way_chance),
        };
        Sector {
            number,
            star: if number == self.number_at(map.starport()) { map.starport() } else { star },
            in_nebula,
            is_harmful: in_nebula && is_harmful,
            flux: dice.chance(sectors.flux_chance).then_some(flux),
        }
    }
}

impl Spheres {
    /// The middle of a race's sphere of influence on the star map.
    pub fn centre(&self, realm: Realm) -> Position {
        Position { x: self.x[realm], y: self.y[realm] }
    }

    /// The spheres that reach within `margin` of a place.
    #[inline]
    pub fn around(&self, position: Position, margin: f64) -> impl Iterator<Item = Realm> + Clone {
        Realm::ALL.iter().copied().filter(move |&realm| {
            let (across, up, reach) = (
                position.x - self.x[realm],
                position.y - self.y[realm],
                self.radius[realm] + margin,
            );
            across * across + up * up < reach * reach
        })
    }

    /// Where spheres overlap, each is as likely to be the one whose ships are met.
    pub fn ruler(&self, position: Position, dice: &mut Dice) -> Option<Alien> {
        let mut realms = self.around(position, 0.0);
        let pick = dice.index(realms.clone().count());
        realms.nth(pick).map(Realm::race)
    }
}
