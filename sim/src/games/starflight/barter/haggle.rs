//! The trader's side of one attempt at one item.

use super::{BarterRules, Bartering, GreenReading, Item, Mood};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Accept,
    Refuse,
    Offer(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Deal(f64),
    /// A refusal ended the trade for good.
    Withdrawn,
    Frustrated,
    Unfinished,
}

#[derive(Clone, Debug)]
pub struct Haggle<'a> {
    rules: &'a BarterRules,
    economy: Bartering,
    mood: Mood,
    item: Item,
    /// The trader's price, as its distance from the best price in the trader's favour.
    margin: f64,
    last_player_gap: Option<f64>,
    streak: u32,
    pub frustration: u32,
    /// How often the trader has answered an offer without moving.
    pub stands: u32,
}

impl<'a> Haggle<'a> {
    #[inline]
    pub fn open(
        rules: &'a BarterRules,
        economy: Bartering,
        mood: Mood,
        item: Item,
        dice: &mut Dice,
    ) -> Self {
        let bands = match item.side {
            super::Side::Buy => &rules.opening_buy,
            super::Side::Sell => &rules.opening_sell,
        };
        let price = dice.uniform(bands[economy]);
        let discount = dice.uniform(rules.green_discount);
        let mut margin = item.side.margin(price);
        if mood == Mood::Green {
            margin -= match rules.green_reading {
                GreenReading::Gap => discount * margin,
                GreenReading::Price => discount * price,
            };
        }
        let frustration = if item.after_sulk { rules.sulk_frustration } else { 0 };
        Self {
            rules,
            economy,
            mood,
            item,
            margin,
            last_player_gap: None,
            streak: 0,
            frustration,
            stands: 0,
        }
    }

    #[inline]
    pub fn price(&self) -> f64 {
        self.item.side.price(self.margin)
    }

    /// The trader's answer to a move: how the trade ends, if it does.
    #[inline]
    pub fn answer(
        &mut self,
        play: Move,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> Option<Ending> {
        match play {
            Move::Accept => {
                tell!(trace, "move", "The player takes the price of {:.3}.", self.price());
                Some(Ending::Deal(self.price()))
            }
            Move::Refuse => self.hear_refusal(dice, trace),
            Move::Offer(offer) => self.hear_offer(offer, trace),
        }
    }

    #[inline]
    fn hear_offer(&mut self, offer: f64, trace: &mut impl Tracer) -> Option<Ending> {
        let rules = self.rules;
        let offered_margin = self.item.side.margin(offer);
        if exact::at_most(self.margin, offered_margin) {
            tell!(trace, "move", "The player offers {offer:.3}, and the trader agrees at once.");
            return Some(Ending::Deal(offer));
        }
        let player_gap = offered_margin.abs();
        let last_gap = self.last_player_gap.replace(player_gap);
        let reason_to_stand =
            if exact::less(offer, rules.audible.low) || exact::less(rules.audible.high, offer) {
                Some("will not hear of it")
            } else if exact::at_most(self.margin, 0.0) {
                Some("has no better price")
            } else if exact::less(self.margin, rules.stand_ratio * player_gap) {
                Some("is far closer to the best price")
            } else {
                None
            };
        if let Some(reason) = reason_to_stand {
            tell!(
                trace,
                "move",
                "The player offers {offer:.3}. The trader {reason}, and stands at {:.3}.",
                self.price()
            );
            self.stands += 1;
            return self.frustrate(rules.stand_frustration, trace);
        }
        // A first offer has closed nothing, so it earns the least concession.
        let closed_share =
            last_gap.filter(|&gap| exact::less(0.0, gap)).map_or(0.0, |gap| 1.0 - player_gap / gap);
        let concession =
            (closed_share * self.margin).max(rules.concession.low).min(rules.concession.high);
        self.margin = (self.margin - concession).max(0.0);
        self.streak = 0;
        if exact::at_most(self.margin, offered_margin) {
            tell!(trace, "move", "The player offers {offer:.3}, and the trader comes all the way.");
            return Some(Ending::Deal(offer));
        }
        tell!(
            trace,
            "move",
            "The player offers {offer:.3}. The trader moves to {:.3}.",
            self.price()
        );
        None
    }

    fn hear_refusal(&mut self, dice: &mut Dice, trace: &mut impl Tracer) -> Option<Ending> {
        let withdraws = dice.chance(self.rules.refusal_end_chance[self.item.good]);
        let closed_share = dice.uniform(self.rules.refusal_concession);
        tell!(trace, "move", "The player refuses.");
        let ending = self.frustrate(self.rules.refusal_frustration, trace);
        if withdraws {
            return Some(Ending::Withdrawn);
        }
        if ending.is_none() {
            self.margin -= closed_share * self.margin.max(0.0);
            tell!(trace, "move", "The trader moves to {:.3}.", self.price());
        }
        ending
    }

    #[inline]
    fn frustrate(&mut self, points: u32, trace: &mut impl Tracer) -> Option<Ending> {
        let points = if self.mood == Mood::Red { points * self.rules.red_factor } else { points };
        self.streak += points;
        self.frustration += points;
        tell!(
            trace,
            "frustration",
            "Frustration is {} in a row and {} in all.",
            self.streak,
            self.frustration
        );
        let has_had_enough = self.streak >= self.rules.streak_limit[self.economy]
            || self.frustration >= self.rules.total_limit[self.economy];
        has_had_enough.then_some(Ending::Frustrated)
    }
}
