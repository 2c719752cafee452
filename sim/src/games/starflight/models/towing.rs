use crate::games::starflight::GAME;
use crate::games::starflight::hyperspace::StarMap;
use crate::games::starflight::ship::class_from_1;
use crate::games::starflight::towing::{TowingRules, tow};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The stranded ship's engines.
        engine_class: u32 = 1 => class_from_1();
        /// Distance to starport. If random, the ship is stranded anywhere on the map.
        distance: Option<f64> = None => range(0, 1e6, "coordinates").usual(0, 250);
        /// The player's money before the bill.
        credits: f64 = 12_000.0 => range(-1e12, 1e12, "credits").usual(0, 500_000);
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, rules: TowingRules, map: StarMap }
}

metrics! {
    pub struct Outcome {
        /// Length of the tow.
        towed_distance: f64 => lower_is_better("coordinates");
        /// The bill for the tow.
        cost: f64 => lower_is_better("credits").headline();
        /// Time that the tow takes.
        days: f64 => lower_is_better("days");
        /// The bill leaves the player below 0.
        in_debt: bool => lower_is_better("");
    }
}

pub struct Towing(Setting);

impl Model for Towing {
    const NAME: &str = "towing";
    const GAME: &str = GAME;
    const DOC: &str = "A stranded ship is towed to starport and billed.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    #[inline(always)]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, rules, map } = &self.0;
        let distance = inputs.distance.unwrap_or_else(|| {
            let stranded = map.anywhere(&mut Dice::new(seed, const { Stream::named("towing") }));
            tell!(trace, "start", "The ship is stranded at {:.0}, {:.0}.", stranded.x, stranded.y);
            stranded.distance_to(map.starport())
        });
        let mut credits = inputs.credits;
        let tow = tow(rules, distance, inputs.engine_class, &mut credits, trace);
        Outcome { towed_distance: distance, cost: tow.cost, days: tow.days, in_debt: credits < 0.0 }
    }
}
