use crate::games::starflight::GAME;
use crate::games::starflight::barter::{
    BarterRules, Economy, Ending, Good, Haggler, Item, Mood, Side, Strategy, Trader, barter,
};
use crate::prelude::*;

choice! {
    pub enum Play {
        Accept = "accept", RefuseOnce = "refuse_once", Haggle = "haggle", Lowball = "lowball",
    }
}

parameters! {
    pub struct Inputs {
        /// How much the trader barters.
        economy: Economy = Economy::ALot => options();
        /// What the player wants to do.
        side: Side = Side::Buy => options();
        /// The trader's mood, from friendly to hostile.
        mood: Mood = Mood::Yellow => options();
        /// The kind of item.
        good: Good = Good::Standard => options();
        /// How the player bargains.
        strategy: Play = Play::Haggle => options();
        /// The bid that a lowballer repeats. A seller asks the inverse.
        lowball_offer: f64 = 0.4 => range(0.01, 10, "times guess").usual(0.2, 0.8);
        /// Whether the trader longs for the item that the player sells.
        desired: bool = false => options();
        /// Whether this is a second try, with a trader who sulks over the first.
        after_sulk: bool = false => options();
        /// Earlier trades with this trader that ended without a deal.
        failed_trades: u32 = 0 => range(0, 1e6, "trades").usual(0, 5);
    }
}

bundle! {
    pub struct Setting { inputs: Inputs, haggler: Haggler, rules: BarterRules }
}

metrics! {
    pub struct Outcome {
        /// The two agree on a price.
        deal: bool => higher_is_better("");
        /// The price over the best price. Null without a deal.
        price_ratio: Option<f64> => neutral("times best price");
        /// How much worse than the best price the player does, buying or selling. Null without a deal.
        price_gap: Option<f64> => lower_is_better("share").headline();
        /// The player's moves: offers, refusals and taking the price.
        rounds: u32 => neutral("rounds");
        /// The trader's frustration when the trade ends.
        frustration: u32 => lower_is_better("points");
        /// A refusal ends the trade for good.
        withdrawn: bool => lower_is_better("");
        /// How long a trade lost to frustration locks the item.
        locked_days: u32 => lower_is_better("days");
        /// The trader breaks off, but allows a second try.
        sulking: bool => neutral("");
        /// Steps that the mood moves toward green.
        mood_change: i32 => higher_is_better("steps");
        /// The player is thrown out of the trade centre.
        thrown_out: bool => lower_is_better("");
        /// The last round passes with the trade still open.
        unfinished: bool => neutral("");
    }
}

pub struct Barter(Setting);

impl Model for Barter {
    const NAME: &str = "barter";
    const GAME: &str = GAME;
    const DOC: &str = "One attempt to buy or sell one item at a trade centre.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(setting: Setting) -> Result<Self, Conflict> {
        Ok(Self(setting))
    }

    #[inline(always)]
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let Setting { inputs, haggler, rules } = &self.0;
        let Inputs { economy, side, mood, good, desired, after_sulk, failed_trades, .. } = *inputs;
        let strategy = match inputs.strategy {
            Play::Accept => Strategy::Accept,
            Play::RefuseOnce => Strategy::RefuseOnce,
            Play::Haggle => Strategy::Haggle,
            Play::Lowball => Strategy::Lowball(inputs.lowball_offer),
        };
        let mut dice = Dice::new(seed, const { Stream::named("barter") });
        let mut trader = Trader { failed_trades, ..Trader::new(economy, mood) };
        let item = Item { side, good, is_desired: desired, after_sulk };
        let trade = barter(rules, &mut trader, (haggler, strategy), item, &mut dice, trace);
        let price = if let Ending::Deal(price) = trade.ending { Some(price) } else { None };
        Outcome {
            deal: price.is_some(),
            price_ratio: price,
            price_gap: price.map(|price| side.margin(price)),
            rounds: trade.rounds,
            frustration: trade.frustration,
            withdrawn: trade.ending == Ending::Withdrawn,
            locked_days: trade.aftermath.locked_days,
            sulking: trade.aftermath.sulks,
            mood_change: mood as i32 - trader.mood as i32,
            thrown_out: trade.aftermath.thrown_out,
            unfinished: trade.ending == Ending::Unfinished,
        }
    }
}
