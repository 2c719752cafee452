//! Hulls and equipment: what they weigh, what that costs in fuel and speed, and what starport asks.

use super::damage::Defences;
use super::hyperspace::FuelUse;
use super::repair::{DryDock, drydock_cost};
use super::ship::{
    ArmorPrices, Class, Extra, Handling, HullType, Part, Prices, Ship, System, class_from_1,
};
use super::{STARFLIGHT_1, STARFLIGHT_2, credits, share_of};
use crate::prelude::*;

choice! {
    /// Equipment that comes in classes.
    pub enum Slot {
        Engines = "engines", Shields = "shields", Armor = "armor", Missiles = "missiles", Lasers = "lasers",
    }
}

impl Slot {
    /// None for armor, which has points rather than damage.
    pub fn system(self) -> Option<System> {
        match self {
            Self::Engines => Some(System::Engines),
            Self::Shields => Some(System::Shields),
            Self::Armor => None,
            Self::Missiles => Some(System::Missiles),
            Self::Lasers => Some(System::Lasers),
        }
    }
}

impl Ship {
    /// The class of the equipment in a slot, or 0 if it is empty.
    pub fn class(&self, slot: Slot) -> u32 {
        slot.system().map_or(self.armor_class, |system| self[system].class)
    }

    /// How many pieces of an extra the ship carries.
    pub fn count(&self, extra: Extra) -> u32 {
        self.extras[extra.index()]
    }

    /// The ship with a new part in one slot.
    pub fn with_class(mut self, slot: Slot, class: u32) -> Self {
        match slot.system() {
            Some(system) => self[system] = Part::new(class),
            None => (self.armor_class, self.armor_lost) = (class, 0.0),
        }
        self
    }

    /// The same ship with `count` pieces of an extra.
    pub fn with_count(mut self, extra: Extra, count: u32) -> Self {
        self.extras[extra.index()] = count;
        self
    }

    /// The same design, fresh from the yard.
    pub fn as_new(mut self) -> Self {
        System::ALL.iter().for_each(|&system| self[system] = Part::new(self[system].class));
        (self.armor_lost, self.shields_lost) = (0.0, 0.0);
        self
    }
}

parameters! {
    pub struct Masses in "outfit" {
        /// Mass of the bare frame.
        frame_mass: Per<HullType, f64> = &[30.0, 50.0, 150.0] => range(1, 1e6, "tons")
            .source(assumed("in step with the engines")).except(&["interceptor"], design());
        /// Mass of the engines, of any class.
        engine_mass: Per<HullType, f64> = &[10.0, 50.0, 250.0] => range(0, 1e6, "tons").source(design());
        /// Mass of shields, a missile launcher or a laser turret, of any class.
        system_mass: f64 = 5.0 => range(0, 1e6, "tons").source(design());
        /// Mass of armor.
        armor_mass: Per<Class, f64> = &[9.0, 36.0, 81.0, 144.0, 225.0] => range(0, 1e6, "tons").source(STARFLIGHT_1);
        /// Mass of one piece.
        extra_mass: Per<Extra, f64> = &[10.0, 3.0, 3.0, 10.0] => range(0, 1e6, "tons")
            .source(design()).except(&["jump_pods"], assumed("as a cargo pod"));
        /// The mass at which fuel use and handling are as listed: a bare interceptor's.
        reference_mass: f64 = 100.0 => range(1, 1e6, "tons").source(design());
        /// Share more fuel that a ship burns for each such mass above the first.
        mass_fuel: f64 = 0.05 => share().source(assumed("a full warship burns a third more"));
        /// Room in a ship without pods.
        base_hold: f64 = 50.0 => range(0, 1e6, "m³").source(design());
        /// Room in a cargo pod.
        pod_hold: f64 = 50.0 => range(1, 1e6, "m³").source(design());
    }

    pub struct Manoeuvre in "outfit" {
        /// Thrust against an interceptor's.
        thrust: Per<HullType, f64> = &[0.8, 1.0, 3.0] => range(0, 1000, "times")
            .source(assumed("scouts are nimble, warships slow"));
        /// Share of thrust that a thruster adds.
        thruster_boost: f64 = 0.15 => range(0, 100, "share").source(assumed("four make up for eight pods"));
        /// Turning speed against an interceptor's.
        turning: Per<HullType, f64> = &[1.2, 1.0, 0.7] => range(0, 1000, "times")
            .source(assumed("scouts are nimble, warships slow"));
        /// Share of turning speed that a turning jet adds.
        jet_boost: f64 = 0.1 => range(0, 100, "share").source(assumed("four make a warship turn like an interceptor"));
    }

    pub struct Landing in "fuel" {
        /// Fuel for a landing, and again for the launch, for each g.
        per_landing: f64 = 0.25 => range(0, 1000, "m³").source(STARFLIGHT_1);
    }

    pub struct Showroom in "outfit" {
        /// Price of a hull. Changing hulls costs or pays the difference.
        hull_price: Per<HullType, f64> = &[10_000.0, 60_000.0, 200_000.0] => credits()
            .source(assumed("about the price of the best engines that it takes, and more"));
        /// The best equipment that a hull takes.
        top_class: Per<HullType, u32> = &[3, 4, 5] => class_from_1().source(assumed("one class more for each hull"));
        /// The most pieces that a hull takes.
        most: Per<HullType, Per<Extra, u32>> = &[&[8, 2, 2, 1], &[12, 4, 4, 1], &[16, 6, 6, 1]]
            => range(0, 100, "pieces").source(assumed("up to Starflight's 16 pods; a jump pod lasts"));
        /// Price of one piece, new or used.
        extra_price: Per<Extra, f64> = &[500.0, 2000.0, 1500.0, 20_000.0] => credits()
            .source(design()).except(&["jump_pods"], STARFLIGHT_2);
        /// Share of its price that other equipment sells for, if whole.
        resale: f64 = 0.9 => share().source(design());
    }
}

