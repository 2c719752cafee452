//! The player's side of a trade. No strategy sees the best price, only a guess at it.

use super::{Aftermath, BarterRules, Ending, Haggle, Item, Move, Side, Trader};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    Accept,
    RefuseOnce,
    Haggle,
    /// Repeats this multiple of the guess.
    Lowball(f64),
}

parameters! {
    pub struct Haggler {
        /// The haggler's first bid over the guessed best price. A seller asks the inverse.
        opening_offer: f64 = 0.8 => range(0.01, 10, "times guess").usual(0.3, 1);
        /// How far the haggler moves toward the guess each round.
        offer_step: f64 = 0.05 => range(0, 10, "times guess").usual(0, 0.3);
        /// The guess is off the best price by up to this share, either way.
        guess_error: f64 = 0.1 => range(0, 0.99, "share").usual(0, 0.5);
        /// After the trader has stood this often, the player takes its price.
        patience: u32 = 2 => range(1, 1000, "stands").usual(1, 6);
    }
}

impl Haggler {
    /// The next move, from what a player can see: the trader's price and how often it has stood.
    #[inline]
    fn choose(
        &self,
        strategy: Strategy,
        side: Side,
        guess: f64,
        round: u32,
        (price, stands): (f64, u32),
    ) -> Move {
        let (bid, moved) = match strategy {
            Strategy::RefuseOnce if round == 0 => return Move::Refuse,
            Strategy::Accept | Strategy::RefuseOnce => return Move::Accept,
            Strategy::Haggle => (self.opening_offer, self.offer_step * f64::from(round)),
            Strategy::Lowball(bid) => (bid, 0.0),
        };
        let offer = guess
            * match side {
                Side::Buy => (bid + moved).min(bid.max(1.0)),
                Side::Sell => (1.0 / bid - moved).max(1.0 / bid.max(1.0)),
            };
        let price_is_good = exact::at_most(side.margin(price), side.margin(offer));
        if price_is_good || stands >= self.patience { Move::Accept } else { Move::Offer(offer) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trade {
    pub ending: Ending,
    pub rounds: u32,
    pub frustration: u32,
    pub aftermath: Aftermath,
}

/// One attempt at one item, from the opening price to what it leaves behind.
#[inline]
pub fn barter(
    rules: &BarterRules,
    trader: &mut Trader,
    (haggler, strategy): (&Haggler, Strategy),
    item: Item,
    dice: &mut Dice,
    trace: &mut impl Tracer,
) -> Trade {
    let (mut ending, mut rounds, mut frustration) = (Ending::Deal(1.0), 0, 0);
    if let Some(economy) = trader.economy.bartering() {
        let mut haggle = Haggle::open(rules, economy, trader.mood, item, dice);
        let guess =
            1.0 + dice.uniform(Span { low: -haggler.guess_error, high: haggler.guess_error });
        tell!(
            trace,
            "opening",
            "The player wants to {}, and guesses the best price, 1.000, to be {guess:.3}. The trader opens at {:.3}.",
            item.side,
            haggle.price(),
        );
        ending = loop {
            if rounds == rules.max_rounds {
                break Ending::Unfinished;
            }
            let play =
                haggler.choose(strategy, item.side, guess, rounds, (haggle.price(), haggle.stands));
            rounds += 1;
            if let Some(ending) = haggle.answer(play, dice, trace) {
                break ending;
            }
        };
        frustration = haggle.frustration;
    } else {
        tell!(trace, "opening", "This trader does not barter, and names the best price.");
    }
    Trade {
        ending,
        rounds,
        frustration,
        aftermath: trader.settle(rules, item, ending, dice, trace),
    }
}
