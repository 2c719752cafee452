//! Minerals, and what they cost.

use super::STARFLIGHT_1;
use crate::prelude::*;

choice! {
    pub enum RepairMineral {
        Cobalt = "cobalt", Molybdenum = "molybdenum", Aluminum = "aluminum",
        Titanium = "titanium", Promethium = "promethium",
    }
}

choice! {
    /// From the commonest to the rarest.
    pub enum Mineral {
        Lead = "lead", Iron = "iron", Cobalt = "cobalt", Nickel = "nickel",
        Copper = "copper", Zinc = "zinc", Molybdenum = "molybdenum", Tin = "tin",
        Magnesium = "magnesium", Aluminum = "aluminum", Titanium = "titanium", Chromium = "chromium",
        Antimony = "antimony", Promethium = "promethium", Mercury = "mercury", Tungsten = "tungsten",
        Silver = "silver", Gold = "gold", Platinum = "platinum", Plutonium = "plutonium",
        Rodnium = "rodnium",
    }
}

impl RepairMineral {
    pub const MINERALS: [Mineral; Self::ALL.len()] = [
        Mineral::Cobalt,
        Mineral::Molybdenum,
        Mineral::Aluminum,
        Mineral::Titanium,
        Mineral::Promethium,
    ];
}

/// Cubic metres of each repair mineral.
pub type Stock = [u32; RepairMineral::ALL.len()];

parameters! {
    pub struct MineralPrices in "mineral" {
        /// Trade value of a mineral.
        value: Per<Mineral, f64> = &[
            40.0, 60.0, 80.0, 100.0, 120.0, 140.0, 160.0, 180.0, 200.0, 220.0, 240.0,
            260.0, 280.0, 300.0, 320.0, 340.0, 360.0, 380.0, 400.0, 420.0, 440.0,
        ] => range(0, 1e9, "credits per m³").source(STARFLIGHT_1);
        /// Starport sells fuel and repair minerals at this multiple of their trade value.
        starport_markup: f64 = 2.0 => range(1, 1000, "times").source(design());
    }
}

impl MineralPrices {
    #[inline]
    pub fn at_starport(&self, mineral: RepairMineral) -> f64 {
        self.value[RepairMineral::MINERALS[mineral.index()]] * self.starport_markup
    }
}
