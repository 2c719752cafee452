//! The weather on a planet's surface, and what it does to the terrain vehicle and its crew.

mod sky;

pub use sky::{Sky, WeatherOdds};

use super::STARFLIGHT_1;
use super::crew::{Crew, CrewRules, Member};
use crate::prelude::*;

choice! {
    /// How stormy a planet is, from never to nearly always.
    pub enum Climate {
        None = "none", Calm = "calm", Moderate = "moderate", Violent = "violent",
        VeryViolent = "very_violent",
    }
}

choice! {
    /// How warm a site is, which decides the kinds of storm.
    pub enum Temperature { Cold = "cold", Warm = "warm", Hot = "hot" }
}

/// Declares the storms once, for both the list of storms and the list of all patterns.
macro_rules! patterns {
    (storms { $($storm:ident = $storm_word:literal),+ } fair { $($fair:ident = $fair_word:literal),+ }) => {
        choice! {
            #[allow(clippy::enum_variant_names, reason = "an electrical storm is called that")]
            pub enum Storm { $($storm = $storm_word),+ }
        }
        choice! {
            /// The weather of one hour: a storm, or fair weather.
            pub enum Pattern { $($storm = $storm_word,)+ $($fair = $fair_word),+ }
        }
        const FAIR_WEATHER: &[Pattern] = &[$(Pattern::$fair),+];
    };
}

patterns! {
    storms {
        ElectricalStorm = "electrical_storm", Thunderstorm = "thunderstorm",
        Earthquake = "earthquake", Hail = "hail", Windstorm = "windstorm",
        HeavySnow = "heavy_snow", Fog = "fog", Rain = "rain"
    }
    fair { Hazy = "hazy", Clear = "clear", Overcast = "overcast" }
}

impl Pattern {
    /// None for fair weather.
    #[inline]
    pub fn storm(self) -> Option<Storm> {
        Storm::ALL.get(self.index()).copied()
    }
}

parameters! {
    /// How the weather shifts, and what its storms cost in health and fuel.
    pub struct WeatherRules in "weather" {
        /// Chance each hour that the weather is rolled anew.
        shift_chance: f64 = 0.1 => chance().source(design());
        /// Chance that new weather is a storm rather than fair.
        storm_chance: Per<Climate, f64> = &[0.0, 0.2, 0.4, 0.6, 0.85] => chance().source(STARFLIGHT_1);
        /// How often a storm is of each kind, against the others at that temperature.
        storm_weight: Per<Temperature, Per<Storm, f64>> = &[
            // electrical, thunder, earthquake, hail, wind, snow, fog, rain
            &[16.0, 15.0, 0.0, 15.0, 38.0, 15.0, 0.0, 0.0],  // cold
            &[16.0, 15.0, 0.0, 0.0, 15.0, 0.0, 15.0, 38.0],  // warm
            &[26.0, 25.0, 48.0, 0.0, 0.0, 0.0, 0.0, 0.0],    // hot
        ] => range(0, 1e6, "weight").usual(0, 99).source(STARFLIGHT_1);
        /// A planet with more gravity than this is tectonically unstable.
        unstable_gravity: f64 = 2.0 => range(0, 1000, "g").source(design());
        /// Chance that new weather on an unstable planet is an earthquake, before any other roll.
        earthquake_chance: f64 = 0.05 => chance().source(design());
        /// Efficiency left in a storm. Fuel use and damage are divided by it.
        penalty: Per<Storm, f64> = &[0.5, 0.5, 0.5, 0.5, 0.5, 0.75, 0.75, 0.75] => range(0.01, 1, "share")
            .source(STARFLIGHT_1).except(&["electrical_storm"], design());
        /// Base damage of a hit. A storm whose high end is 0 hits nobody.
        base_damage: Per<Storm, Span<u32>> = &[
            (100, 200), (50, 120), (100, 250), (30, 80), (40, 100), (0, 0), (0, 0), (0, 0),
        ] => range(0, 10_000, "points").usual(0, 300)
            .source(assumed("scaled from the electrical storm"))
            .except(&["electrical_storm"], design())
            .except(&["heavy_snow", "fog", "rain"], STARFLIGHT_1);
        /// Chance in an hour of a damaging storm that exactly one member is hit.
        one_hit_chance: f64 = 0.2 => chance().source(design());
        /// Chance in such an hour that two members are hit.
        two_hit_chance: f64 = 0.1 => chance().source(design());
        /// The terrain efficiency at which a square costs 1% of the fuel and damage is unscaled.
        reference_efficiency: f64 = 10.0 => range(0, 100, "percent").source(design());
    }
}

