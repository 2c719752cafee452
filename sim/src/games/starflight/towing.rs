//! The distress call: a stranded ship is towed to starport, and billed for it.

use super::hyperspace::{FuelPrice, FuelUse, Speed};
use crate::prelude::*;

parameters! {
    pub struct Tariff in "towing" {
        /// A tow costs this multiple of the fuel that the ship would have burnt.
        cost_factor: f64 = 5.0 => range(0, 1e6, "times")
            .source(assumed("meets the design's target of 100,000 for class 5 over half the map"));
        /// A tow takes this multiple of the ship's own travel time.
        time_factor: f64 = 3.0 => range(0, 1e6, "times").source(design());
    }
}

bundle! {
    pub struct TowingRules { tariff: Tariff, fuel_price: FuelPrice, fuel_use: FuelUse, speed: Speed }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tow {
    pub cost: f64,
    pub days: f64,
}

/// Tows a ship home and charges `credits`, which may go below 0.
#[inline]
pub fn tow(
    rules: &TowingRules,
    distance: f64,
    engine_class: u32,
    credits: &mut f64,
    trace: &mut impl Tracer,
) -> Tow {
    let fuel_bill = rules.fuel_use.per_coordinate.of(engine_class) * rules.fuel_price.price;
    let cost = rules.tariff.cost_factor * distance * fuel_bill;
    let days = rules.tariff.time_factor * rules.speed.days(distance, engine_class);
    *credits = exact::subtract(*credits, cost);
    tell!(
        trace,
        "tow",
        "The crew sleeps for {days:.1} days while the ship is towed {distance:.1} coordinates."
    );
    tell!(
        trace,
        "bill",
        "The bill for class {engine_class} engines is {cost:.0} credits, which leaves {credits:.0}."
    );
    Tow { cost, days }
}
