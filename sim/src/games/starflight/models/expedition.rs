use crate::games::starflight::GAME;
use crate::games::starflight::barter::Economy;
use crate::games::starflight::cargo::{Artifact, Cargo};
use crate::games::starflight::crew::{BERTHS, Crew, Race, Skill};
use crate::games::starflight::expedition::{ExpeditionRules, Haul, Prudence, SurfaceKnowledge};
use crate::games::starflight::party::Party;
use crate::games::starflight::planet::{Air, Ground, Heat, Natives, Planet, Surface, Tech};
use crate::games::starflight::ship::{Extra, Loadout, Ship};
use crate::games::starflight::skill_level;
use crate::games::starflight::weather::Climate;
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The planet's surface.
        surface: Ground = Ground::Rock => options();
        /// Its heat, the same from pole to pole.
        heat: Heat = Heat::Temperate => options();
        /// Its climate.
        climate: Climate = Climate::Moderate => options();
        /// Its gravity.
        gravity: f64 = 1.0 => range(0, 100, "g").usual(0.1, 9);
        /// Its density of minerals.
        mineral_density: f64 = 0.25 => share().usual(0, 1);
        /// Its density of life.
        bio_density: f64 = 0.2 => share().usual(0, 1);
        /// Whether it has ancient ruins.
        ancient_ruins: bool = false => options();
        /// Whether it has recent ruins.
        recent_ruins: bool = false => options();
        /// Who lives there.
        natives: Locals = Locals::None => options();
        /// Their age.
        tech: Tech = Tech::Metal => options();
        /// Days since the player last fired on them.
        days_since_fired_on: f64 = 1000.0 => range(0, 1e6, "days").usual(0, 10);
        /// The ship's cargo pods.
        cargo_pods: u32 = 4 => range(0, 100, "pods").usual(0, 16);
        /// Landings, with a return to orbit after each.
        landings: u32 = 1 => range(1, 100, "landings").usual(1, 5);
        /// The longest stay at each.
        stay_hours: u32 = 480 => range(1, 10_000, "hours").usual(24, 1000);
        /// From 0, reckless, to 1.
        caution: f64 = 0.7 => share().usual(0, 1);
        /// The race of the crew of six.
        race: Race = Race::Human => options();
        /// The doctor's skill.
        doctor_skill: u32 = 100 => skill_level();
        /// Whether the vehicle has the flat device for a shield.
        flat_device: bool = false => options();
    }
}

choice! {
    pub enum Locals { None = "none", Peaceful = "peaceful", Hostile = "hostile" }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: ExpeditionRules, prudence: Prudence }
}

metrics! {
    pub struct Outcome {
        /// What starport pays for the cargo, endurium apart. 0 if the whole crew dies.
        value: f64 => higher_is_better("credits").headline();
        /// The minerals' part of that.
        mineral_value: f64 => higher_is_better("credits");
        /// The lifeforms' part.
        lifeform_value: f64 => higher_is_better("credits");
        /// The value for each day spent. Null if the ship cannot land.
        value_per_day: Option<f64> => higher_is_better("credits");
        /// Endurium from ancient ruins.
        endurium: f64 => higher_is_better("m³");
        /// Useful artifacts found.
        artifacts: u32 => higher_is_better("artifacts");
        /// Time from orbit to orbit.
        hours: f64 => lower_is_better("hours");
        /// Drives from the ship and back.
        sorties: u32 => neutral("drives");
        /// Squares driven.
        squares: f64 => neutral("squares");
        /// The ship's fuel for landing and launching.
        ship_fuel: f64 => lower_is_better("m³");
        /// Harm to the crew from weather, creatures and natives.
        damage: f64 => lower_is_better("health");
        /// Members who die.
        deaths: u32 => lower_is_better("members");
        /// The vehicle runs dry or is destroyed.
        lost_vehicle: bool => lower_is_better("");
    }
}

pub struct Expedition(Setting);

impl Model for Expedition {
    const NAME: &str = "expedition";
    const GAME: &str = GAME;
    const DOC: &str = "Land on one planet, and fill the hold with the terrain vehicle.";
    const BATCH_SEEDS: u64 = 128;

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        setting.rules.weather.check()?;
        Ok(Self(setting))
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, rules, prudence } = &self.0;
        let mut dice = Dice::new(seed, const { Stream::named("expedition") });
        let natives = Natives {
            tech: inputs.tech,
            economy: Economy::None,
            are_hostile: inputs.natives == Locals::Hostile,
        };
        let planet = Planet {
            orbit: 1,
            surface: Surface::ALL[inputs.surface.index()],
            gravity: inputs.gravity,
            air: Air::Moderate,
            climate: inputs.climate,
            heat: Span { low: inputs.heat, high: inputs.heat },
            has_oxygen: false,
            has_water: inputs.surface == Ground::Liquid,
            minerals: inputs.mineral_density,
            life: inputs.bio_density,
            has_ancient_ruins: inputs.ancient_ruins,
            has_recent_ruins: inputs.recent_ruins,
            natives: (inputs.natives != Locals::None).then_some(natives),
            key: dice.roll(),
        };
        let ship = Ship::new(Loadout { engines: 1, ..Loadout::default() })
            .with_count(Extra::CargoPods, inputs.cargo_pods);
        let mut party = Party::new(
            ship,
            Crew::of_one_race(inputs.race, Skill::Medicine, inputs.doctor_skill, 0),
        );
        party.artifacts[Artifact::FlatDevice.index()] = inputs.flat_device;
        let mut orders = prudence.orders(inputs.caution, inputs.stay_hours.into());
        orders.are_natives_hostile =
            rules.sentients.attack(natives, inputs.days_since_fired_on, false);
        let (mut haul, mut knowledge) = (Haul::default(), SurfaceKnowledge::default());
        tell!(trace, "scan", "Below lies {planet}.");
        for _ in 0..inputs.landings {
            // The fuel for each landing comes from outside the hold, so that the hold is all for cargo.
            let fuel = party.hold.fuel;
            party.hold.fuel += rules.landing_fuel(&party, &planet).unwrap_or(0.0);
            if !rules.land(
                (&mut party, &planet),
                (&orders, &mut knowledge),
                &mut haul,
                &mut dice,
                trace,
            ) {
                party.hold.fuel = fuel;
            }
        }
        let kept = f64::from(!party.is_lost());
        let value = kept * party.hold.value();
        Outcome {
            value,
            mineral_value: kept * party.hold.lot(Cargo::Minerals).value,
            lifeform_value: kept * party.hold.lot(Cargo::Lifeforms).value,
            value_per_day: (haul.landings > 0).then(|| value / party.days()),
            endurium: kept * haul.endurium,
            artifacts: party.artifacts.iter().map(|&has| u32::from(has)).sum::<u32>()
                - u32::from(inputs.flat_device),
            hours: party.hours,
            sorties: haul.sorties,
            squares: haul.squares,
            ship_fuel: haul.ship_fuel,
            damage: haul.damage,
            deaths: BERTHS as u32 - party.crew.living(),
            lost_vehicle: haul.lost_vehicle,
        }
    }
}
