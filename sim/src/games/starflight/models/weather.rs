use crate::dice::TurnMask;
use crate::games::starflight::crew::{BERTHS, Crew, CrewRules, Race, Skill};
use crate::games::starflight::healing::{DeferredHealing, Medicine, VehicleCare, Ward};
use crate::games::starflight::weather::{
    Climate, Pattern, Site, Sky, Temperature, WeatherOdds, WeatherRules,
};
use crate::games::starflight::{GAME, skill_level};
use crate::prelude::*;
use crate::trace::longest_step;

parameters! {
    pub struct Inputs {
        /// Time in the vehicle.
        hours: u32 = 48 => range(0, 100_000, "hours").usual(1, 168);
        /// The planet's climate.
        climate: Climate = Climate::Violent => options();
        /// The temperature where the vehicle stands.
        temperature: Temperature = Temperature::Warm => options();
        /// The planet's gravity.
        gravity: f64 = 1.0 => range(0, 1000, "g").usual(0.1, 8);
        /// Efficiency of the terrain: 14 on water, up to 99 on low land. More gives more shelter.
        terrain_efficiency: f64 = 14.0 => range(1, 100, "percent").usual(14, 99);
        /// The race of all six members.
        race: Race = Race::Human => options();
        /// The doctor's skill.
        doctor_skill: u32 = 0 => skill_level();
        /// The skill in medicine of the other five, the captain among them.
        crew_skill: u32 = 0 => skill_level();
        /// The first hour's weather.
        pattern: Option<Pattern> = None => options();
    }
}

bundle! {
    pub struct Setting {
        inputs: Inputs, rules: WeatherRules, crew: CrewRules, medicine: Medicine, care: VehicleCare,
    }
}

metrics! {
    pub struct Outcome {
        /// All hits in full, before healing. A member has 100.
        damage: f64 => lower_is_better("health").headline();
        /// Hits on the crew.
        injuries: u32 => lower_is_better("hits");
        /// Time in weather that can injure.
        storm_hours: u32 => lower_is_better("hours");
        /// Members who die.
        deaths: u32 => lower_is_better("members");
        /// Mean health of the six at the end, the dead as 0.
        health_left: f64 => higher_is_better("percent");
        /// Fuel that driving one square takes, averaged over the hours. Null for 0 hours.
        fuel_per_square: Option<f64> => lower_is_better("percent");
    }
}

metrics! {
    pub struct Moment {
        /// Mean health of the six, the dead as 0.
        health: f64 => higher_is_better("percent");
        /// Nobody has died yet.
        all_alive: bool => higher_is_better("");
    }
}

impl Moment {
    #[inline]
    fn of(crew: &Crew) -> Self {
        let health: u32 = crew.members.iter().map(|member| member.health).sum();
        Self {
            health: f64::from(health) / BERTHS as f64,
            all_alive: crew.living() == BERTHS as u32,
        }
    }
}

pub struct Weather {
    setting: Setting,
    site: Site,
    odds: WeatherOdds,
    crew: Crew,
    fuel_per_square: Per<Pattern, f64>,
}

impl Model for Weather {
    const NAME: &str = "weather";
    const GAME: &str = GAME;
    const DOC: &str = "A crew of six sits out a planet's weather in the terrain vehicle.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        setting.rules.check()?;
        let Inputs { climate, temperature, gravity, terrain_efficiency, .. } = setting.inputs;
        let Inputs { race, doctor_skill, crew_skill, .. } = setting.inputs;
        let site = Site { climate, temperature, gravity, terrain_efficiency };
        let crew = Crew::of_one_race(race, Skill::Medicine, doctor_skill, crew_skill);
        Ok(Self {
            site,
            odds: WeatherOdds::new(&setting.rules, &site),
            crew,
            fuel_per_square: Per::new(|pattern| setting.rules.exposure(&site, pattern)),
            setting,
        })
    }

    fn timeline() -> Option<Timeline> {
        Some(Timeline::of::<Moment>("hour"))
    }

    fn duration(&self) -> u32 {
        self.setting.inputs.hours
    }

    /// Each hour the weather strikes, the crew heals, and the weather may shift. A replay or a
    /// timeline steps through single hours; any other run takes a block at once, from hit to hit.
    #[inline(always)]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, rules, crew: crew_rules, medicine, care } = &self.setting;
        let roll = Dice::new(seed, const { Stream::named("weather") }).roll();
        let mut sky = Sky::new(&self.odds, inputs.pattern, roll);
        let (mut crew, ward) = (self.crew, Ward::vehicle(medicine, care));
        let best_skill = inputs.doctor_skill.max(inputs.crew_skill);
        let mut healing = DeferredHealing::new(crew_rules, ward, best_skill, trace);
        let (mut damage, mut injuries, mut storm_hours, mut fuel) = (0, 0, 0, 0.0);
        let (mut now, mut last_pattern) = (0, None);
        trace.observe(0.0, || Moment::of(&crew));
        while now < inputs.hours {
            let (hour, block_start) = (now % TurnMask::BLOCK, now - now % TurnMask::BLOCK);
            let block_hours = (inputs.hours - block_start).min(TurnMask::BLOCK);
            if hour == 0 {
                sky.next_block(&self.odds, block_hours, |pattern, hours| {
                    fuel += self.fuel_per_square[pattern] * f64::from(hours);
                });
                storm_hours += sky.damaging.size();
            }
            let step = longest_step(trace, block_hours);
            now += step;
            trace.date("Hour", now);
            let pattern = sky.pattern(hour);
            if last_pattern.replace(pattern) != Some(pattern) {
                tell!(trace, "weather", "The weather is now: {pattern}.");
            }
            let harm = rules.strike(
                &self.site,
                sky.hits(TurnMask::stretch(hour, step)),
                crew_rules,
                &mut crew,
                #[inline(always)]
                |crew, victim, hour| healing.catch_up_member(crew, victim, block_start + hour),
                trace,
            );
            damage += harm.damage;
            injuries += harm.hits;
            // Everybody's health is needed only by a story or a timeline, and at the end.
            if step == 1 || now == inputs.hours {
                healing.catch_up(&mut crew, now, trace);
            }
            trace.observe(now.into(), || Moment::of(&crew));
        }
        tell!(
            trace,
            "end",
            "The crew's health ends at {:?}.",
            crew.members.map(|member| member.health)
        );
        Outcome {
            damage: damage as f64,
            injuries,
            storm_hours,
            deaths: BERTHS as u32 - crew.living(),
            health_left: Moment::of(&crew).health,
            fuel_per_square: (inputs.hours > 0).then(|| fuel / f64::from(inputs.hours)),
        }
    }
}
