//! The twelve warships and the three other grades of craft.

use crate::parameter::{Basis, Spec};
use crate::prelude::*;

choice! {
    /// A letter for the class, and the rank that its officer should have.
    pub enum Ship {
        F1 = "f1", F2 = "f2", F3 = "f3", D3 = "d3", D4 = "d4", D5 = "d5",
        B5 = "b5", B6 = "b6", B7 = "b7", C7 = "c7", C8 = "c8", C9 = "c9",
    }
}

choice! {
    pub enum Class { Fighter = "fighter", Destroyer = "destroyer", Battleship = "battleship", Carrier = "carrier" }
}

choice! {
    pub enum Mark { M1 = "mark_1", M2 = "mark_2", M3 = "mark_3" }
}

choice! {
    /// The grades that carry no guns.
    pub enum Support { Information = "information", Transport = "transport", Platform = "platform" }
}

const TUNED: Basis = assumed("tuned until the fights between neighbouring classes are fair");

/// A term of the chance to hit.
fn term(why: &'static str) -> Spec {
    range(-1, 1, "chance").usual(-0.2, 0.3).source(assumed(why))
}

parameters! {
    pub struct Craft in "craft" {
        /// What a warship costs and counts for.
        value: Per<Ship, f64> = &[16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0, 2048.0, 4096.0, 8192.0, 16_384.0, 32_768.0]
            => range(1, 1e7, "value").source(design());
        /// The rank that its officer should have.
        rank: Per<Ship, u32> = &[1, 2, 3, 3, 4, 5, 5, 6, 7, 7, 8, 9]
            => range(0, super::TOP_RANK, "rank").usual(0, super::TOP_RANK).source(assumed("the digit in its name"));
        /// The damage that destroys it.
        hull: Per<Ship, f64> = &[100.0, 200.0, 400.0, 800.0, 1600.0, 3200.0, 6400.0, 12_800.0, 25_600.0, 51_200.0, 102_400.0, 204_800.0]
            => range(1, 1e9, "hull points").source(assumed("doubles with the value"));
        /// The damage of one of its guns at the rated distance.
        damage: Per<Ship, f64> = &[8.0, 8.14, 7.6, 45.95, 44.4, 41.05, 277.0, 264.0, 249.7, 1705.0, 1525.0, 1460.0]
            => range(0, 1e9, "hull points").source(TUNED);
        /// Its shots in a round.
        guns: Per<Mark, u32> = &[2, 4, 8]
            => range(0, 64, "guns").source(assumed("a higher mark has more guns, not heavier ones"));
        /// The share of its shots for which the mounts point the right way.
        bearing: Per<Class, f64> = &[0.7, 0.8, 0.8, 0.8] => share().source(assumed("a fighter must turn to aim"));
        /// Added to its chance to hit, and taken from the enemy's, at the rated speed or below.
        manoeuvre: Per<Class, f64> = &[0.15, 0.1, 0.05, 0.0] => term("small ships are nimble");
        /// Added to the enemy's chance to hit.
        size: Per<Class, f64> = &[-0.05, 0.0, 0.05, 0.1] => term("large ships are easy to hit");
        /// Taken from the enemy's chance to hit, unless detected.
        stealth: Per<Class, f64> = &[0.15, 0.1, 0.05, 0.0] => term("small ships hide well");
        /// Cancels that much of a target's stealth.
        detection: Per<Class, f64> = &[0.05, 0.1, 0.1, 0.15] => term("large ships carry better sensors");
        /// Taken from the chance of shots that come from the side that it covers.
        plane_defence: Per<Class, f64> = &[0.0, 0.05, 0.1, 0.15] => term("grows with the class");
        /// Taken from the damage of each hit.
        sphere_defence: Per<Class, f64> = &[0.0, 0.5, 2.0, 6.0]
            => range(0, 1e9, "hull points").usual(0, 10).source(assumed("blunts a fighter's guns without stopping them"));
        /// Chance that one of its hits gets inside a sphere defence.
        bypass: Per<Class, f64> = &[0.25, 0.05, 0.0, 0.0]
            => chance().usual(0, 0.5).source(assumed("light, fast craft can slip through"));
        /// What a craft of another grade costs and counts for.
        support_value: Per<Support, f64> = &[128.0, 128.0, 256.0]
            => range(1, 1e7, "value").source(assumed("about that of a destroyer"));
        /// The damage that destroys it.
        support_hull: Per<Support, f64> = &[200.0, 400.0, 400.0]
            => range(1, 1e9, "hull points").source(assumed("far frailer than a warship of its value"));
        /// The class that it counts as when it is shot at.
        support_class: Class = Class::Destroyer => options().source(assumed("that of its value"));
    }
}

impl Ship {
    pub fn class(self) -> Class {
        Class::ALL[self.index() / Mark::ALL.len()]
    }

    pub fn mark(self) -> Mark {
        Mark::ALL[self.index() % Mark::ALL.len()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    War(Ship),
    Other(Support),
}

impl std::fmt::Display for Kind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::War(ship) => out.write_str(&ship.to_string().to_uppercase()),
            Self::Other(grade) => write!(out, "{grade} craft"),
        }
    }
}

/// Craft of one kind. The enemy's fire is gathered on the first of them.
#[derive(Clone, Copy, Debug)]
pub struct Squadron {
    pub kind: Kind,
    pub class: Class,
    pub count: u32,
    /// Of each.
    pub value: f64,
    /// What each has left, before the damage to the first.
    pub hull: f64,
    pub damage_to_first: f64,
    /// How far the officers' ranks are above the ships'.
    pub rank_lead: f64,
}

impl Craft {
    pub fn squadron(&self, kind: Kind, count: u32) -> Squadron {
        let (class, value, hull) = match kind {
            Kind::War(ship) => (ship.class(), self.value[ship], self.hull[ship]),
            Kind::Other(grade) => {
                (self.support_class, self.support_value[grade], self.support_hull[grade])
            }
        };
        Squadron { kind, class, count, value, hull, damage_to_first: 0.0, rank_lead: 0.0 }
    }
}

impl Squadron {
    pub fn worth(&self) -> f64 {
        f64::from(self.count) * self.value
    }

    pub fn lose_one(&mut self) {
        (self.count, self.damage_to_first) = (self.count - 1, 0.0);
    }

    /// What a hit has beyond the hull is wasted.
    #[inline]
    pub fn take_hit(&mut self, damage: f64) {
        self.damage_to_first += damage;
        if exact::at_most(self.hull, self.damage_to_first) {
            self.lose_one();
        }
    }

    /// Damage to every one of them.
    pub fn wear(&mut self, damage: f64) {
        self.hull = exact::subtract(self.hull, damage);
        if self.hull <= 0.0 {
            self.count = 0;
        } else if self.count > 0 {
            self.take_hit(0.0);
        }
    }
}
