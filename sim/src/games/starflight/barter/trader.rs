//! What a trade's ending does to the trader and to the item.

use super::{BarterRules, Economy, Ending, Item, Mood, Side};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trader {
    pub economy: Economy,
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

impl Trader {
    pub fn new(economy: Economy, mood: Mood) -> Self {
        Self { economy, mood, failed_trades: 0, has_unlocked_goods: false }
    }

    #[inline]
    pub fn settle(
        &mut self,
        rules: &BarterRules,
        item: Item,
        ending: Ending,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> Aftermath {
        let mut aftermath = Aftermath::default();
        match ending {
            Ending::Deal(price) => {
                tell!(trace, "deal", "A deal, at {price:.3} times the best price.");
                if item.is_desired && item.side == Side::Sell {
                    self.mood = Mood::ALL[self.mood.index().saturating_sub(1)];
                    self.has_unlocked_goods = true;
                    tell!(
                        trace,
                        "mood",
                        "The trader, now {}, brings out its locked goods.",
                        self.mood
                    );
                }
                return aftermath;
            }
            Ending::Unfinished => {
                tell!(trace, "end", "The last round passes without a deal.");
                return aftermath;
            }
            Ending::Withdrawn => tell!(trace, "end", "The trader withdraws the item for good."),
            Ending::Frustrated => {
                aftermath.sulks = !dice.chance(rules.lock_chance);
                if aftermath.sulks {
                    tell!(trace, "end", "The trader breaks off and sulks, but would try again.");
                } else {
                    aftermath.locked_days = rules.lock_days;
                    tell!(
                        trace,
                        "end",
                        "The trader breaks off, and locks the item for {} days.",
                        rules.lock_days
                    );
                }
                if dice.chance(rules.out_of_patience_chance) {
                    aftermath.thrown_out = self.sour("is out of patience", trace);
                }
            }
        }
        self.failed_trades += 1;
        if self.failed_trades.is_multiple_of(rules.failures_per_mood) && !aftermath.thrown_out {
            aftermath.thrown_out = self.sour("has seen too many trades fail", trace);
        }
        aftermath
    }

    /// One step more hostile. Returns whether that throws the player out.
    fn sour(&mut self, why: &str, trace: &mut impl Tracer) -> bool {
        let Some(&worse) = Mood::ALL.get(self.mood.index() + 1) else {
            tell!(trace, "mood", "The trader {why}, and throws the player out.");
            return true;
        };
        self.mood = worse;
        tell!(trace, "mood", "The trader {why}, and turns {worse}.");
        false
    }
}
