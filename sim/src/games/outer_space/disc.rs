//! The shape of the galaxy: a disc around the central black hole.

use std::f64::consts::TAU;
use std::fmt;

use crate::prelude::*;

parameters! {
    pub struct Disc in "disc" {
        /// From the central black hole to the rim.
        radius: f64 = 25.0 => range(1, 1000, "parsecs").source(assumed("about three parsecs between 200 systems"));
        /// Share of the radius that the central black hole keeps clear.
        core: f64 = 0.1 => share().source(assumed("the black hole stands apart"));
    }
}

/// In parsecs from the central black hole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The offset along the first axis, on which the first player's home lies.
    pub x: f64,
    /// The offset at a right angle to that.
    pub y: f64,
}

impl Place {
    /// Where the central black hole is.
    pub const CENTRE: Self = Self { x: 0.0, y: 0.0 };

    /// The straight distance, in parsecs.
    pub fn distance_to(self, other: Self) -> f64 {
        let (across, up) = (self.x - other.x, self.y - other.y);
        (across * across + up * up).sqrt()
    }

    /// The closest of some numbered places, with its distance.
    pub fn nearest(self, places: impl Iterator<Item = (usize, Self)>) -> Option<(usize, f64)> {
        let distances = places.map(|(index, place)| (index, self.distance_to(place)));
        distances.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding 0 turns -0 into 0.
        let [x, y] = [self.x, self.y].map(|value| (value * 10.0).round() / 10.0 + 0.0);
        write!(out, "{x:.1}, {y:.1}")
    }
}

impl Disc {
    /// `out` is a share of the radius, and `around` a share of a full turn.
    pub fn place(&self, out: f64, around: f64) -> Place {
        let (sine, cosine) = libm::sincos(TAU * around);
        Place { x: self.radius * out * cosine, y: self.radius * out * sine }
    }

    /// Outside the core, with equal areas as likely.
    pub fn anywhere(&self, dice: &mut Dice) -> Place {
        let out = dice.uniform(Span { low: self.core * self.core, high: 1.0 }).sqrt();
        self.place(out, dice.roll().unit())
    }
}
