//! The player's ship: its equipment, what that costs, and what state it is in.

use super::{FULL, STARFLIGHT_1, credits};
use crate::parameter::Spec;
use crate::prelude::*;

choice! {
    /// The parts of a ship that can be damaged and repaired.
    pub enum System {
        Hull = "hull", Engines = "engines", Sensors = "sensors", Comms = "comms",
        Shields = "shields", Missiles = "missiles", Lasers = "lasers",
    }
}

choice! {
    pub enum Class {
        One = "class_1", Two = "class_2", Three = "class_3", Four = "class_4", Five = "class_5",
    }
}

choice! {
    pub enum HullType { Scout = "scout", Interceptor = "interceptor", Warship = "warship" }
}

choice! {
    /// Equipment that comes by the piece, not by class.
    pub enum Extra {
        CargoPods = "cargo_pods", Thrusters = "thrusters", TurningJets = "turning_jets", JumpPods = "jump_pods",
    }
}

pub const TOP_CLASS: u32 = Class::ALL.len() as u32;

/// Equipment that every ship has.
pub fn class_from_1() -> Spec {
    range(1, TOP_CLASS, "class").usual(1, TOP_CLASS)
}

/// Equipment that a ship may go without.
pub fn class_from_0() -> Spec {
    range(0, TOP_CLASS, "class").usual(0, TOP_CLASS)
}

impl Per<Class, f64> {
    /// The figure for a class from 1; 0 for class 0, which is no equipment.
    #[inline]
    pub fn of(&self, class: u32) -> f64 {
        class.checked_sub(1).map_or(0.0, |row| self.rows()[row as usize])
    }
}

parameters! {
    pub struct Prices in "price" {
        /// Value of the hull, for dry dock.
        hull: f64 = 10_000.0 => credits().source(assumed("a little above sensors or comms"));
        /// Value of the sensors, for dry dock.
        sensors: f64 = 8000.0 => credits().source(design());
        /// Value of the communication system, for dry dock.
        comms: f64 = 8000.0 => credits().source(design());
        /// Price of engines.
        engines: Per<Class, f64> = &[1000.0, 8000.0, 20_000.0, 40_000.0, 100_000.0]
            => credits().source(STARFLIGHT_1);
        /// Price of shields.
        shields: Per<Class, f64> = &[4000.0, 12_000.0, 32_000.0, 70_000.0, 125_000.0]
            => credits().source(STARFLIGHT_1);
        /// Price of a missile launcher.
        missiles: Per<Class, f64> = &[12_000.0, 28_000.0, 60_000.0, 120_000.0, 200_000.0]
            => credits().source(STARFLIGHT_1);
        /// Price of a laser turret.
        lasers: Per<Class, f64> = &[8000.0, 20_000.0, 54_000.0, 90_000.0, 150_000.0]
            => credits().source(STARFLIGHT_1);
    }

    pub struct ArmorPrices in "price" {
        /// Price of armor.
        armor: Per<Class, f64> = &[1500.0, 3100.0, 6200.0, 12_500.0, 25_000.0]
            => credits().source(STARFLIGHT_1);
    }
}

impl Prices {
    pub fn of(&self, system: System, class: u32) -> f64 {
        match system {
            System::Hull => self.hull,
            System::Sensors => self.sensors,
            System::Comms => self.comms,
            System::Engines => self.engines.of(class),
            System::Shields => self.shields.of(class),
            System::Missiles => self.missiles.of(class),
            System::Lasers => self.lasers.of(class),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Part {
    /// 0 if the ship has no such part.
    pub class: u32,
    /// In percent.
    pub damage: u32,
    /// Whether it failed in use and has not restarted.
    pub has_failed: bool,
}

impl Part {
    pub fn new(class: u32) -> Self {
        Self { class, ..Self::default() }
    }

    pub fn is_destroyed(self) -> bool {
        self.damage >= FULL
    }

    /// Fitted, and not destroyed.
    pub fn exists(self) -> bool {
        self.class > 0 && !self.is_destroyed()
    }

    pub fn works(self) -> bool {
        self.exists() && !self.has_failed
    }
}

/// The class of each piece of equipment; 0 for none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loadout {
    /// The class of the engines, which sets speed and fuel use.
    pub engines: u32,
    /// The class of the shields, which take damage first and recharge.
    pub shields: u32,
    /// The class of the armor, which takes what passes the shields.
    pub armor: u32,
    /// The class of the missile launcher.
    pub missiles: u32,
    /// The class of the laser turret.
    pub lasers: u32,
}

/// The player's ship: what is fitted, and how damaged it is. Index it by [`System`] for a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ship {
    parts: [Part; System::ALL.len()],
    /// The hull, which limits what can be fitted.
    pub hull_type: HullType,
    /// How many pieces of each kind of extra equipment it carries.
    pub extras: [u32; Extra::ALL.len()],
    /// The class of the armor, or 0 for none.
    pub armor_class: u32,
    /// Points shot off the armor, which only starport restores.
    pub armor_lost: f64,
    /// Points drained from the shields, which recharge.
    pub shields_lost: f64,
    /// Whether the shields are raised. Lowered shields stop nothing.
    pub shields_up: bool,
}

impl Ship {
    /// An undamaged scout with this equipment, no extras, and its shields down.
    pub fn new(loadout: Loadout) -> Self {
        let part = |index: usize| {
            Part::new(match System::ALL[index] {
                System::Hull | System::Sensors | System::Comms => 1,
                System::Engines => loadout.engines,
                System::Shields => loadout.shields,
                System::Missiles => loadout.missiles,
                System::Lasers => loadout.lasers,
            })
        };
        Self {
            parts: std::array::from_fn(part),
            hull_type: HullType::Scout,
            extras: [0; _],
            armor_class: loadout.armor,
            armor_lost: 0.0,
            shields_lost: 0.0,
            shields_up: false,
        }
    }

    /// Whether the hull is at 100% damage, which ends the game.
    pub fn is_destroyed(&self) -> bool {
        self[System::Hull].is_destroyed()
    }
}

/// How a ship moves in battle, against a bare interceptor with the same engines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handling {
    /// A factor on the chance to get away.
    pub pace: f64,
    /// A factor on the share of missiles dodged.
    pub agility: f64,
}

impl std::ops::Index<System> for Ship {
    type Output = Part;

    fn index(&self, system: System) -> &Part {
        &self.parts[system.index()]
    }
}

impl std::ops::IndexMut<System> for Ship {
    fn index_mut(&mut self, system: System) -> &mut Part {
        &mut self.parts[system.index()]
    }
}
