//! The player's side of a trade. No strategy sees the best price, only a guess at it.

use super::{Aftermath, BarterRules, Ending, Haggle, Item, Move, Side, Terms, Trader};
use crate::exact::small::at_most;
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
    /// Opens a trade. Returns it with the player's guess at the best price.
    #[inline(always)]
    pub fn sit_down(
        &self,
        terms: &Terms,
        [for_opening, for_guess]: [Roll; 2],
        trace: &mut impl Tracer,
    ) -> (Haggle, f64) {
        let haggle = Haggle::open(terms, for_opening);
        let guess = 1.0
            + Span { low: -self.guess_error, high: self.guess_error }.at(for_guess.slice(0, 52));
        tell!(
            trace,
            "opening",
            "The player wants to {}, and guesses the best price, 1.000, to be {guess:.3}. The trader opens at {:.3}.",
            terms.side,
            haggle.price(terms),
        );
        (haggle, guess)
    }

    /// What the player means to do in a round, with an offer as a multiple of the guess.
    #[inline(always)]
    pub fn plan(&self, strategy: Strategy, side: Side, round: u32) -> Move {
        let (bid, moved) = match strategy {
            Strategy::RefuseOnce if round == 0 => return Move::Refuse,
            Strategy::Accept | Strategy::RefuseOnce => return Move::Accept,
            Strategy::Haggle => (self.opening_offer, self.offer_step * f64::from(round)),
            Strategy::Lowball(bid) => (bid, 0.0),
        };
        Move::Offer(match side {
            Side::Buy => (bid + moved).min(bid.max(1.0)),
            Side::Sell => (1.0 / bid - moved).max(1.0 / bid.max(1.0)),
        })
    }

    /// The move, from what a player can see: the trader's price and how often it has stood.
    #[inline(always)]
    pub fn choose(&self, plan: Move, guess: f64, terms: &Terms, haggle: &Haggle) -> Move {
        let Move::Offer(bid) = plan else { return plan };
        let price_is_good = at_most(haggle.margin, terms.side.margin(bid * guess));
        if price_is_good | (haggle.stands >= self.patience) {
            Move::Accept
        } else {
            Move::Offer(bid * guess)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trade {
    pub ending: Ending,
    /// The last on the table, over the best price.
    pub price: f64,
    pub aftermath: Aftermath,
}

/// One attempt at one item, from the opening price to what it leaves behind.
pub fn barter(
    rules: &BarterRules,
    trader: &mut Trader,
    (haggler, strategy): (&Haggler, Strategy),
    item: Item,
    dice: &mut Dice,
    trace: &mut impl Tracer,
) -> Trade {
    let (for_ending, mut haggle) = (dice.roll(), Haggle::AT_BEST_PRICE);
    if let Some(terms) = trader.terms(rules, item, trace) {
        let guess;
        (haggle, guess) = haggler.sit_down(&terms, [dice.roll(), dice.roll()], trace);
        while haggle.ending == Ending::Unfinished && haggle.rounds < rules.max_rounds {
            let plan = haggler.plan(strategy, item.side, haggle.rounds);
            haggle.answer(
                &terms,
                haggler.choose(plan, guess, &terms, &haggle),
                || dice.roll(),
                trace,
            );
        }
    }
    let (ending, price) = (haggle.ending, item.side.price(haggle.margin));
    Trade {
        ending,
        price,
        aftermath: trader.settle(rules, item, (ending, price), for_ending, trace),
    }
}
