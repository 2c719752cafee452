use crate::games::starflight::GAME;
use crate::games::starflight::colony::{ColonyRules, Recommendations};
use crate::games::starflight::planet::{Planet, Surface};
use crate::games::starflight::skill_level;
use crate::games::starflight::star::{StarClass, StarSystemRules};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The class of a single star. If random, the system may be a binary.
        star_class: Option<StarClass> = None => options();
        /// The science officer's effective skill.
        science_skill: u32 = 100 => skill_level();
        /// Bad recommendations before this system.
        earlier_mistakes: u32 = 0 => range(0, 1000, "planets").usual(0, 10);
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, star_systems: StarSystemRules, colony: ColonyRules }
}

metrics! {
    pub struct Outcome {
        /// The system has two stars.
        binary: bool => neutral("");
        /// Planets of all kinds.
        planets: u32 => neutral("planets");
        /// Gas giants.
        gas_giants: u32 => neutral("planets");
        /// Planets with life.
        living_planets: u32 => higher_is_better("planets");
        /// Planets with natives who are not hostile.
        friendly_natives: u32 => higher_is_better("planets");
        /// Ancient and recent ruins, counted once for each planet that has them.
        ruins: u32 => higher_is_better("planets");
        /// Planets that meet every criterion for a colony.
        colonies: u32 => higher_is_better("planets");
        /// Mean gravity of the planets with a surface. Null without one.
        gravity: Option<f64> => neutral("g");
        /// Their mean density of minerals. Null without one.
        mineral_density: Option<f64> => higher_is_better("share");
        /// Their mean density of life. Null without one.
        bio_density: Option<f64> => higher_is_better("share");
        /// Rewards for the planets that the player logs.
        rewards: f64 => higher_is_better("credits").headline();
        /// Fines for those logged on a misread scan.
        fines: f64 => lower_is_better("credits");
    }
}

pub struct Survey(Setting);

impl Model for Survey {
    const NAME: &str = "star_system";
    const GAME: &str = GAME;
    const DOC: &str =
        "Make a star system, scan its planets, and log those that look fit for a colony.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    #[inline(always)]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, star_systems, colony } = &self.0;
        let mut dice = Dice::new(seed, const { Stream::named("system") });
        let system = star_systems.system(inputs.star_class, &mut dice);
        tell!(
            trace,
            "star",
            "A {} of class {}.",
            if system.is_binary { "binary" } else { "star" },
            system.class.to_string().to_uppercase()
        );
        let mut logged =
            Recommendations { mistakes: inputs.earlier_mistakes, ..Recommendations::default() };
        for planet in &system.planets {
            tell!(trace, "scan", "Orbit {}: {planet}.", planet.orbit);
            if colony.looks_fit(planet, inputs.science_skill.into(), &mut dice) {
                logged.log(colony, planet, trace);
            }
        }
        let count = |has: &dyn Fn(&Planet) -> bool| {
            system.planets.iter().filter(|planet| has(planet)).count() as u32
        };
        let solid = count(&|planet| planet.surface != Surface::Gas);
        let mean = |of: fn(&Planet) -> f64| {
            (solid > 0).then(|| system.planets.iter().map(of).sum::<f64>() / f64::from(solid))
        };
        Outcome {
            binary: system.is_binary,
            planets: count(&|_| true),
            gas_giants: count(&|_| true) - solid,
            living_planets: count(&|planet| planet.life > 0.0),
            friendly_natives: count(&|planet| {
                planet.natives.is_some_and(|natives| !natives.are_hostile)
            }),
            ruins: count(&|planet| planet.has_ancient_ruins)
                + count(&|planet| planet.has_recent_ruins),
            colonies: count(&|planet| colony.reward(planet).is_some()),
            gravity: mean(|planet| planet.gravity),
            mineral_density: mean(|planet| planet.minerals),
            bio_density: mean(|planet| planet.life),
            rewards: logged.rewards,
            fines: logged.fines,
        }
    }
}
