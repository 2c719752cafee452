//! The trader's side of one attempt at one item.

use super::{BarterRules, Bartering, GreenReading, Item, Mood, Side};
use crate::exact::small::{at_most, less};
use crate::lanes::lanes;
use crate::prelude::*;

/// What the player does in one round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// Takes the trader's current price.
    Accept,
    /// Turns the price down without naming another.
    Refuse,
    /// Names a price, as a multiple of the best price.
    Offer(f64),
}

/// How a trade ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Ending {
    /// The trade is still open.
    Unfinished,
    /// The two agreed on a price.
    Deal,
    /// A refusal ended the trade for good.
    Withdrawn,
    /// The trader's frustration reached one of its limits.
    Frustrated,
}

/// The rules as they apply to one trader and one item.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// Whether the player buys or sells.
    pub side: Side,
    opening: Span<f64>,
    discount: Span<f64>,
    green_reading: GreenReading,
    first_frustration: u32,
    audible: Span<f64>,
    stand_ratio: f64,
    concession: Span<f64>,
    stand_frustration: u32,
    refusal_frustration: u32,
    streak_limit: u32,
    total_limit: u32,
    refusal_end_chance: f64,
    refusal_concession: Span<f64>,
}

impl Terms {
    /// Looks up the constants for this economy, mood and item once, so that no round has to.
    pub fn new(rules: &BarterRules, economy: Bartering, mood: Mood, item: Item) -> Self {
        let temper = if mood == Mood::Red { rules.red_factor } else { 1 };
        Self {
            side: item.side,
            opening: match item.side {
                Side::Buy => rules.opening_buy[economy],
                Side::Sell => rules.opening_sell[economy],
            },
            discount: if mood == Mood::Green {
                rules.green_discount
            } else {
                Span { low: 0.0, high: 0.0 }
            },
            green_reading: rules.green_reading,
            first_frustration: if item.after_sulk { rules.sulk_frustration } else { 0 },
            audible: rules.audible,
            stand_ratio: rules.stand_ratio,
            concession: rules.concession,
            stand_frustration: temper * rules.stand_frustration,
            refusal_frustration: temper * rules.refusal_frustration,
            streak_limit: rules.streak_limit[economy],
            total_limit: rules.total_limit[economy],
            refusal_end_chance: rules.refusal_end_chance[item.good],
            refusal_concession: rules.refusal_concession,
        }
    }
}

lanes! {
    /// Where a trade stands.
    pub struct Haggle in Haggles {
        /// The trader's price, as its distance from the best price in the trader's favour.
        margin: f64,
        /// What the player takes the best price to be.
        guess: f64,
        /// How far the player's last offer was from the best price; 0 before the first.
        player_gap: f64,
        /// The trader's frustration since its last concession to an offer.
        streak: u32,
        /// The trader's frustration over the whole trade.
        frustration: u32,
        /// How often the trader has answered an offer without moving.
        stands: u32,
        /// The player's moves so far.
        rounds: u32,
        /// How the trade ended, if it has.
        ending: Ending,
    }
}

impl Haggle {
    /// With a trader who does not barter.
    pub const AT_BEST_PRICE: Self = Self {
        margin: 0.0,
        guess: 1.0,
        player_gap: 0.0,
        streak: 0,
        frustration: 0,
        stands: 0,
        rounds: 0,
        ending: Ending::Deal,
    };

    /// The trader names a first price within its band, and a better one if its mood is green.
    #[inline(always)]
    pub fn open(terms: &Terms, roll: Roll) -> Self {
        let [for_price, for_discount] = roll.halves();
        let price = terms.opening.at(for_price);
        let margin = terms.side.margin(price);
        let discounted = match terms.green_reading {
            GreenReading::Gap => margin,
            GreenReading::Price => price,
        };
        Self {
            margin: margin - terms.discount.at(for_discount) * discounted,
            frustration: terms.first_frustration,
            ending: Ending::Unfinished,
            ..Self::AT_BEST_PRICE
        }
    }

