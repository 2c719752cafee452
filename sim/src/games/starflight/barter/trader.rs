//! What a trade's ending does to the trader and to the item.

use super::{BarterRules, Economy, Ending, Haggle, Item, Mood, Side, Terms};
use crate::prelude::*;

/// The trader of one centre, and what it remembers of the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trader {
    /// How much it barters.
    pub economy: Economy,
    /// Its attitude to the player, which trades can change.
    pub mood: Mood,
    /// Trades with this player that ended without a deal.
    pub failed_trades: u32,
    /// Whether the goods that it holds back are on offer.
    pub has_unlocked_goods: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aftermath {
    /// Days for which the item cannot be traded.
    pub locked_days: u32,
    /// Whether the player may try again at once, against some frustration.
    pub sulks: bool,
    pub thrown_out: bool,
}

/// The result of one attempt at one item.
#[derive(Clone, Copy, Debug)]
pub struct Trade {
    /// The state in which the haggling ended.
    pub haggle: Haggle,
    /// The last price on the table, over the best price.
    pub price: f64,
    /// What the ending means for later attempts.
    pub aftermath: Aftermath,
}

impl Trader {
    /// A trader who has not met the player yet.
    pub fn new(economy: Economy, mood: Mood) -> Self {
        Self { economy, mood, failed_trades: 0, has_unlocked_goods: false }
    }

    /// None for a trader who does not barter.
    #[inline]
    pub fn terms(&self, rules: &BarterRules, item: Item, trace: &mut impl Tracer) -> Option<Terms> {
        let economy = self.economy.bartering();
        if economy.is_none() {
            tell!(trace, "opening", "This trader does not barter, and names the best price.");
        }
        Some(Terms::new(rules, economy?, self.mood, item))
    }

    /// Applies a trade's ending: the item may be locked, and the trader's mood may change.
    #[inline(always)]
    pub fn settle(
        &mut self,
        rules: &BarterRules,
        item: Item,
        &haggle: &Haggle,
        roll: Roll,
        trace: &mut impl Tracer,
    ) -> Trade {
        let (ending, price) = (haggle.ending, item.side.price(haggle.margin));
        let [for_lock, for_patience] = roll.halves();
        let is_frustrated = ending == Ending::Frustrated;
        let has_failed = is_frustrated | (ending == Ending::Withdrawn);
        let locks = is_frustrated & (for_lock < rules.lock_chance);
        let is_out_of_patience = is_frustrated & (for_patience < rules.out_of_patience_chance);
        let is_one_too_many =
            has_failed & (self.failed_trades + 1).is_multiple_of(rules.failures_per_mood);
        let is_delighted = (ending == Ending::Deal) & item.is_desired & (item.side == Side::Sell);
        match ending {
            Ending::Deal => tell!(trace, "deal", "A deal, at {price:.3} times the best price."),
            Ending::Unfinished => tell!(trace, "end", "The last round passes without a deal."),
            Ending::Withdrawn => tell!(trace, "end", "The trader withdraws the item for good."),
            Ending::Frustrated if locks => tell!(
                trace,
                "end",
                "The trader breaks off, and locks the item for {} days.",
                rules.lock_days
            ),
            Ending::Frustrated => {
                tell!(trace, "end", "The trader breaks off and sulks, but would try again.");
            }
        }
        if is_delighted {
            self.mood = self.mood.better();
            self.has_unlocked_goods = true;
            tell!(trace, "mood", "The trader, now {}, brings out its locked goods.", self.mood);
        }
        self.failed_trades += u32::from(has_failed);
        let aftermath = Aftermath {
            locked_days: if locks { rules.lock_days } else { 0 },
            sulks: is_frustrated & !locks,
            thrown_out: (is_out_of_patience && self.worsen_mood("is out of patience", trace))
                || (is_one_too_many && self.worsen_mood("has seen too many trades fail", trace)),
        };
        Trade { haggle, price, aftermath }
    }

    /// One step more hostile. Returns whether that throws the player out.
    #[inline(always)]
    fn worsen_mood(&mut self, why: &str, trace: &mut impl Tracer) -> bool {
        if self.mood == Mood::Red {
            tell!(trace, "mood", "The trader {why}, and throws the player out.");
            return true;
        }
        self.mood = self.mood.worse();
        tell!(trace, "mood", "The trader {why}, and turns {}.", self.mood);
        false
    }
}
