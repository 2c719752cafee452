//! The terrain vehicle on one drive, and its load.

use super::super::FULL;
use super::super::cargo::{Cargo, Hold, Lot};
use super::super::minerals::Stock;
use crate::prelude::*;

pub(super) struct Vehicle {
    /// In percent.
    pub fuel: f64,
    /// Squares from the ship.
    pub distance: f64,
    /// Counted down with each find, since adding up the load every hour is slow.
    room: f64,
    endurium: f64,
    stock: Stock,
    lots: [Lot; Cargo::ALL.len()],
}

impl Vehicle {
    pub fn new(room: f64) -> Self {
        Self {
            fuel: FULL.into(),
            distance: 0.0,
            room,
            endurium: 0.0,
            stock: Stock::default(),
            lots: Default::default(),
        }
    }

    #[inline]
    pub fn room(&self) -> f64 {
        self.room
    }

    #[inline]
    pub fn stock(&self, kind: usize) -> u32 {
        self.stock[kind]
    }

    /// Loads as much as fits.
    #[inline]
    pub fn load(&mut self, cargo: Cargo, lot: Lot) {
        let lot = lot.up_to(self.room);
        self.room = exact::subtract(self.room, lot.volume);
        self.lots[cargo.index()].volume += lot.volume;
        self.lots[cargo.index()].value += lot.value;
    }

    /// Loads as much as fits, and returns that.
    pub fn load_endurium(&mut self, volume: f64) -> f64 {
        let volume = volume.min(self.room);
        self.room = exact::subtract(self.room, volume);
        self.endurium += volume;
        volume
    }

    /// Loads as many whole cubic metres of a repair mineral as fit, and returns them.
    #[inline]
    pub fn load_stock(&mut self, kind: usize, volume: f64) -> f64 {
        let whole = volume.min(self.room) as u32;
        self.room = exact::subtract(self.room, whole.into());
        self.stock[kind] += whole;
        whole.into()
    }

    /// Moves the load into the ship's hold. Returns the endurium.
    pub fn unload(&self, hold: &mut Hold, capacity: f64) -> f64 {
        hold.stock.iter_mut().zip(self.stock).for_each(|(held, found)| *held += found);
        let endurium = hold.load_fuel(self.endurium, capacity);
        for (&cargo, lot) in Cargo::ALL.iter().zip(self.lots) {
            if lot.volume > 0.0 {
                hold.load(cargo, lot, capacity);
            }
        }
        endurium
    }
}
