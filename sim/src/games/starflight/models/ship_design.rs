//! The inputs that describe a ship, for the models that start from one.

use crate::games::starflight::outfit::Slot;
use crate::games::starflight::ship::{Extra, HullType, Loadout, Ship, class_from_0, class_from_1};
use crate::prelude::*;

parameters! {
    pub struct Design {
        /// The ship's hull.
        hull_type: HullType = HullType::Scout => options();
        /// Its engines.
        engine_class: u32 = 2 => class_from_1();
        /// Its shields; 0 for none.
        shield_class: u32 = 1 => class_from_0();
        /// Its armor; 0 for none.
        armor_class: u32 = 1 => class_from_0();
        /// Its lasers; 0 for none.
        laser_class: u32 = 0 => class_from_0();
        /// Its missiles; 0 for none.
        missile_class: u32 = 0 => class_from_0();
        /// Its cargo pods.
        cargo_pods: u32 = 4 => range(0, 100, "pods").usual(0, 8);
        /// Its thrusters.
        thrusters: u32 = 0 => range(0, 100, "thrusters").usual(0, 2);
        /// Its turning jets.
        turning_jets: u32 = 0 => range(0, 100, "jets").usual(0, 2);
        /// Its jump pods.
        jump_pods: u32 = 0 => range(0, 100, "pods").usual(0, 1);
    }
}

impl Design {
    pub fn ship(&self) -> Ship {
        let classes = [
            self.engine_class,
            self.shield_class,
            self.armor_class,
            self.missile_class,
            self.laser_class,
        ];
        let mut ship = Slot::ALL
            .iter()
            .zip(classes)
            .fold(Ship::new(Loadout::default()), |ship, (&slot, class)| {
                ship.with_class(slot, class)
            });
        let extras: [u32; Extra::ALL.len()] =
            [self.cargo_pods, self.thrusters, self.turning_jets, self.jump_pods];
        (ship.hull_type, ship.extras) = (self.hull_type, extras);
        ship
    }
}