impl Masses {
    pub fn of(&self, ship: &Ship) -> f64 {
        let systems = [Slot::Shields, Slot::Missiles, Slot::Lasers]
            .iter()
            .filter(|&&slot| ship.class(slot) > 0)
            .count();
        let extras: f64 = Extra::ALL
            .iter()
            .map(|&extra| self.extra_mass[extra] * f64::from(ship.count(extra)))
            .sum();
        self.frame_mass[ship.hull_type]
            + self.engine_mass[ship.hull_type]
            + self.system_mass * systems as f64
            + self.armor_mass.of(ship.armor_class)
            + extras
    }

    /// What the ship's mass multiplies its fuel use by.
    pub fn fuel_factor(&self, ship: &Ship) -> f64 {
        1.0 + self.mass_fuel * (self.of(ship) / self.reference_mass - 1.0)
    }

    pub fn fuel_per_coordinate(&self, fuel: &FuelUse, ship: &Ship) -> f64 {
        fuel.per_coordinate.of(ship[System::Engines].class) * self.fuel_factor(ship)
    }

    /// Down and up again.
    pub fn landing_fuel(&self, fuel: &Landing, ship: &Ship, gravity: f64) -> f64 {
        2.0 * fuel.per_landing * gravity * self.fuel_factor(ship)
    }

    pub fn capacity(&self, ship: &Ship) -> f64 {
        self.base_hold + self.pod_hold * f64::from(ship.count(Extra::CargoPods))
    }

    /// The pods that cannot be sold while this much is on board.
    pub fn pods_needed(&self, cargo: f64) -> u32 {
        exact::ceil((cargo - self.base_hold) / self.pod_hold)
    }
}

impl Manoeuvre {
    /// Against a bare interceptor with the same engines.
    pub fn acceleration(&self, masses: &Masses, ship: &Ship) -> f64 {
        let boost = 1.0 + self.thruster_boost * f64::from(ship.count(Extra::Thrusters));
        self.thrust[ship.hull_type] * boost * masses.reference_mass / masses.of(ship)
    }

    pub fn handling(&self, masses: &Masses, ship: &Ship) -> Handling {
        Handling {
            // The time to get out of range goes with the root of the acceleration.
            pace: self.acceleration(masses, ship).sqrt(),
            agility: self.turning[ship.hull_type]
                * (1.0 + self.jet_boost * f64::from(ship.count(Extra::TurningJets))),
        }
    }
}

