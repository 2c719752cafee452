use super::ship_design::Design;
use crate::games::starflight::GAME;
use crate::games::starflight::cargo::Artifact;
use crate::games::starflight::crew::{Crew, Race, Skill};
use crate::games::starflight::encounter::Conduct;
use crate::games::starflight::hyperspace::Position;
use crate::games::starflight::party::Party;
use crate::games::starflight::ship::System;
use crate::games::starflight::voyage::{Alert, Arrival, Flight, VoyageRules};
use crate::games::starflight::{FULL, HOURS_PER_DAY, skill_level};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The goal's distance from the left edge of the map. If random, anywhere.
        to_x: Option<f64> = None => range(0, 1e6, "coordinates").usual(0, 250);
        /// Its distance from the bottom edge. If random, anywhere.
        to_y: Option<f64> = None => range(0, 1e6, "coordinates").usual(0, 220);
        /// Fuel on board, as far as the hold takes it.
        fuel: f64 = 60.0 => range(0, 1e6, "m³").usual(10, 200);
        /// Damage to the engines at the start.
        engine_damage: u32 = 0 => range(0, FULL, "percent").usual(0, 90);
        /// Each repair mineral on board.
        mineral_stock: u32 = 5 => range(0, 1000, "m³").usual(0, 20);
        /// The navigator's skill.
        navigator_skill: u32 = 150 => skill_level();
        /// Every other skill of every member.
        crew_skill: u32 = 100 => skill_level();
        /// Whether the ring device is on board.
        ring_device: bool = false => options();
        /// Whether the player dives into any flux that is seen.
        enters_fluxes: bool = false => options();
        /// Whether the player attacks every fleet that looks weak enough.
        raids: bool = false => options();
        /// From 0, reckless, to 1.
        caution: f64 = 0.7 => share().usual(0, 1);
        /// Planets to orbit at the goal.
        planets: u32 = 1 => range(0, 32, "planets").usual(0, 4);
        /// Time after which the voyage counts as unfinished.
        most_days: u32 = 200 => range(1, 10_000, "days").usual(5, 200);
    }
}

bundle! {
    pub struct Setting { design: Design, inputs: Inputs, rules: VoyageRules }
}

metrics! {
    pub struct Outcome {
        /// The ship reaches the star.
        arrived: bool => higher_is_better("").headline();
        /// It runs out of fuel or loses its engines on the way.
        stranded: bool => lower_is_better("");
        /// It is lost, on the way or at the star.
        destroyed: bool => lower_is_better("");
        /// Time runs out.
        unfinished: bool => neutral("");
        /// Patrols or a blockade keep it from a planet.
        blocked: bool => lower_is_better("");
        /// Time until the end, however that comes.
        days: f64 => lower_is_better("days");
        /// Distance flown, jumps apart.
        distance: f64 => neutral("coordinates");
        /// Fuel burnt.
        fuel_used: f64 => lower_is_better("m³");
        /// Times that the engines fail to start.
        engine_failures: u32 => lower_is_better("failures");
        /// Damage from nebulae.
        nebula_damage: f64 => lower_is_better("points");
        /// Fluxes that the navigator sees.
        fluxes_seen: u32 => higher_is_better("fluxes");
        /// Fluxes entered, on purpose or not.
        fluxes_entered: u32 => neutral("fluxes");
        /// Fleets met.
        encounters: u32 => neutral("fleets");
        /// Battles fought.
        battles: u32 => lower_is_better("battles");
        /// What starport pays for the debris of beaten fleets.
        spoils: f64 => higher_is_better("credits");
    }
}

pub struct Voyage(Setting);

impl Model for Voyage {
    const NAME: &str = "voyage";
    const GAME: &str = GAME;
    const DOC: &str = "Fly from starport to a star and into orbit, through whatever lies between.";
    const BATCH_SEEDS: u64 = 128;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { design, inputs, rules } = &self.0;
        let crew = Crew::all_round(Race::Human, inputs.crew_skill)
            .with_officer(Skill::Navigation, inputs.navigator_skill);
        let mut party = Party::new(design.ship(), crew);
        party.ship[System::Engines].damage = inputs.engine_damage;
        party.hold.load_fuel(inputs.fuel, rules.encounters.masses.capacity(&party.ship));
        party.hold.stock = [inputs.mineral_stock; _];
        party.artifacts[Artifact::RingDevice.index()] = inputs.ring_device;
        (party.position, party.last_hour) =
            (rules.chart.map.starport(), f64::from(inputs.most_days) * HOURS_PER_DAY);
        let anywhere =
            rules.chart.map.anywhere(&mut Dice::new(seed, const { Stream::named("goal") }));
        let goal =
            Position { x: inputs.to_x.unwrap_or(anywhere.x), y: inputs.to_y.unwrap_or(anywhere.y) };
        tell!(trace, "start", "Setting out for {goal} with {:.0} m³ of fuel.", party.hold.fuel);
        let mut flight =
            Flight::new(rules, seed, Conduct::new(inputs.caution, inputs.raids, false));
        flight.enters_fluxes = inputs.enters_fluxes;
        let arrival = flight.travel(&mut party, goal, false, trace);
        let mut alert = Alert::Neutral;
        let blocked = arrival == Arrival::Arrived
            && !(0..inputs.planets)
                .all(|_| flight.enter_orbit(&mut party, None, &mut alert, trace));
        let (destroyed, log, record) = (party.is_lost(), flight.log, flight.conduct.record);
        tell!(trace, "end", "The voyage ends at {}.", party.position);
        Outcome {
            arrived: arrival == Arrival::Arrived && !destroyed,
            stranded: arrival == Arrival::Stranded,
            destroyed,
            unfinished: arrival == Arrival::Ended && !destroyed,
            blocked,
            days: party.days(),
            distance: log.distance,
            fuel_used: log.fuel,
            engine_failures: log.engine_failures,
            nebula_damage: log.nebula_damage,
            fluxes_seen: log.fluxes_seen,
            fluxes_entered: log.fluxes_entered,
            encounters: record.encounters,
            battles: record.battles,
            spoils: if destroyed { 0.0 } else { party.hold.value() },
        }
    }
}
