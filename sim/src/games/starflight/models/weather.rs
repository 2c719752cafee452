use crate::dice::Turns;
use crate::games::starflight::crew::{BERTHS, Berths, Crew, CrewRules, Race, Skill};
use crate::games::starflight::healing::{Medicine, VehicleCare, Ward, heal};
use crate::games::starflight::weather::{
    Climate, Harm, Outlook, Pattern, Site, Sky, Temperature, WeatherRules,
};
use crate::games::starflight::{GAME, skill_level};
use crate::prelude::*;
use crate::trace::is_listening;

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
    outlook: Outlook,
    crew: Crew,
    can_treat: bool,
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
        let Inputs {
            climate,
            temperature,
            gravity,
            terrain_efficiency,
            race,
            doctor_skill,
            crew_skill,
            ..
        } = setting.inputs;
        let site = Site { climate, temperature, gravity, terrain_efficiency };
        let crew = Crew::of_one_race(race, Skill::Medicine, doctor_skill, crew_skill);
        Ok(Self {
            site,
            outlook: Outlook::new(&setting.rules, &site),
            crew,
            can_treat: Ward::vehicle(&setting.medicine, &setting.care)
                .can_treat(&setting.crew, &crew),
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

    #[inline(always)]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let inputs = &self.setting.inputs;
        let luck = Dice::new(seed, const { Stream::named("weather") }).roll();
        let mut sky = Sky::new(&self.outlook, inputs.pattern, luck);
        let mut stay = Stay::new(self);
        let (mut storm_hours, mut fuel) = (0, 0.0);
        // Only a story or a timeline needs every hour.
        let mut is_watched = is_listening(trace);
        trace.observe(0.0, || {
            is_watched = true;
            Moment::of(&self.crew)
        });
        for page in 0..inputs.hours.div_ceil(Turns::PAGE) {
            let start = page * Turns::PAGE;
            let hours = (inputs.hours - start).min(Turns::PAGE);
            sky.turn_page(&self.outlook, hours, |pattern, hours| {
                fuel += self.fuel_per_square[pattern] * f64::from(hours);
            });
            storm_hours += sky.damaging.size();
            if is_watched {
                stay.hour_by_hour(&sky, start, hours, trace);
            } else if self.can_treat {
                stay.hit_by_hit::<true>(&sky, start);
            } else {
                stay.hit_by_hit::<false>(&sky, start);
            }
        }
        if is_watched || self.can_treat {
            stay.heal_until(inputs.hours, trace);
        } else {
            for berth in 0..BERTHS {
                stay.rest_until(berth, inputs.hours);
            }
        }
        let Stay { crew, harm, .. } = &stay;
        tell!(
            trace,
            "end",
            "The crew's health ends at {:?}.",
            crew.members.map(|member| member.health)
        );
        Outcome {
            damage: harm.damage as f64,
            injuries: harm.hits,
            storm_hours,
            deaths: BERTHS as u32 - crew.living(),
            health_left: Moment::of(crew).health,
            fuel_per_square: (inputs.hours > 0).then(|| fuel / f64::from(inputs.hours)),
        }
    }
}

/// The crew's time in the vehicle. Both ways through a page of hours give the same result.
struct Stay<'a> {
    model: &'a Weather,
    ward: Ward<'a>,
    crew: Crew,
    harm: Harm,
    last_pattern: Option<Pattern>,
    healed_until: u32,
    /// For each member, where nobody can treat.
    rested_until: [u32; BERTHS],
    living: Berths,
}

impl<'a> Stay<'a> {
    #[inline(always)]
    fn new(model: &'a Weather) -> Self {
        Self {
            model,
            ward: Ward::vehicle(&model.setting.medicine, &model.setting.care),
            crew: model.crew,
            harm: Harm::default(),
            last_pattern: None,
            healed_until: 0,
            rested_until: [0; BERTHS],
            living: Berths::ALL,
        }
    }

    fn hour_by_hour(&mut self, sky: &Sky, start: u32, hours: u32, trace: &mut impl Tracer) {
        let Weather { setting, site, .. } = self.model;
        for hour in 0..hours {
            let (end, pattern) = (start + hour + 1, sky.pattern(hour));
            trace.date("Hour", end);
            if self.last_pattern.replace(pattern) != Some(pattern) {
                tell!(trace, "weather", "The weather is now: {pattern}.");
            }
            let crew = (&setting.crew, &mut self.crew);
            let harm = setting.rules.batter((site, sky, hour), crew, trace);
            self.harm.hits += harm.hits;
            self.harm.damage += harm.damage;
            self.heal_until(end, trace);
            trace.observe(end.into(), || Moment::of(&self.crew));
        }
    }

    /// Healing waits until the next hit. Where nobody can treat, posts do not matter and each
    /// member heals alone, so it waits until that member's own.
    #[inline(always)]
    fn hit_by_hit<const CAN_TREAT: bool>(&mut self, sky: &Sky, start: u32) {
        let Weather { setting, site, .. } = self.model;
        let durability = setting.crew.bodies.durability[setting.inputs.race];
        let mut last_victim = 0;
        for hit in sky.hits(Turns::ALL) {
            let Some(berth) = hit.victim(self.living, last_victim) else { continue };
            let damage = setting.rules.damage_of(site, hit, durability);
            if CAN_TREAT {
                self.heal_until(start + hit.hour, &mut Silent);
                self.crew.wound(&setting.crew.coma, berth, damage, &mut Silent);
            } else {
                self.rest_until(berth, start + hit.hour);
                self.crew.members[berth].suffer(damage);
            }
            if !self.crew.members[berth].is_alive() {
                // As a branch, it lets the next pick start before this damage is known.
                std::hint::cold_path();
                self.living = self.living.without_if(berth, true);
            }
            self.harm.add_hit(damage);
            last_victim = berth;
        }
    }

    #[inline(always)]
    fn heal_until(&mut self, hour: u32, trace: &mut impl Tracer) {
        let hours = hour - std::mem::replace(&mut self.healed_until, hour);
        heal(&self.model.setting.crew, self.ward, &mut self.crew, hours, trace);
    }

    #[inline(always)]
    fn rest_until(&mut self, berth: usize, hour: u32) {
        let hours = hour - std::mem::replace(&mut self.rested_until[berth], hour);
        self.ward.rest(&mut self.crew.members[berth], hours);
    }
}
