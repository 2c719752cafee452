//! The course of the weather over one site, rolled many hours at a time.

use std::hint::select_unpredictable;

use super::{FAIR_WEATHER, Hit, Pattern, Site, Storm, WeatherRules};
use crate::dice::{Diary, Turns, Weights};
use crate::prelude::*;

/// The odds of the weather at one site.
#[derive(Clone, Debug)]
pub struct Outlook {
    shift_chance: f64,
    earthquake_chance: f64,
    storm_chance: f64,
    storms: Weights<{ Storm::ALL.len() }>,
    is_damaging: [bool; Pattern::ALL.len()],
    /// The chances in an hour of a damaging storm of a first hit, and of a second.
    hit_chances: [f64; 2],
}

impl Outlook {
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

    #[inline(always)]
    fn roll_pattern(&self, luck: Diary, hour: u32) -> Pattern {
        if self.earthquake_chance > 0.0 && luck.roll(hour, 1).is_under(self.earthquake_chance) {
            return Pattern::Earthquake;
        }
        let [stormy, kind] = luck.roll(hour, 0).split();
        let storm = Pattern::ALL[self.storms.pick(kind)];
        let fair = FAIR_WEATHER[kind.index(FAIR_WEATHER.len())];
        select_unpredictable(stormy.is_under(self.storm_chance), storm, fair)
    }
}

/// The weather of one page of hours. Every roll belongs to its hour, so two settings on one seed
/// differ only in the hours that the change decides otherwise.
pub struct Sky {
    weather_luck: Diary,
    hit_luck: Diary,
    /// The hours that end with a shift.
    shifts: Turns,
    /// Each spell's pattern, at the hour of the shift that ends it. The last has no such hour.
    patterns: [Pattern; Turns::PAGE as usize + 1],
    pub damaging: Turns,
    pub first_hits: Turns,
    second_hits: Turns,
}

impl Sky {
    /// Before the first page.
    #[inline(always)]
    pub fn new(outlook: &Outlook, first: Option<Pattern>, luck: Roll) -> Self {
        let [weather_luck, hit_luck] = [0, 1].map(|index| Diary::new(luck, index));
        Self {
            weather_luck,
            hit_luck,
            shifts: Turns::NONE,
            patterns: [first.unwrap_or(outlook.roll_pattern(weather_luck, 0)); _],
            damaging: Turns::NONE,
            first_hits: Turns::NONE,
            second_hits: Turns::NONE,
        }
    }

    /// Rolls the next page as far as `hours`, and reports each spell's pattern and length.
    /// Only the last page may be short.
    #[inline(always)]
    pub fn turn_page(
        &mut self,
        outlook: &Outlook,
        hours: u32,
        mut spell: impl FnMut(Pattern, u32),
    ) {
        self.weather_luck.turn_page();
        self.hit_luck.turn_page();
        let [shifts] = self.weather_luck.under([outlook.shift_chance], Turns::before(hours));
        let (mut pattern, mut start) = (self.patterns[Turns::PAGE as usize], 0);
        let is_damaging = |pattern: Pattern| outlook.is_damaging[pattern.index()];
        let mut damaging = select_unpredictable(is_damaging(pattern), Turns::ALL, Turns::NONE);
        for hour in shifts {
            spell(pattern, hour + 1 - start);
            self.patterns[hour as usize] = pattern;
            (pattern, start) = (outlook.roll_pattern(self.weather_luck, hour), hour + 1);
            damaging = damaging.with_all_after(hour, is_damaging(pattern));
        }
        spell(pattern, hours - start);
        let damaging = damaging & Turns::before(hours);
        self.patterns[Turns::PAGE as usize] = pattern;
        (self.shifts, self.damaging) = (shifts, damaging);
        [self.first_hits, self.second_hits] = self.hit_luck.under(outlook.hit_chances, damaging);
    }

    #[inline(always)]
    pub fn pattern(&self, hour: u32) -> Pattern {
        self.patterns[self.shifts.next_from(hour) as usize]
    }

    /// The hits that fall in these hours, in order.
    #[inline(always)]
    pub fn hits(&self, hours: Turns) -> impl Iterator<Item = Hit> {
        // One loop over first and second hits, since a loop within a loop is mispredicted.
        let (mut hours, mut is_second) = (hours & self.first_hits, false);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let hour = hours.first()?;
                let roll = self.hit_luck.roll(hour, is_second.into());
                let hit = Hit { hour, pattern: self.pattern(hour), is_second, roll };
                is_second = !is_second & self.second_hits.has(hour);
                hours = hours.without_if(hour, !is_second);
                Some(hit)
            },
        )
    }
}
