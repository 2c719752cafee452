//! Several ships that fight as one: how they pool their statistics and share out damage.

use super::volley::Stats;

use crate::prelude::*;

choice! { pub enum Pooling { Sum = "sum", Mean = "mean" } }
choice! { pub enum Volleys { PerSide = "per_side", PerShip = "per_ship" } }
choice! {
    pub enum Sharing { Even = "even", ByHull = "by_hull", Random = "random", Focused = "focused" }
}

parameters! {
    pub struct SkirmishRules in "skirmish" {
        /// How the ships' statistics become the side's. Hull is always summed.
        pooling: Pooling = Pooling::Sum => options()
            .source(assumed("the plainer reading of pooling"));
        /// Whether a side fires one volley in a round, or one for each ship in its pool.
        volleys: Volleys = Volleys::PerSide => options()
            .source(assumed("a pooled side fights like one ship"));
        /// How damage is shared out: evenly, in proportion to hull, each volley on a random ship, or on one ship after another.
        sharing: Sharing = Sharing::Even => options()
            .source(assumed("the plainest way to divide it"));
        /// Whether a destroyed ship leaves the pool for the rounds that follow.
        losses_weaken: bool = false => options()
            .source(assumed("the account settles the fight first and the ships' fates after"));
        /// The share of its pooled hull that a side loses before it breaks off. At 1 it fights to the end.
        break_off: f64 = 0.5 => range(0.01, 1, "share")
            .source(assumed("a beaten side can still fly home"));
        /// Rounds after which a skirmish counts as unfinished.
        max_rounds: u32 = 200 => range(1, 2000, "rounds").source(assumed("as in a duel"));
    }
}

/// The size of a side's table of damage.
pub const MOST_SHIPS: u32 = 64;

/// Ships of one design. The first, the flagship, counts as `flagship` of them.
#[derive(Clone, Copy, Debug)]
pub struct Fleet {
    pub ships: u32,
    pub flagship: u32,
    pub stats: Stats,
    pub hull: u32,
}

impl Fleet {
    fn size(&self, ship: usize) -> u32 {
        if ship == 0 { self.flagship } else { 1 }
    }

    fn hull_of(&self, ship: usize) -> f64 {
        f64::from(self.hull) * f64::from(self.size(ship))
    }

    pub fn pooled_hull(&self) -> f64 {
        f64::from(self.hull) * f64::from(self.flagship + self.ships - 1)
    }
}

/// A fleet in the course of a fight.
pub struct Side<'a> {
    pub fleet: &'a Fleet,
    damage: f64,
    ship_damage: [f64; MOST_SHIPS as usize],
}

impl<'a> Side<'a> {
    pub fn new(fleet: &'a Fleet) -> Self {
        Self { fleet, damage: 0.0, ship_damage: [0.0; _] }
    }

    fn ships(&self) -> std::ops::Range<usize> {
        0..self.fleet.ships as usize
    }

    fn flies(&self, ship: usize) -> bool {
        exact::less(self.ship_damage[ship], self.fleet.hull_of(ship))
    }

    fn flying(&self) -> impl Iterator<Item = usize> {
        self.ships().filter(|&ship| self.flies(ship))
    }

    pub fn ships_lost(&self) -> u32 {
        self.fleet.ships - self.flying().count() as u32
    }

    pub fn share_lost(&self) -> f64 {
        (self.damage / self.fleet.pooled_hull()).min(1.0)
    }

    pub fn hulls_left(&self) -> impl Iterator<Item = f64> {
        self.ships().map(|ship| (self.fleet.hull_of(ship) - self.ship_damage[ship]).max(0.0))
    }

    pub fn is_beaten(&self, rules: &SkirmishRules) -> bool {
        exact::at_most(rules.break_off * self.fleet.pooled_hull(), self.damage)
            || self.flying().next().is_none()
    }

    /// The statistics with which the side fights, and the number of volleys that it fires.
    pub fn pool(&self, rules: &SkirmishRules) -> (Stats, u32) {
        let (ships, size) = self
            .ships()
            .filter(|&ship| !rules.losses_weaken || self.flies(ship))
            .fold((0, 0), |(ships, size), ship| (ships + 1, size + self.fleet.size(ship)));
        let pooled = |each: u32| match rules.pooling {
            Pooling::Sum => each * size,
            Pooling::Mean => exact::round(f64::from(each * size) / f64::from(ships)),
        };
        let each = self.fleet.stats;
        let stats = Stats {
            firepower: pooled(each.firepower),
            shields: pooled(each.shields),
            engineering: pooled(each.engineering),
            luck: pooled(each.luck),
        };
        (stats, if rules.volleys == Volleys::PerShip { ships } else { 1 })
    }

    /// Shares out one volley. What a ship cannot take passes to the others, so none is wasted.
    pub fn take(&mut self, sharing: Sharing, damage: f64, aim: Roll) {
        self.damage += damage;
        let mut rest = damage;
        match sharing {
            // The flagship, which can take the most, comes last.
            Sharing::Even => {
                for ship in self.ships().rev() {
                    rest -= self.hit(ship, rest / (ship + 1) as f64);
                }
            }
            Sharing::ByHull => {
                for ship in self.ships() {
                    self.hit(ship, damage * self.fleet.hull_of(ship) / self.fleet.pooled_hull());
                }
            }
            Sharing::Random => {
                let index = (aim.unit() * self.flying().count() as f64) as usize;
                let target = self.flying().nth(index).unwrap_or(0);
                for ship in (target..self.ships().end).chain(0..target) {
                    rest -= self.hit(ship, rest);
                }
            }
            Sharing::Focused => {
                for ship in self.ships().rev() {
                    rest -= self.hit(ship, rest);
                }
            }
        }
    }

    /// Returns as much of the damage as the ship could take.
    fn hit(&mut self, ship: usize, damage: f64) -> f64 {
        let taken = damage.min(self.fleet.hull_of(ship) - self.ship_damage[ship]).max(0.0);
        self.ship_damage[ship] += taken;
        taken
    }
}
