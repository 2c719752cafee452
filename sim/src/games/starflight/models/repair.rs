use crate::games::starflight::crew::{Command, effective_skill};
use crate::games::starflight::damage::Failure;
use crate::games::starflight::minerals::MineralPrices;
use crate::games::starflight::repair::{DryDock, Engineer, RepairRules, drydock_cost};
use crate::games::starflight::ship::{Part, Prices, System, class_from_1};
use crate::games::starflight::{FULL, GAME, share_of, skill_level};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// The system to repair.
        system: System = System::Engines => options();
        /// Its damage. At 100 it is destroyed.
        damage: u32 = 60 => range(0, FULL, "percent").usual(1, 99);
        /// The engineer's skill.
        engineer_skill: u32 = 120 => skill_level();
        /// The captain's skill in engineering.
        captain_skill: u32 = 0 => skill_level();
        /// The engineer's health.
        engineer_health: u32 = 100 => range(0, FULL, "percent");
        /// How much of each of the five repair minerals the hold has.
        mineral_stock: u32 = 10 => range(0, 1e9, "m³").usual(0, 40);
        /// Class of the system, which sets its price.
        equipment_class: u32 = 3 => class_from_1();
        /// Whether the system has failed.
        inoperative: bool = false => options();
    }
}

bundle! {
    pub struct Setting {
        inputs: Inputs, rules: RepairRules, drydock: DryDock, command: Command, failure: Failure,
        minerals: MineralPrices, prices: Prices,
    }
}

metrics! {
    pub struct Outcome {
        /// The system ends without damage.
        completed: bool => higher_is_better("");
        /// Time worked.
        hours: f64 => lower_is_better("hours");
        /// Points of damage repaired.
        percent_repaired: u32 => higher_is_better("percent").headline();
        /// Minerals taken from the hold.
        minerals_used: u32 => lower_is_better("m³");
        /// What starport asks for those minerals.
        mineral_cost: f64 => lower_is_better("credits");
        /// What dry dock would have asked for the whole repair.
        drydock_cost: f64 => lower_is_better("credits");
        /// The system does not work at the end.
        still_inoperative: bool => lower_is_better("");
        /// Chance that it fails at its next use. Null for the hull and for a system that is out.
        failure_chance: Option<f64> => lower_is_better("chance");
    }
}

pub struct Repair {
    setting: Setting,
    skill: f64,
    engineer: Engineer,
    drydock_cost: f64,
}

impl Model for Repair {
    const NAME: &str = "repair";
    const GAME: &str = GAME;
    const DOC: &str = "The engineer repairs one system in space, with the minerals in the hold.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        let inputs = &setting.inputs;
        let skill = effective_skill(
            &setting.command,
            inputs.engineer_skill,
            inputs.captain_skill,
            inputs.engineer_health,
        );
        let price = setting.prices.of(inputs.system, inputs.equipment_class);
        Ok(Self {
            skill,
            engineer: Engineer::new(&setting.rules, inputs.system, skill),
            drydock_cost: drydock_cost(&setting.drydock, price, share_of(inputs.damage)),
            setting,
        })
    }

    #[inline(always)]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, minerals, failure, .. } = &self.setting;
        let mut dice = Dice::new(seed, const { Stream::named("repair") });
        let mut part = Part {
            class: inputs.equipment_class,
            damage: inputs.damage,
            has_failed: inputs.inoperative,
        };
        tell!(
            trace,
            "start",
            "Damage to the {}: {}%. At effective skill {:.1} a point takes {:.2} hours, and {:.1}% of points need a mineral.",
            inputs.system,
            part.damage,
            self.skill,
            self.engineer.hours_for(1),
            self.engineer.mineral_chance * 100.0,
        );
        let work = self.engineer.repair(
            &mut part,
            &mut [inputs.mineral_stock; _],
            minerals,
            &mut dice,
            trace,
        );
        let can_fail = inputs.system != System::Hull && part.works();
        Outcome {
            completed: part.damage == 0,
            hours: work.hours,
            percent_repaired: work.points,
            minerals_used: work.minerals_used,
            mineral_cost: work.mineral_cost,
            drydock_cost: self.drydock_cost,
            still_inoperative: !part.works(),
            failure_chance: can_fail.then(|| failure.chance(inputs.system, part)),
        }
    }
}
