//! The star map, and the fuel and time that crossing it takes.

use super::STARFLIGHT_1;
use super::ship::{Class, TOP_CLASS};
use crate::prelude::*;

parameters! {
    pub struct FuelPrice in "fuel" {
        /// Price of fuel at starport.
        price: f64 = 1000.0 => range(0, 1e9, "credits per m³").source(STARFLIGHT_1);
    }

    pub struct FuelUse in "fuel" {
        /// Fuel that engines burn in hyperspace.
        per_coordinate: Per<Class, f64> = &[0.48, 0.40, 0.32, 0.24, 0.16]
            => range(0, 1000, "m³").source(STARFLIGHT_1);
    }

    pub struct Speed in "hyperspace" {
        /// Speed of class 1 engines.
        speed: f64 = 12.0 => range(0.01, 1e6, "coordinates per day")
            .source(assumed("three weeks across the map"));
        /// Speed of class 5 engines over that; the classes between are evenly spaced.
        top_class_factor: f64 = 1.25 => range(0.01, 1000, "times").source(design());
    }

    pub struct StarMap in "map" {
        /// Width of the star map.
        width: f64 = 250.0 => range(1, 1e6, "coordinates").source(STARFLIGHT_1);
        /// Height of the star map.
        height: f64 = 220.0 => range(1, 1e6, "coordinates").source(STARFLIGHT_1);
        /// Starport's distance from the left edge.
        starport_x: f64 = 125.0 => range(0, 1e6, "coordinates").source(STARFLIGHT_1);
        /// Starport's distance from the bottom edge.
        starport_y: f64 = 100.0 => range(0, 1e6, "coordinates").source(STARFLIGHT_1);
    }
}

impl Speed {
    #[inline]
    pub fn days(&self, distance: f64, engine_class: u32) -> f64 {
        let factors = Span { low: 1.0, high: self.top_class_factor };
        distance / (self.speed * factors.at(f64::from(engine_class - 1) / f64::from(TOP_CLASS - 1)))
    }
}

/// A point on the star map.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    /// Coordinates from the left edge.
    pub x: f64,
    /// Coordinates from the bottom edge.
    pub y: f64,
}

impl Position {
    /// The straight distance, in coordinates.
    #[inline]
    pub fn distance_to(self, other: Self) -> f64 {
        let (across, up) = (self.x - other.x, self.y - other.y);
        (across * across + up * up).sqrt()
    }
    /// The place `distance` along the straight line to `goal`, and no farther than it.
    #[inline]
    pub fn toward(self, goal: Self, distance: f64) -> Self {
        let share = distance / self.distance_to(goal);
        if share < 1.0 {
            Self { x: self.x + (goal.x - self.x) * share, y: self.y + (goal.y - self.y) * share }
        } else {
            goal
        }
    }

    /// How near the straight way from `from` to `to` comes.
    pub fn distance_to_way(self, from: Self, to: Self) -> f64 {
        let along = (self.x - from.x) * (to.x - from.x) + (self.y - from.y) * (to.y - from.y);
        self.distance_to(if along > 0.0 {
            from.toward(to, along / from.distance_to(to))
        } else {
            from
        })
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "({:.0}, {:.0})", self.x, self.y)
    }
}

impl StarMap {
    pub fn starport(&self) -> Position {
        Position { x: self.starport_x, y: self.starport_y }
    }

    #[inline]
    pub fn anywhere(&self, dice: &mut Dice) -> Position {
        Position { x: self.width * dice.roll().unit(), y: self.height * dice.roll().unit() }
    }
}
