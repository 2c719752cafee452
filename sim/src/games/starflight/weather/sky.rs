//! How the weather shifts over one site, and in which hours it hits. It is rolled a block at a time.

use super::{FAIR_WEATHER, Hit, Pattern, Site, Storm, WeatherRules};
use crate::dice::{CounterRng, TurnMask, Weights, if_else};
use crate::prelude::*;

/// The odds of the weather at one site.
#[derive(Clone, Debug)]
pub struct WeatherOdds {
    shift_chance: f64,
    earthquake_chance: f64,
    storm_chance: f64,
    storms: Weights<{ Storm::ALL.len() }>,
    is_damaging: [bool; Pattern::ALL.len()],
    /// The chances in an hour of a damaging storm of a first hit, and of a second.
    hit_chances: [f64; 2],
}

impl WeatherOdds {
    pub fn new(rules: &WeatherRules, site: &Site) -> Self {
        let is_unstable = site.gravity > rules.unstable_gravity;
        let weights = &rules.storm_weight[site.temperature];
        Self {
            shift_chance: rules.shift_chance,
            earthquake_chance: if is_unstable { rules.earthquake_chance } else { 0.0 },
            storm_chance: rules.storm_chance[site.climate],
            storms: Weights::new(std::array::from_fn(|index| weights[Storm::ALL[index]])),
            is_damaging: std::array::from_fn(|index| rules.is_damaging(Pattern::ALL[index])),
            hit_chances: [rules.one_hit_chance + rules.two_hit_chance, rules.two_hit_chance],
        }
    }

    /// New weather is first tried for an earthquake. Otherwise the climate decides between storm
    /// and fair weather, and the temperature decides which storm.
    #[inline(always)]
    fn roll_pattern(&self, rng: CounterRng, hour: u32) -> Pattern {
        if self.earthquake_chance > 0.0 && rng.roll(hour, 1).is_under(self.earthquake_chance) {
            return Pattern::Earthquake;
        }
        let [stormy, kind] = rng.roll(hour, 0).split();
        let storm = Pattern::ALL[self.storms.pick(kind)];
        let fair = FAIR_WEATHER[kind.index(FAIR_WEATHER.len())];
        if_else(stormy.is_under(self.storm_chance), storm, fair)
    }
}

/// The weather of one block of hours. Every roll belongs to its hour, so two settings on one seed
/// differ only in the hours that the change decides otherwise.
pub struct Sky {
    weather_rng: CounterRng,
    hit_rng: CounterRng,
    /// The hours that end with a shift.
    shifts: TurnMask,
    /// Each spell's pattern, at the hour of the shift that ends it. The last has no such hour.
    patterns: [Pattern; TurnMask::BLOCK as usize + 1],
    /// The hours of a storm that can injure.
    pub damaging: TurnMask,
    /// The hours in which at least one member is hit.
    pub first_hits: TurnMask,
    /// The hours in which two are.
    second_hits: TurnMask,
}

impl Sky {
    /// Holds only the first pattern: call [`Self::next_block`] before asking about an hour.
    #[inline(always)]
    pub fn new(odds: &WeatherOdds, first: Option<Pattern>, seed: Roll) -> Self {
        let [weather_rng, hit_rng] = [0, 1].map(|index| CounterRng::new(seed, index));
        Self {
            weather_rng,
            hit_rng,
            shifts: TurnMask::NONE,
            patterns: [first.unwrap_or(odds.roll_pattern(weather_rng, 0)); _],
            damaging: TurnMask::NONE,
            first_hits: TurnMask::NONE,
            second_hits: TurnMask::NONE,
        }
    }

    /// Rolls the next block as far as `hours`, and reports each spell's pattern and length.
    /// Only the last block may be short.
    #[inline(always)]
    pub fn next_block(
        &mut self,
        odds: &WeatherOdds,
        hours: u32,
        mut spell: impl FnMut(Pattern, u32),
    ) {
        self.weather_rng.next_block();
        self.hit_rng.next_block();
        let [shifts] = self.weather_rng.under([odds.shift_chance], TurnMask::before(hours));
        let (mut pattern, mut start) = (self.patterns[TurnMask::BLOCK as usize], 0);
        let is_damaging = |pattern: Pattern| odds.is_damaging[pattern.index()];
        let mut damaging = if_else(is_damaging(pattern), TurnMask::ALL, TurnMask::NONE);
        for hour in shifts {
            spell(pattern, hour + 1 - start);
            self.patterns[hour as usize] = pattern;
            (pattern, start) = (odds.roll_pattern(self.weather_rng, hour), hour + 1);
            damaging = damaging.with_all_after(hour, is_damaging(pattern));
        }
        spell(pattern, hours - start);
        let damaging = damaging & TurnMask::before(hours);
        self.patterns[TurnMask::BLOCK as usize] = pattern;
        (self.shifts, self.damaging) = (shifts, damaging);
        [self.first_hits, self.second_hits] = self.hit_rng.under(odds.hit_chances, damaging);
    }

    #[inline(always)]
    pub fn pattern(&self, hour: u32) -> Pattern {
        self.patterns[self.shifts.next_from(hour) as usize]
    }

    /// The hits that fall in these hours, in order.
    #[inline(always)]
    pub fn hits(&self, hours: TurnMask) -> impl Iterator<Item = Hit> {
        (hours & self.first_hits).with_repeats(self.second_hits).map(
            #[inline(always)]
            |(hour, is_second)| {
                let roll = self.hit_rng.roll(hour, is_second.into());
                Hit { hour, pattern: self.pattern(hour), is_second, roll }
            },
        )
    }
}
