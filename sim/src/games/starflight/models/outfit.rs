use super::ship_design::Design;
use crate::games::starflight::GAME;
use crate::games::starflight::hyperspace::FuelUse;
use crate::games::starflight::outfit::{Dealer, Landing, Manoeuvre, Masses, Slot};
use crate::games::starflight::party::FieldRepairRules;
use crate::games::starflight::repair::Engineer;
use crate::games::starflight::ship::{Extra, HullType, Ship};
use crate::games::starflight::shopping::{Calling, Preferences};
use crate::games::starflight::{FULL, credits, share_of, skill_level};
use crate::prelude::*;

parameters! {
    pub struct Inputs {
        /// Money to spend on the ship.
        budget: f64 = 0.0 => credits().usual(0, 1e6);
        /// Whose taste spends it.
        strategy: Calling = Calling::Miner => options();
        /// What is on board, which keeps pods from being sold.
        cargo: f64 = 0.0 => range(0, 1e6, "m³").usual(0, 400);
        /// The hull to which a change is priced.
        new_hull: HullType = HullType::Interceptor => options();
        /// The part whose repair is priced.
        part: Slot = Slot::Engines => options();
        /// Its damage.
        damage: u32 = 40 => range(0, FULL, "percent").usual(0, FULL);
        /// The engineer's effective skill.
        engineer_skill: u32 = 120 => skill_level();
    }
}

bundle! {
    pub struct Setting {
        design: Design, inputs: Inputs, dealer: Dealer, masses: Masses, manoeuvre: Manoeuvre, preferences: Preferences,
        fuel_use: FuelUse, landing: Landing, field_repair: FieldRepairRules,
    }
}

metrics! {
    pub struct Outcome {
        /// The hull takes all that is fitted. If not, starport would not build the ship.
        fits: bool => higher_is_better("");
        /// Money spent. The other metrics describe the ship after that.
        spent: f64 => neutral("credits");
        /// What hull and equipment would sell for.
        resale_value: f64 => higher_is_better("credits").headline();
        /// The classes of engines, shields, armor and weapons, added up.
        classes: u32 => higher_is_better("classes");
        /// The ship's mass.
        mass: f64 => lower_is_better("tons");
        /// Room for cargo and fuel.
        capacity: f64 => higher_is_better("m³");
        /// Pods that the cargo leaves free to sell.
        spare_pods: u32 => neutral("pods");
        /// Acceleration against a bare interceptor's.
        acceleration: f64 => higher_is_better("times");
        /// The factor on the chance to get away.
        pace: f64 => higher_is_better("times");
        /// Turning speed against an interceptor's: the factor on dodging.
        agility: f64 => higher_is_better("times");
        /// Fuel for a coordinate.
        fuel_per_coordinate: f64 => lower_is_better("m³");
        /// Fuel to land and launch at 1 g.
        landing_fuel: f64 => lower_is_better("m³");
        /// The same equipment on the new hull. Null if that does not take it.
        hull_change_cost: Option<f64> => lower_is_better("credits");
        /// Mending the part in dry dock.
        drydock_cost: f64 => lower_is_better("credits");
        /// Selling the part and buying it new.
        replacement_cost: f64 => lower_is_better("credits");
        /// Minerals for mending it on board. Null for armor and for a part that is missing or destroyed.
        field_repair_cost: Option<f64> => lower_is_better("credits");
    }
}

pub struct Outfit(Setting);

impl Setting {
    fn with_damage(&self, mut ship: Ship) -> Ship {
        match self.inputs.part.system() {
            Some(system) => ship[system].damage = self.inputs.damage,
            None => {
                ship.armor_lost = share_of(self.inputs.damage)
                    * self.dealer.yard.defences.armor_points.of(ship.armor_class)
            }
        }
        ship
    }
}

impl Model for Outfit {
    const NAME: &str = "outfit";
    const GAME: &str = GAME;
    const DOC: &str = "What a ship weighs, burns and costs, what a budget adds, and the cheapest way to mend a part.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting {
            design,
            inputs,
            dealer,
            masses,
            manoeuvre,
            preferences,
            fuel_use,
            landing,
            field_repair,
        } = &self.0;
        let mut ship = design.ship();
        let spent =
            preferences.shop(dealer, inputs.strategy, &mut ship, inputs.budget, trace).net();
        tell!(
            trace,
            "ship",
            "The {} weighs {:.0} tons. Its {} are {}% damaged.",
            ship.hull_type,
            masses.of(&ship),
            inputs.part,
            inputs.damage
        );
        let (mut moved, damaged) = (ship, self.0.with_damage(ship));
        moved.hull_type = inputs.new_hull;
        let field_repair_cost =
            inputs.part.system().filter(|&system| damaged[system].exists()).map(|system| {
                let engineer =
                    Engineer::new(&field_repair.repair, system, inputs.engineer_skill.into());
                let mut dice = Dice::new(seed, const { Stream::named("repair") });
                engineer
                    .repair(
                        &mut { damaged[system] },
                        &mut [u32::MAX; _],
                        &field_repair.minerals,
                        &mut dice,
                        trace,
                    )
                    .mineral_cost
            });
        let handling = manoeuvre.handling(masses, &ship);
        Outcome {
            fits: dealer.fits(&ship),
            spent,
            resale_value: dealer.worth(&ship),
            classes: Slot::ALL.iter().map(|&slot| ship.class(slot)).sum(),
            mass: masses.of(&ship),
            capacity: masses.capacity(&ship),
            spare_pods: ship
                .count(Extra::CargoPods)
                .saturating_sub(masses.pods_needed(inputs.cargo)),
            acceleration: manoeuvre.acceleration(masses, &ship),
            pace: handling.pace,
            agility: handling.agility,
            fuel_per_coordinate: masses.fuel_per_coordinate(fuel_use, &ship),
            landing_fuel: masses.landing_fuel(landing, &ship, 1.0),
            hull_change_cost: dealer.fits(&moved).then(|| dealer.refit(&ship, &moved).net()),
            drydock_cost: dealer.yard.slot_bill(&damaged, inputs.part),
            replacement_cost: dealer.replacement(&damaged, inputs.part).net(),
            field_repair_cost,
        }
    }
}
