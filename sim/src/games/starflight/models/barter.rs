use crate::games::starflight::GAME;
use crate::games::starflight::barter::{
    BarterRules, Economy, Ending, Good, Haggle, Haggler, Item, Mood, Side, Strategy, Trade, Trader,
    barter, negotiate,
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

pub struct Barter {
    rules: BarterRules,
    haggler: Haggler,
    strategy: Strategy,
    trader: Trader,
    item: Item,
}

impl Model for Barter {
    const NAME: &str = "barter";
    const GAME: &str = GAME;
    const DOC: &str = "One attempt to buy or sell one item at a trade centre.";

    type Setting = Setting;
    type Outcome = Outcome;

    fn prepare(Setting { inputs, haggler, rules }: Setting) -> Result<Self, Conflict> {
        let Inputs { economy, side, mood, good, desired, after_sulk, failed_trades, .. } = inputs;
        let strategy = match inputs.strategy {
            Play::Accept => Strategy::Accept,
            Play::RefuseOnce => Strategy::RefuseOnce,
            Play::Haggle => Strategy::Haggle,
            Play::Lowball => Strategy::Lowball(inputs.lowball_offer),
        };
        let trader = Trader { failed_trades, ..Trader::new(economy, mood) };
        let item = Item { side, good, is_desired: desired, after_sulk };
        Ok(Self { rules, haggler, strategy, trader, item })
    }

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Outcome {
        let (mut trader, player) = (self.trader, (&self.haggler, self.strategy));
        let mut dice = Dice::new(seed, STREAM);
        let trade = barter(&self.rules, &mut trader, player, self.item, &mut dice, trace);
        self.outcome(trade, trader)
    }

    #[inline(always)]
    fn play_many(&self, first_seed: u64, runs: usize, record: impl FnMut(usize, Outcome)) {
        let Self { rules, item, .. } = self;
        side_by_side(
            (first_seed, runs, LANES),
            #[inline(always)]
            |seed| {
                let mut dice = DiceRow::<LANES>::new(seed, STREAM);
                let (for_ending, player) = (dice.roll_all(), (&self.haggler, self.strategy));
                (negotiate(rules, &self.trader, player, *item, &mut dice, &mut Silent), for_ending)
            },
            #[inline(always)]
            |(haggles, for_ending), lane| {
                let (mut trader, haggle) = (self.trader, haggles.lane(lane));
                let trade = trader.settle(rules, *item, &haggle, for_ending[lane], &mut Silent);
                self.outcome(trade, trader)
            },
            record,
        );
    }
}

const STREAM: Stream = Stream::named("barter");
const LANES: usize = 64;

impl Barter {
    #[inline(always)]
    fn outcome(&self, Trade { haggle, price, aftermath }: Trade, trader: Trader) -> Outcome {
        let Haggle { rounds, frustration, ending, .. } = haggle;
        let deal = ending == Ending::Deal;
        Outcome {
            deal,
            price_ratio: deal.then_some(price),
            price_gap: deal.then_some(self.item.side.margin(price)),
            rounds,
            frustration,
            withdrawn: ending == Ending::Withdrawn,
            locked_days: aftermath.locked_days,
            sulking: aftermath.sulks,
            mood_change: self.trader.mood as i32 - trader.mood as i32,
            thrown_out: aftermath.thrown_out,
            unfinished: ending == Ending::Unfinished,
        }
    }
}
