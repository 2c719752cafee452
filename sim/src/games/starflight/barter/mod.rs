//! Bartering at a trade centre. Every price is a multiple of the trader's best price.

mod haggle;
mod strategy;
mod trader;

pub use haggle::{Ending, Haggle, Move, Terms};
pub(crate) use strategy::negotiate;
pub use strategy::{Haggler, Strategy, barter};
pub use trader::{Trade, Trader};

use crate::prelude::*;

choice! {
    /// How much a planet's traders barter.
    pub enum Economy { ALot = "a_lot", ALittle = "a_little", None = "none" }
}

choice! {
    /// The economies that barter at all.
    pub enum Bartering { ALot = "a_lot", ALittle = "a_little" }
}

impl Economy {
    /// None for the economy in which every trade is at the best price.
    pub fn bartering(self) -> Option<Bartering> {
        Bartering::ALL.get(self.index()).copied()
    }
}

choice! {
    /// What the player wants to do.
    pub enum Side { Buy = "buy", Sell = "sell" }
}

impl Side {
    /// How far a price lies from the best price in the trader's favour; below 0, in the player's.
    #[inline]
    pub fn margin(self, price: f64) -> f64 {
        match self {
            Self::Buy => price - 1.0,
            Self::Sell => 1.0 - price,
        }
    }

    /// The price at a margin: the inverse of [`Self::margin`].
    #[inline]
    pub fn price(self, margin: f64) -> f64 {
        match self {
            Self::Buy => 1.0 + margin,
            Self::Sell => 1.0 - margin,
        }
    }
}

choice! {
    /// A trader's attitude to the player, from friendly to hostile.
    pub enum Mood { Green = "green", Yellow = "yellow", Red = "red" }
}

impl Mood {
    /// One step toward green, which is the best.
    #[inline]
    pub fn better(self) -> Self {
        if self == Self::Red { Self::Yellow } else { Self::Green }
    }

    /// One step toward red, which is the worst.
    #[inline]
    pub fn worse(self) -> Self {
        if self == Self::Green { Self::Yellow } else { Self::Red }
    }
}

choice! {
    /// Whether an item is ordinary or one that the trader holds back at first.
    pub enum Good { Standard = "standard", Specialty = "specialty" }
}

choice! {
    pub enum GreenReading { Gap = "gap", Price = "price" }
}

parameters! {
    /// How traders open, concede and lose patience.
    pub struct BarterRules in "barter" {
        /// The trader's first price when the player buys.
        opening_buy: Per<Bartering, Span<f64>> = &[(1.5, 2.0), (1.25, 1.5)]
            => range(1, 100, "times best price").source(design());
        /// The trader's first price when the player sells.
        opening_sell: Per<Bartering, Span<f64>> = &[(0.5, 0.75), (0.75, 0.85)]
            => range(0, 1, "times best price").source(design());
        /// How much better a green trader opens.
        green_discount: Span<f64> = (0.25, 0.4) => share().source(design());
        /// What that share is taken of: the gap to the best price, or the price itself.
        green_reading: GreenReading = GreenReading::Gap => options()
            .source(assumed("taken of the price, most a_little trades would open beyond the best price"));
        /// The trader does not hear an offer outside this range.
        audible: Span<f64> = (0.33, 3.0) => range(0, 1000, "times best price").source(design());
        /// The trader stands if its gap is under this multiple of the player's.
        stand_ratio: f64 = 0.5 => range(0, 1000, "times")
            .source(assumed("our figure for the design's 'much closer'"));
        /// The least and the most that the trader concedes in a round.
        concession: Span<f64> = (0.1, 0.2) => range(0, 100, "times best price").source(design());
        /// Frustration when the trader stands.
        stand_frustration: u32 = 1 => range(0, 1000, "points").source(design());
        /// Frustration when the player refuses.
        refusal_frustration: u32 = 2 => range(0, 1000, "points").source(design());
        /// A red trader's frustration rises this many times as fast.
        red_factor: u32 = 2 => range(0, 1000, "times").source(design());
        /// Frustration in a row that ends the trade.
        streak_limit: Per<Bartering, u32> = &[4, 3] => range(1, 10_000, "points").source(design());
        /// Frustration in all that ends the trade.
        total_limit: Per<Bartering, u32> = &[6, 5] => range(1, 10_000, "points").source(design());
        /// Chance that a refusal ends the trade for good.
        refusal_end_chance: Per<Good, f64> = &[0.6, 0.3] => chance().source(design());
        /// Share of its gap that the trader closes after a refusal.
        refusal_concession: Span<f64> = (0.3, 0.7) => share().source(design());
        /// Chance that a trade lost to frustration locks the item. Otherwise the trader sulks.
        lock_chance: f64 = 0.8 => chance().source(design());
        /// How long a locked item cannot be traded.
        lock_days: u32 = 5 => range(0, 100_000, "days").source(design());
        /// Frustration with which a sulking trader starts the next try.
        sulk_frustration: u32 = 2 => range(0, 1000, "points").source(design());
        /// Chance that a trade lost to frustration makes the mood one step worse.
        out_of_patience_chance: f64 = 0.5 => chance().source(assumed("the design leaves the figure open"));
        /// Every so many trades without a deal make the mood one step worse.
        failures_per_mood: u32 = 3 => range(1, 1000, "trades").source(assumed("the design leaves the figure open"));
        /// Rounds after which a trade counts as unfinished.
        max_rounds: u32 = 100 => range(1, 100_000, "rounds").source(assumed("ten times a long haggle"));
    }
}

/// The item on the table.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// Whether the player buys or sells it.
    pub side: Side,
    /// Its kind, which sets the chance that a refusal ends the trade.
    pub good: Good,
    /// Whether the trader longs for it.
    pub is_desired: bool,
    /// Whether the trader is sulking over an earlier try at it.
    pub after_sulk: bool,
}
