//! The `galaxy` model: makes one galaxy, and takes its census.

use super::GAME;
use super::accretion::Zone;
use super::disc::Disc;
use super::fairness::{Neighbourhood, Ranking, neighbourhoods};
use super::formation::PlanetType;
use super::home::{Home, HomeRules};
use super::planet::Planet;
use super::special::{Diseases, Resources, Site};
use super::star::Star;
use super::system::Generator;
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// Players, each with a home system.
        players: u32 = 12 => range(2, 64, "players").usual(2, 24);
        /// Systems, besides the homes and the central black hole.
        systems: u32 = 200 => range(1, 2000, "systems").usual(100, 400);
        /// How far from home a starting neighbourhood extends.
        reach: f64 = 6.0 => range(0, 2000, "parsecs").usual(3, 12);
    }
}

bundle! {
    /// Every input and constant of the `galaxy` model.
    pub struct Setting {
        inputs: Inputs,
        generator: Generator,
        disc: Disc,
        home: HomeRules,
        resources: Resources,
        diseases: Diseases,
    }
}

metrics! {
    pub struct Outcome {
        /// Open slots that the poorest neighbourhood lacks, as a share of the richest one's.
        start_gap: f64 => lower_is_better("share").headline();
        /// Gini coefficient of the neighbourhoods' open slots.
        start_gini: f64 => lower_is_better("share");
        /// Open slots in the poorest neighbourhood.
        poorest_slots: u32 => higher_is_better("slots");
        /// Open slots in the richest.
        richest_slots: u32 => neutral("slots");
        /// The gap in minerals, on planets with an open slot.
        mineral_gap: f64 => lower_is_better("share");
        /// The gap in open slots between the home systems alone.
        home_gap: f64 => lower_is_better("share");
        /// Players with no healthy marginal or terrestrial planet near home.
        without_habitable: f64 => lower_is_better("share");
        /// Players with no strategic resource near home.
        without_resource: f64 => lower_is_better("share");
        /// Players with a disease near home.
        near_disease: f64 => lower_is_better("share");
        /// Planets outside the home systems. The shares and means below are of these, and null without one.
        planets: u32 => neutral("planets");
        /// Asteroid fields.
        asteroid_share: Option<f64> => neutral("share");
        /// Gas giants.
        gas_giant_share: Option<f64> => neutral("share");
        /// Rock planets.
        rock_share: Option<f64> => neutral("share");
        /// Cold planets.
        cold_share: Option<f64> => neutral("share");
        /// Desert planets.
        desert_share: Option<f64> => neutral("share");
        /// Hostile planets.
        hostile_share: Option<f64> => neutral("share");
        /// Marginal planets.
        marginal_share: Option<f64> => higher_is_better("share");
        /// Terrestrial planets.
        terrestrial_share: Option<f64> => higher_is_better("share");
        /// Planets with no open slot.
        slotless_share: Option<f64> => lower_is_better("share");
        /// Cold planets and gas giants among those of the outer zone.
        outer_cold_or_gas: Option<f64> => neutral("share");
        /// Mean energy.
        energy: Option<f64> => higher_is_better("energy");
        /// Mean diameter, with asteroids as 0.
        diameter: Option<f64> => neutral("km");
        /// Mean open slots.
        slots: Option<f64> => higher_is_better("slots");
        /// Mean minerals.
        minerals: Option<f64> => higher_is_better("minerals");
        /// Mean environment.
        environment: Option<f64> => higher_is_better("points");
        /// Mean environment of the inner zone over that of the middle zone. Null if that is 0.
        inner_environment_ratio: Option<f64> => neutral("ratio");
        /// Systems with a marginal or terrestrial planet.
        habitable_systems: u32 => higher_is_better("systems");
        /// Systems with no open slot on any planet.
        slotless_systems: u32 => lower_is_better("systems");
        /// Systems with a strategic resource.
        resource_systems: u32 => neutral("systems");
        /// Systems with a disease.
        diseased_systems: u32 => neutral("systems");
        /// Black holes besides the central one.
        stray_black_holes: u32 => neutral("systems");
        /// Neutron stars that stayed on the map.
        neutron_stars: u32 => neutral("systems");
        /// Stars that were rolled without planets.
        barren_stars: u32 => neutral("stars");
        /// Some system was still empty when its tries ran out.
        unfinished: bool => lower_is_better("");
    }
}