    /// The trader's current price, as a multiple of the best price.
    #[inline(always)]
    pub fn price(&self, terms: &Terms) -> f64 {
        terms.side.price(self.margin)
    }

    /// The trader's answer to a move. Only a refusal rolls the dice.
    #[inline(always)]
    pub fn answer(
        &mut self,
        terms: &Terms,
        play: Move,
        roll: impl FnOnce() -> Roll,
        trace: &mut impl Tracer,
    ) {
        self.rounds += 1;
        match play {
            Move::Accept => {
                tell!(trace, "move", "The player takes the price of {:.3}.", self.price(terms));
                self.ending = Ending::Deal;
            }
            Move::Refuse => self.hear_refusal(terms, roll(), trace),
            Move::Offer(offer) => self.hear_offer(terms, offer, trace),
        }
    }

    #[inline(always)]
    fn hear_offer(&mut self, terms: &Terms, offer: f64, trace: &mut impl Tracer) {
        let offered_margin = terms.side.margin(offer);
        if at_most(self.margin, offered_margin) {
            tell!(trace, "move", "The player offers {offer:.3}, and the trader agrees at once.");
            (self.margin, self.ending) = (offered_margin, Ending::Deal);
            return;
        }
        let last_gap = std::mem::replace(&mut self.player_gap, offered_margin.abs());
        let is_unheard = less(offer, terms.audible.low) | less(terms.audible.high, offer);
        let is_at_best = at_most(self.margin, 0.0);
        let is_far_closer = less(self.margin, terms.stand_ratio * self.player_gap);
        if is_unheard | is_at_best | is_far_closer {
            tell!(
                trace,
                "move",
                "The player offers {offer:.3}. The trader {}, and stands at {:.3}.",
                match (is_unheard, is_at_best) {
                    (true, _) => "will not hear of it",
                    (_, true) => "has no better price",
                    _ => "is far closer to the best price",
                },
                self.price(terms)
            );
            self.stands += 1;
            self.frustrate(terms, terms.stand_frustration, trace);
            return;
        }
        // A first offer has closed nothing, so it earns the least concession.
        let closed_share = if less(0.0, last_gap) { 1.0 - self.player_gap / last_gap } else { 0.0 };
        let conceded = self.margin - terms.concession.clamp(closed_share * self.margin);
        self.margin = if at_most(conceded, 0.0) { 0.0 } else { conceded };
        self.streak = 0;
        if at_most(self.margin, offered_margin) {
            tell!(trace, "move", "The player offers {offer:.3}, and the trader comes all the way.");
            (self.margin, self.ending) = (offered_margin, Ending::Deal);
            return;
        }
        tell!(
            trace,
            "move",
            "The player offers {offer:.3}. The trader moves to {:.3}.",
            self.price(terms)
        );
    }

    #[inline(always)]
    fn hear_refusal(&mut self, terms: &Terms, roll: Roll, trace: &mut impl Tracer) {
        let [for_ending, for_concession] = roll.halves();
        tell!(trace, "move", "The player refuses.");
        self.frustrate(terms, terms.refusal_frustration, trace);
        if for_ending < terms.refusal_end_chance {
            self.ending = Ending::Withdrawn;
        } else if self.ending == Ending::Unfinished {
            self.margin -=
                terms.refusal_concession.at(for_concession) * exact::higher(self.margin, 0.0);
            tell!(trace, "move", "The trader moves to {:.3}.", self.price(terms));
        }
    }

    #[inline(always)]
    fn frustrate(&mut self, terms: &Terms, points: u32, trace: &mut impl Tracer) {
        self.streak += points;
        self.frustration += points;
        tell!(
            trace,
            "frustration",
            "Frustration is {} in a row and {} in all.",
            self.streak,
            self.frustration
        );
        if (self.streak >= terms.streak_limit) | (self.frustration >= terms.total_limit) {
            self.ending = Ending::Frustrated;
        }
    }
}
