use crate::games::starflight::GAME;
use crate::games::starflight::barter::{
    BarterRules, Economy, Ending, Good, Haggle, Haggler, Item, Mood, Move, Side, Strategy, Terms,
    Trader,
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
        self.haggle::<1>(seed, trace).settle(self, 0, trace)
    }

    #[inline(always)]
    fn play_many(&self, first_seed: u64, runs: usize, record: impl FnMut(usize, Outcome)) {
        side_by_side(
            (first_seed, runs, SIDE_BY_SIDE),
            #[inline(always)]
            |seed| self.haggle::<SIDE_BY_SIDE>(seed, &mut Silent),
            #[inline(always)]
            |trades, place| trades.settle(self, place, &mut Silent),
            record,
        );
    }
}

const SIDE_BY_SIDE: usize = 64;

/// The trades of `N` consecutive seeds, field by field, so that vector units can take several at once.
struct Trades<const N: usize> {
    dice: DiceRow<N>,
    for_ending: [Roll; N],
    guess: [f64; N],
    margin: [f64; N],
    player_gap: [f64; N],
    streak: [u32; N],
    frustration: [u32; N],
    stands: [u32; N],
    rounds: [u32; N],
    ending: [Ending; N],
}

impl Barter {
    /// The steps of `barter`, for `N` seeds in step.
    #[inline(always)]
    fn haggle<const N: usize>(&self, first_seed: u64, trace: &mut impl Tracer) -> Trades<N> {
        let mut trades = Trades::new(DiceRow::new(first_seed, const { Stream::named("barter") }));
        let Some(terms) = self.trader.terms(&self.rules, self.item, trace) else { return trades };
        for place in 0..N {
            let rolls = [trades.dice.roll(place), trades.dice.roll(place)];
            let (haggle, guess) = self.haggler.sit_down(&terms, rolls, trace);
            trades.put(place, haggle);
            trades.guess[place] = guess;
        }
        for round in 0..self.rules.max_rounds {
            // Each kind of move gets a loop of its own, which does not pay for the others.
            let any_is_open = match self.haggler.plan(self.strategy, self.item.side, round) {
                Move::Accept => trades.play_round(&self.haggler, &terms, Move::Accept, trace),
                Move::Refuse => trades.play_round(&self.haggler, &terms, Move::Refuse, trace),
                offer @ Move::Offer(_) => trades.play_round(&self.haggler, &terms, offer, trace),
            };
            if !any_is_open {
                break;
            }
        }
        trades
    }
}

impl<const N: usize> Trades<N> {
    #[inline(always)]
    fn new(mut dice: DiceRow<N>) -> Self {
        let mut for_ending = [Roll::default(); N];
        for (place, roll) in for_ending.iter_mut().enumerate() {
            *roll = dice.roll(place);
        }
        let Haggle { margin, player_gap, streak, frustration, stands, rounds, ending } =
            Haggle::AT_BEST_PRICE;
        Self {
            dice,
            for_ending,
            guess: [1.0; N],
            margin: [margin; N],
            player_gap: [player_gap; N],
            streak: [streak; N],
            frustration: [frustration; N],
            stands: [stands; N],
            rounds: [rounds; N],
            ending: [ending; N],
        }
    }

    #[inline(always)]
    fn get(&self, place: usize) -> Haggle {
        Haggle {
            margin: self.margin[place],
            player_gap: self.player_gap[place],
            streak: self.streak[place],
            frustration: self.frustration[place],
            stands: self.stands[place],
            rounds: self.rounds[place],
            ending: self.ending[place],
        }
    }

    #[inline(always)]
    fn put(&mut self, place: usize, haggle: Haggle) {
        self.margin[place] = haggle.margin;
        self.player_gap[place] = haggle.player_gap;
        self.streak[place] = haggle.streak;
        self.frustration[place] = haggle.frustration;
        self.stands[place] = haggle.stands;
        self.rounds[place] = haggle.rounds;
        self.ending[place] = haggle.ending;
    }

    /// Returns whether any trade is still open.
    #[inline(always)]
    fn play_round(
        &mut self,
        haggler: &Haggler,
        terms: &Terms,
        plan: Move,
        trace: &mut impl Tracer,
    ) -> bool {
        let mut open = 0;
        for place in 0..N {
            let mut haggle = self.get(place);
            if haggle.ending == Ending::Unfinished {
                let play = haggler.choose(plan, self.guess[place], terms, &haggle);
                haggle.answer(terms, play, || self.dice.roll(place), trace);
            }
            self.put(place, haggle);
            open += u32::from(haggle.ending == Ending::Unfinished);
        }
        open > 0
    }

    #[inline(always)]
    fn settle(&self, model: &Barter, place: usize, trace: &mut impl Tracer) -> Outcome {
        let Haggle { margin, rounds, frustration, ending, .. } = self.get(place);
        let (mut trader, price) = (model.trader, model.item.side.price(margin));
        let aftermath =
            trader.settle(&model.rules, model.item, (ending, price), self.for_ending[place], trace);
        let deal = ending == Ending::Deal;
        Outcome {
            deal,
            price_ratio: deal.then_some(price),
            price_gap: deal.then_some(model.item.side.margin(price)),
            rounds,
            frustration,
            withdrawn: ending == Ending::Withdrawn,
            locked_days: aftermath.locked_days,
            sulking: aftermath.sulks,
            mood_change: model.trader.mood as i32 - trader.mood as i32,
            thrown_out: aftermath.thrown_out,
            unfinished: ending == Ending::Unfinished,
        }
    }
}
