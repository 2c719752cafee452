//! What the player knows of the galaxy: where the stars are, and what scans have shown.

use super::super::expedition::{Endowment, SurfaceKnowledge};
use super::super::galaxy::Galaxy;
use super::super::hyperspace::Position;
use super::super::planet::Planet;
use super::super::star::StarSystem;
use super::super::trade::Centre;
use super::Game;
use crate::prelude::*;

/// A scanned planet that a ship can land on.
pub(super) struct World {
    pub position: Position,
    pub planet: Planet,
    /// The value of a cubic metre of its minerals.
    pub ore_value: f64,
    pub knowledge: SurfaceKnowledge,
    pub centre: Option<Centre>,
    /// What the last visit to its centre earned for each cubic metre in stock.
    pub margin: Option<f64>,
    /// Whether aliens have driven the player from it.
    pub is_given_up: bool,
}

pub(super) struct Atlas {
    /// The sector and position of each star that is not scanned yet. Starport's comes first.
    pub unknown: Vec<(usize, Position)>,
    pub worlds: Vec<World>,
    pub tips_used: u32,
    pub scanned: u32,
}

impl Atlas {
    pub fn new(game: &Game, galaxy: Galaxy) -> Self {
        let mut unknown: Vec<_> =
            (0..galaxy.sector_count()).map(|number| (number, galaxy.sector(number).star)).collect();
        unknown.swap(0, galaxy.number_at(game.voyage.chart.map.starport()));
        Self { unknown, worlds: Vec::new(), tips_used: 0, scanned: 0 }
    }

    /// Makes the system of the unknown star at `index`, and notes its worlds.
    pub fn reveal(&mut self, game: &Game, galaxy: Galaxy, index: usize) -> StarSystem {
        const TRIES_FOR_A_HOME: usize = 100;
        let (number, position) = self.unknown.swap_remove(index);
        let is_home = position == game.voyage.chart.map.starport();
        let mut dice = Dice::new(galaxy.seed, const { Stream::named("system") }.of(number as u64));
        let mut roll =
            || game.star_systems.system(is_home.then_some(game.start.home_star), &mut dice);
        let can_land = |planet: &&Planet| game.expedition.can_land(planet);
        let mut system = roll();
        for _ in 0..TRIES_FOR_A_HOME {
            if !is_home || system.planets.iter().any(|planet| can_land(&planet)) {
                break;
            }
            system = roll();
        }
        let geology = &game.expedition.geology;
        self.scanned += 1;
        self.worlds.extend(system.planets.iter().filter(can_land).map(|&planet| World {
            position,
            planet,
            ore_value:
                geology.listed_value(&game.expedition.prices, &Endowment::of(geology, &planet)),
            knowledge: SurfaceKnowledge::default(),
            centre: planet.natives.map(|natives| Centre::new(&game.commerce, &planet, natives)),
            margin: None,
            is_given_up: false,
        }));
        system
    }

    /// The index among `unknown` of the nearest star that `is_open`.
    pub fn nearest_unknown(
        &self,
        from: Position,
        is_open: impl Fn(Position) -> bool,
    ) -> Option<usize> {
        let (mut nearest, mut least) = (None, f64::INFINITY);
        for (index, &(_, star)) in self.unknown.iter().enumerate() {
            let square =
                (star.x - from.x) * (star.x - from.x) + (star.y - from.y) * (star.y - from.y);
            if square < least && is_open(star) {
                (nearest, least) = (Some(index), square);
            }
        }
        nearest
    }
}
