//! The minerals that repairs use, and what they cost.

use super::STARFLIGHT_1;
use crate::prelude::*;

choice! {
    pub enum RepairMineral {
        Cobalt = "cobalt", Molybdenum = "molybdenum", Aluminum = "aluminum",
        Titanium = "titanium", Promethium = "promethium",
    }
}

/// Cubic metres of each repair mineral.
pub type Stock = [u32; RepairMineral::ALL.len()];

parameters! {
    pub struct MineralPrices in "mineral" {
        /// Trade value of a repair mineral.
        value: Per<RepairMineral, f64> = &[80.0, 160.0, 220.0, 240.0, 300.0]
            => range(0, 1e9, "credits per m³").source(STARFLIGHT_1);
        /// Starport sells a repair mineral at this multiple of its trade value.
        starport_markup: f64 = 2.0 => range(0, 1000, "times").source(design());
    }
}

impl MineralPrices {
    #[inline]
    pub fn at_starport(&self, mineral: RepairMineral) -> f64 {
        self.value[mineral] * self.starport_markup
    }
}
