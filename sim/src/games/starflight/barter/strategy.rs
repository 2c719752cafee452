//! The player's side of a trade. No strategy sees the best price, only a guess at it.

use super::haggle::Haggles;
use super::{BarterRules, Ending, Haggle, Item, Move, Side, Terms, Trade, Trader};
use crate::exact::small::at_most;
use crate::lanes::LaneDice;
use crate::prelude::*;

/// How the player bargains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// Takes the first price.
    Accept,
    /// Refuses the first price and takes the next.
    RefuseOnce,
    /// Opens away from the guessed best price, and moves toward it each round.
    Haggle,
    /// Repeats this multiple of the guess.
    Lowball(f64),
}

parameters! {
    /// The player's habits in a trade. They are inputs, not rules of the game.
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
    /// The trader names a price, and the player guesses at the best one.
    #[inline(always)]
    fn open(
        &self,
        terms: &Terms,
        [for_opening, for_guess]: [Roll; 2],
        trace: &mut impl Tracer,
    ) -> Haggle {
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
        Haggle { guess, ..haggle }
    }

    /// What the player means to do in a round, with an offer as a multiple of the guess.
    #[inline(always)]
    fn plan(&self, strategy: Strategy, side: Side, round: u32) -> Move {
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
    fn choose(&self, plan: Move, terms: &Terms, haggle: &Haggle) -> Move {
        let Move::Offer(bid) = plan else { return plan };
        let price_is_good = at_most(haggle.margin, terms.side.margin(bid * haggle.guess));
        if price_is_good | (haggle.stands >= self.patience) {
            Move::Accept
        } else {
            Move::Offer(bid * haggle.guess)
        }
    }

    /// In each open trade, the player moves and the trader answers. Returns whether any stays open.
    #[inline(always)]
    fn play_round<const N: usize>(
        &self,
        plan: Move,
        terms: &Terms,
        haggles: &mut Haggles<N>,
        dice: &mut impl LaneDice<N>,
        trace: &mut impl Tracer,
    ) -> bool {
        haggles.each(
            #[inline(always)]
            |haggle, lane| {
                if haggle.ending == Ending::Unfinished {
                    let play = self.choose(plan, terms, haggle);
                    haggle.answer(terms, play, || dice.roll_for(lane), trace);
                }
                haggle.ending == Ending::Unfinished
            },
        )
    }
}

/// One attempt at one item, from the opening price to what it leaves behind.
pub fn barter(
    rules: &BarterRules,
    trader: &mut Trader,
    player: (&Haggler, Strategy),
    item: Item,
    dice: &mut Dice,
    trace: &mut impl Tracer,
) -> Trade {
    let for_ending = dice.roll();
    let haggle = negotiate(rules, trader, player, item, dice, trace).lane(0);
    trader.settle(rules, item, &haggle, for_ending, trace)
}

/// The trader opens. Then the player moves and the trader answers, until the trade ends.
/// The dice decide whether this is one trade or many [side by side](crate::lanes).
#[inline(always)]
pub(crate) fn negotiate<const N: usize>(
    rules: &BarterRules,
    trader: &Trader,
    (haggler, strategy): (&Haggler, Strategy),
    item: Item,
    dice: &mut impl LaneDice<N>,
    trace: &mut impl Tracer,
) -> Haggles<N> {
    let mut haggles = Haggles::all(Haggle::AT_BEST_PRICE);
    let Some(terms) = trader.terms(rules, item, trace) else { return haggles };
    haggles.each(
        #[inline(always)]
        |haggle, lane| {
            *haggle = haggler.open(&terms, [dice.roll_for(lane), dice.roll_for(lane)], trace);
            true
        },
    );
    for round in 0..rules.max_rounds {
        // Naming each kind of move gives it a compiled loop of its own, which is faster.
        let any_is_open = match haggler.plan(strategy, item.side, round) {
            Move::Accept => haggler.play_round(Move::Accept, &terms, &mut haggles, dice, trace),
            Move::Refuse => haggler.play_round(Move::Refuse, &terms, &mut haggles, dice, trace),
            offer @ Move::Offer(_) => haggler.play_round(offer, &terms, &mut haggles, dice, trace),
        };
        if !any_is_open {
            break;
        }
    }
    haggles
}