bundle! {
    pub struct Shipyard { drydock: DryDock, prices: Prices, armor_prices: ArmorPrices, defences: Defences }
}

impl Shipyard {
    pub fn price(&self, slot: Slot, class: u32) -> f64 {
        slot.system()
            .map_or(self.armor_prices.armor.of(class), |system| self.prices.of(system, class))
    }

    pub fn damaged_share(&self, ship: &Ship, slot: Slot) -> f64 {
        match slot.system() {
            Some(system) => share_of(ship[system].damage),
            None if ship.armor_lost > 0.0 => {
                (ship.armor_lost / self.defences.armor_points.of(ship.armor_class)).min(1.0)
            }
            None => 0.0,
        }
    }

    pub fn slot_bill(&self, ship: &Ship, slot: Slot) -> f64 {
        drydock_cost(
            &self.drydock,
            self.price(slot, ship.class(slot)),
            self.damaged_share(ship, slot),
        )
    }

    /// What dry dock asks to mend every part and the armor.
    pub fn repair_bill(&self, ship: &Ship) -> f64 {
        let built_in = [System::Hull, System::Sensors, System::Comms].map(|system| {
            drydock_cost(
                &self.drydock,
                self.prices.of(system, ship[system].class),
                share_of(ship[system].damage),
            )
        });
        built_in.into_iter().chain(Slot::ALL.iter().map(|&slot| self.slot_bill(ship, slot))).sum()
    }
}

bundle! {
    pub struct Dealer { showroom: Showroom, yard: Shipyard }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bill {
    pub paid: f64,
    pub received: f64,
}

impl Bill {
    pub fn net(self) -> f64 {
        self.paid - self.received
    }
}

impl Dealer {
    /// Whether the hull takes all that is fitted.
    pub fn fits(&self, ship: &Ship) -> bool {
        Slot::ALL.iter().all(|&slot| ship.class(slot) <= self.showroom.top_class[ship.hull_type])
            && Extra::ALL
                .iter()
                .all(|&extra| ship.count(extra) <= self.showroom.most[ship.hull_type][extra])
    }

    /// Only the share that is whole has a value.
    pub fn resale(&self, ship: &Ship, slot: Slot) -> f64 {
        self.showroom.resale
            * self.yard.price(slot, ship.class(slot))
            * (1.0 - self.yard.damaged_share(ship, slot))
    }

    /// Selling a part and buying the same new.
    pub fn replacement(&self, ship: &Ship, slot: Slot) -> Bill {
        Bill { paid: self.yard.price(slot, ship.class(slot)), received: self.resale(ship, slot) }
    }

    /// What the hull and all on it would sell for.
    pub fn worth(&self, ship: &Ship) -> f64 {
        let extras = Extra::ALL
            .iter()
            .map(|&extra| self.showroom.extra_price[extra] * f64::from(ship.count(extra)));
        let slots = Slot::ALL.iter().map(|&slot| self.resale(ship, slot));
        self.showroom.hull_price[ship.hull_type] + slots.chain(extras).sum::<f64>()
    }

    /// Turning one ship into another. A change of hull sells all equipment, which is then bought again.
    pub fn refit(&self, old: &Ship, new: &Ship) -> Bill {
        let mut bill = Bill::default();
        let mut settle = |difference: f64| {
            bill.paid += difference.max(0.0);
            bill.received += (-difference).max(0.0);
        };
        settle(self.showroom.hull_price[new.hull_type] - self.showroom.hull_price[old.hull_type]);
        for &extra in Extra::ALL {
            settle(
                self.showroom.extra_price[extra]
                    * (f64::from(new.count(extra)) - f64::from(old.count(extra))),
            );
        }
        for &slot in Slot::ALL {
            if new.hull_type != old.hull_type || new.class(slot) != old.class(slot) {
                settle(self.yard.price(slot, new.class(slot)));
                settle(-self.resale(old, slot));
            }
        }
        bill
    }
}