pub struct Galaxy(Setting);

impl Model for Galaxy {
    const NAME: &str = "galaxy";
    const GAME: &str = GAME;
    const DOC: &str = "Make a galaxy, count its planets, and compare the players' starts.";
    const BATCH_SEEDS: u64 = 64;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        setting.generator.check()?;
        Ok(Self(setting))
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let (sites, homes) = self.0.generate(seed);
        let starts = neighbourhoods(&homes, &sites, self.0.inputs.reach);
        let outcome = census(&sites, &homes, &starts);
        tell_of_map(&self.0.disc, &sites, &outcome, trace);
        tell_of_starts(&homes, &starts, &outcome, trace);
        outcome
    }
}

impl Setting {
    /// Rolls the galaxy of one seed: its star systems and the players' homes.
    pub fn generate(&self, seed: u64) -> (Vec<Site>, Vec<Home>) {
        let Self { inputs, generator, disc, home, resources, diseases } = self;
        let site = |index: u32| {
            let mut dice = Dice::new(seed, const { Stream::named("site") }.of(index.into()));
            let place = disc.anywhere(&mut dice);
            Site { place, system: generator.system(&mut dice), resource: None, disease: None }
        };
        let mut sites: Vec<Site> = (0..inputs.systems).map(site).collect();
        resources.scatter(&mut sites, disc, seed);
        diseases.scatter(&mut sites, disc, seed);
        (sites, home.homes(inputs.players, disc, &generator.conditions, seed))
    }
}

fn count<T>(all: &[T], counts: impl Fn(&T) -> bool) -> u32 {
    all.iter().filter(|each| counts(each)).count() as u32
}

fn mean<T: Into<f64>>(planets: &[Planet], of: impl Fn(&Planet) -> T) -> Option<f64> {
    let total: f64 = planets.iter().map(|planet| of(planet).into()).sum();
    (!planets.is_empty()).then(|| total / planets.len() as f64)
}