/// The place where the vehicle stands.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// It decides how often new weather is a storm.
    pub climate: Climate,
    /// It decides which storms occur.
    pub temperature: Temperature,
    /// In g. A heavy planet has earthquakes.
    pub gravity: f64,
    /// In percent.
    pub terrain_efficiency: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Harm {
    pub hits: u32,
    pub damage: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// Counted from the start of the sky's block.
    hour: u32,
    pattern: Pattern,
    is_second: bool,
    roll: Roll,
}

impl WeatherRules {
    /// Refuses hit chances that add up to more than 1, and a temperature that has no storm.
    pub fn check(&self) -> Result<(), Conflict> {
        if exact::less(1.0, self.one_hit_chance + self.two_hit_chance) {
            return Err(Conflict(format!(
                "`weather.one_hit_chance` ({}) and `weather.two_hit_chance` ({}) add up to more than 1.",
                self.one_hit_chance, self.two_hit_chance
            )));
        }
        let has_no_storm =
            |&&at: &&Temperature| self.storm_weight[at].rows().iter().all(|&weight| weight == 0.0);
        match Temperature::ALL.iter().find(has_no_storm) {
            Some(at) => Err(Conflict(format!(
                "every `weather.storm_weight.{at}` is 0: one must be above it."
            ))),
            None => Ok(()),
        }
    }

    /// Whether an hour of this weather can injure anybody.
    #[inline]
    pub fn is_damaging(&self, pattern: Pattern) -> bool {
        pattern.storm().is_some_and(|storm| self.base_damage[storm].high > 0)
    }

    /// Percent of the vehicle's fuel that a square costs; also the factor on a storm's damage.
    #[inline]
    pub fn exposure(&self, site: &Site, pattern: Pattern) -> f64 {
        let penalty = pattern.storm().map_or(1.0, |storm| self.penalty[storm]);
        self.reference_efficiency / (site.terrain_efficiency * penalty)
    }

    /// The health that one hit takes, from the storm's `base` damage and the victim's durability.
    #[inline]
    pub fn hit_damage(&self, site: &Site, pattern: Pattern, base: u32, durability: f64) -> u32 {
        exact::floor(f64::from(base) * self.exposure(site, pattern) / durability)
    }

    /// Each hit falls on a living member, and the second of an hour spares the victim of the first.
    ///
    /// `before_hit` gets the crew, the victim and the hour, to make up for healing that was put off.
    #[inline(always)]
    pub fn strike(
        &self,
        site: &Site,
        hits: impl Iterator<Item = Hit>,
        crew_rules: &CrewRules,
        crew: &mut Crew,
        mut before_hit: impl FnMut(&mut Crew, usize, u32),
        trace: &mut impl Tracer,
    ) -> Harm {
        let (mut harm, mut last_victim) = (Harm::default(), 0);
        let mut living = crew.those(Member::is_alive);
        for Hit { hour, pattern, is_second, roll } in hits {
            let [who, force] = roll.split();
            let Some(victim) = living.without_if(last_victim, is_second).pick(who) else {
                continue;
            };
            let base = pattern.storm().map_or(0, |storm| force.whole(self.base_damage[storm]));
            let durability = crew_rules.bodies.durability[crew.members[victim].race];
            let damage = self.hit_damage(site, pattern, base, durability);
            before_hit(crew, victim, hour);
            crew.wound(&crew_rules.coma, victim, damage, trace);
            if !crew.members[victim].is_alive() {
                living = crew.those(Member::is_alive);
            }
            harm.hits += 1;
            harm.damage += u64::from(damage);
            last_victim = victim;
        }
        harm
    }
}
