//! What a ship or a vehicle carries.

use super::minerals::Stock;
use crate::prelude::*;

choice! {
    pub enum Cargo {
        Minerals = "minerals", Lifeforms = "lifeforms", Goods = "goods", Curios = "curios", Debris = "debris",
    }
}

choice! {
    /// The artifacts that change a rule.
    pub enum Artifact {
        /// Shields the terrain vehicle.
        FlatDevice = "flat_device",
        /// Shows fluxes, and keeps the navigator from getting lost.
        RingDevice = "ring_device",
        /// Translates the Spemin.
        WhiningOrb = "whining_orb",
        /// Shows an alien's mood.
        PsychicProbe = "psychic_probe",
        /// Scans a whole system at once.
        SystemScanner = "system_scanner",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lot {
    /// In cubic metres.
    pub volume: f64,
    /// What starport pays for all of it.
    pub value: f64,
}

impl Lot {
    pub fn of(volume: f64, value_per_volume: f64) -> Self {
        Self { volume, value: volume * value_per_volume }
    }

    /// As much of it as fits in `room`.
    pub fn up_to(self, room: f64) -> Self {
        if self.volume <= room { self } else { Self::of(room, self.value / self.volume) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hold {
    /// Endurium takes up room like any cargo.
    pub fuel: f64,
    pub stock: Stock,
    lots: [Lot; Cargo::ALL.len()],
}

impl Hold {
    pub fn lot(&self, cargo: Cargo) -> Lot {
        self.lots[cargo.index()]
    }

    #[inline]
    pub fn volume(&self) -> f64 {
        self.fuel
            + self.stock.iter().map(|&amount| f64::from(amount)).sum::<f64>()
            + self.lots.iter().map(|lot| lot.volume).sum::<f64>()
    }

    /// Of all but fuel and repair minerals.
    pub fn value(&self) -> f64 {
        self.lots.iter().map(|lot| lot.value).sum()
    }

    #[inline]
    pub fn room(&self, capacity: f64) -> f64 {
        exact::subtract(capacity, self.volume()).max(0.0)
    }

    /// Loads as much as fits.
    pub fn load(&mut self, cargo: Cargo, lot: Lot, capacity: f64) {
        let lot = lot.up_to(self.room(capacity));
        self.lots[cargo.index()].volume += lot.volume;
        self.lots[cargo.index()].value += lot.value;
    }

    /// Loads as much as fits, and returns that.
    pub fn load_fuel(&mut self, volume: f64, capacity: f64) -> f64 {
        let volume = volume.min(self.room(capacity));
        self.fuel += volume;
        volume
    }

    /// Burns what is asked for, or else all that is left. Returns the fuel burnt.
    pub fn burn(&mut self, volume: f64) -> f64 {
        let burnt = volume.min(self.fuel);
        self.fuel = exact::subtract(self.fuel, burnt);
        burnt
    }

    /// Takes out up to `volume` of one kind.
    pub fn unload(&mut self, cargo: Cargo, volume: f64) -> Lot {
        let held = &mut self.lots[cargo.index()];
        let taken = held.up_to(volume);
        *held =
            Lot { volume: held.volume - taken.volume, value: (held.value - taken.value).max(0.0) };
        taken
    }

    pub fn unload_all(&mut self, cargo: Cargo) -> Lot {
        std::mem::take(&mut self.lots[cargo.index()])
    }
}