fn census(sites: &[Site], homes: &[Home], starts: &[Neighbourhood]) -> Outcome {
    let all: Vec<Planet> = sites.iter().flat_map(|site| &site.system.planets).copied().collect();
    let [inner, middle, outer] = [Zone::Inner, Zone::Middle, Zone::Outer]
        .map(|zone| all.iter().copied().filter(|planet| planet.zone == zone).collect::<Vec<_>>());
    let share_of = |kind| mean(&all, |planet| planet.kind == kind);
    let environment = |planets: &[Planet]| mean(planets, |planet| planet.environment);
    let players =
        |who: fn(&Neighbourhood) -> bool| f64::from(count(starts, who)) / starts.len() as f64;
    let kept =
        |star| count(sites, |site| site.system.star == star && !site.system.planets.is_empty());
    let slots = Ranking::new(starts.iter().map(|start| start.slots));
    let home_slots = Ranking::new(homes.iter().map(|home| Neighbourhood::of(&home.planets).slots));
    Outcome {
        start_gap: slots.gap(),
        start_gini: slots.gini(),
        poorest_slots: slots.least(),
        richest_slots: slots.most(),
        mineral_gap: Ranking::new(starts.iter().map(|start| start.minerals)).gap(),
        home_gap: home_slots.gap(),
        without_habitable: players(|start| start.habitable == 0),
        without_resource: players(|start| start.resources == 0),
        near_disease: players(|start| start.diseases > 0),
        planets: all.len() as u32,
        asteroid_share: share_of(PlanetType::Asteroid),
        gas_giant_share: share_of(PlanetType::GasGiant),
        rock_share: share_of(PlanetType::Rock),
        cold_share: share_of(PlanetType::Cold),
        desert_share: share_of(PlanetType::Desert),
        hostile_share: share_of(PlanetType::Hostile),
        marginal_share: share_of(PlanetType::Marginal),
        terrestrial_share: share_of(PlanetType::Terrestrial),
        slotless_share: mean(&all, |planet| planet.slots == 0),
        outer_cold_or_gas: mean(&outer, |planet| {
            matches!(planet.kind, PlanetType::Cold | PlanetType::GasGiant)
        }),
        energy: mean(&all, |planet| planet.energy),
        diameter: mean(&all, |planet| planet.diameter),
        slots: mean(&all, |planet| planet.slots),
        minerals: mean(&all, |planet| planet.minerals),
        environment: environment(&all),
        inner_environment_ratio: environment(&inner)
            .zip(environment(&middle).filter(|&middle| middle > 0.0))
            .map(|(inner, middle)| inner / middle),
        habitable_systems: count(sites, |site| site.system.is_habitable()),
        slotless_systems: count(sites, |site| Neighbourhood::of(&site.system.planets).slots == 0),
        resource_systems: count(sites, |site| site.resource.is_some()),
        diseased_systems: count(sites, |site| site.disease.is_some()),
        stray_black_holes: kept(Star::BlackHole),
        neutron_stars: kept(Star::Neutron),
        barren_stars: sites.iter().map(|site| site.system.barren_stars).sum(),
        unfinished: sites.iter().any(|site| site.system.planets.is_empty()),
    }
}

fn tell_of_map(disc: &Disc, sites: &[Site], outcome: &Outcome, trace: &mut impl Tracer) {
    tell!(
        trace,
        "map",
        "Within {} parsecs of the central black hole: {} with {}, after {} came up empty.",
        disc.radius,
        counted(sites.len() as u32, "system"),
        counted(outcome.planets, "planet"),
        counted(outcome.barren_stars, "star")
    );
    for Site { place, system, resource, disease } in sites {
        let (star, planets) = (system.star, system.planets.len() as u32);
        let site = || {
            let planets = counted(planets, "planet");
            format!("The {star} at {place}, with {planets},")
        };
        if planets == 0 {
            tell!(trace, "unfinished", "{} has used up its tries.", site());
        } else if !matches!(star, Star::Shining(..)) {
            tell!(trace, "rarity", "{} stays on the map.", site());
        }
        if let Some(kind) = resource {
            tell!(trace, "resource", "{} holds strategic resource {}.", site(), kind + 1);
        }
        if let Some(kind) = disease {
            tell!(trace, "disease", "{} carries disease {}.", site(), kind + 1);
        }
    }
}

fn tell_of_starts(
    homes: &[Home],
    starts: &[Neighbourhood],
    outcome: &Outcome,
    trace: &mut impl Tracer,
) {
    for (player, (home, start)) in (1..).zip(homes.iter().zip(starts)) {
        let (place, [first, second, third]) = (home.place, &home.planets);
        tell!(trace, "home", "Player {player} starts at {place}: {first}, {second} and {third}.");
        tell!(
            trace,
            "neighbours",
            "Nearby: {} ({} habitable and healthy), {} and {}. That makes {} in all.",
            counted(start.systems, "system"),
            start.habitable,
            counted(start.resources, "resource"),
            counted(start.diseases, "disease"),
            counted(start.slots, "open slot")
        );
    }
    tell!(
        trace,
        "fairness",
        "The poorest start has {} and the richest {}: a gap of {:.0}%.",
        counted(outcome.poorest_slots, "open slot"),
        outcome.richest_slots,
        100.0 * outcome.start_gap
    );
}
