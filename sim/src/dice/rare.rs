//! Importance sampling of rare outcomes: the part that happens inside a run.
//!
//! While a [`Sampling`] is in force on a thread, each chance under its limit is decided here
//! instead of by its roll. A *base* run has none of those outcomes. A *forced* run of the same seed
//! has at least one, and a weight: its true probability over the probability that we gave it. Then
//! `base + weight × (forced − base)` is an unbiased estimate of any metric's mean.
//!
//! After its first rare outcome, a forced run follows one of several strategies for further ones.
//! Its weight is taken against their mixture, which is Hesterberg's (1995) defensive sampling.

use std::cell::{Cell, RefCell};
use std::panic::Location;

use serde::{Deserialize, Serialize};

use super::{Dice, Stream};

/// Chances within a factor of two are one class. Every class is forced equally often.
const CLASSES: usize = 64;
/// The classes from here on are under 1 in 512.
const FIRST_SMALL_CLASS: usize = 9;
/// A forced run is given no further outcome that makes it less likely than this.
const LEAST_FURTHER_CHANCE: f64 = 1e-12;

/// Where an outcome is rolled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    /// None for the model's own script.
    pub file: Option<String>,
    /// The line in that file, counted from 1.
    pub line: u32,
}

impl From<&Location<'_>> for Site {
    fn from(location: &Location) -> Self {
        Self { file: Some(location.file().replace('\\', "/")), line: location.line() }
    }
}

/// How many rare outcomes of each class a run can expect.
#[derive(Clone, Debug)]
pub struct Rates {
    /// Empty until a class is rolled, since most runs roll none.
    by_class: Vec<f64>,
    /// A bit for each class that has been rolled.
    rolled: u64,
}

/// The class of a chance under a half, from 1 for those above a quarter.
pub fn class_of(chance: f64) -> usize {
    (1022 - (chance.to_bits() >> 52) as usize).min(CLASSES - 1)
}

impl Rates {
    const NONE: Self = Self { by_class: Vec::new(), rolled: 0 };

    /// From the likeliest to the rarest.
    fn classes(&self) -> impl Iterator<Item = usize> {
        let mut left = self.rolled;
        std::iter::from_fn(move || {
            let class = (left != 0).then_some(left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(class)
        })
    }

    /// A class that has been rolled this much in a run is not rare, and is left to the dice from
    /// there on. Without that, a loop that waits for a rare outcome would never end in a base run.
    fn is_full(&self, class: usize) -> bool {
        self.by_class[class] >= if class < FIRST_SMALL_CLASS { 1.0 } else { 0.1 }
    }

    /// Whether the run rolled for no rare outcome.
    pub fn is_empty(&self) -> bool {
        self.rolled == 0
    }

    /// The number of rare outcomes that the run can expect.
    pub fn total(&self) -> f64 {
        self.classes().map(|class| self.by_class[class]).sum()
    }

    /// For each class that was rolled: its least chance, and how many of its outcomes the run can expect.
    pub fn each(&self) -> impl Iterator<Item = (f64, f64)> {
        self.classes().map(|class| (libm::exp2(-1.0 - class as f64), self.by_class[class]))
    }

    /// Whether the run rolled for a chance of about this size.
    pub fn has(&self, chance: f64) -> bool {
        self.rolled >> class_of(chance) & 1 == 1
    }
}

/// The rarest outcome of a forced run, and the run's weight.
#[derive(Clone, Debug)]
pub struct Forced {
    /// Where the outcome was rolled.
    pub site: Site,
    /// The outcome's chance in that one roll.
    pub chance: f64,
    /// The run's true probability over the probability that it was played with.
    pub weight: f64,
}

/// What a forced run does about rare outcomes after its first.
#[derive(Clone, Copy)]
enum Strategy {
    /// Leaves them their own chances.
    Natural,
    /// Makes any of them likely, which finds a jackpot inside a bonus round.
    Any,
    /// Makes the first one likely again, which finds three sevens on three reels. After a streak of
    /// likely outcomes it raises small chances too, which finds the drop on the eighth floor.
    Repeat,
}

const STRATEGIES: [(Strategy, f64); 3] =
    [(Strategy::Natural, 0.4), (Strategy::Any, 0.3), (Strategy::Repeat, 0.3)];

/// Two outcomes count as the same if they are one option of `weighted`, or chances of one class.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Option(usize),
    Class(usize),
}

#[derive(Clone)]
struct Forcing {
    /// The first outcome comes when the rate of this class passes `mark`.
    class: usize,
    mark: f64,
    weight: f64,
    first: Option<Kind>,
    /// The least chance of an outcome so far, and where that was rolled.
    rarest: Option<(f64, Site)>,
    /// The index in [`STRATEGIES`] of the one that this run follows.
    strategy: usize,
    /// For each strategy: how many times likelier it makes this run than the dice do, and the
    /// outcomes that it has raised in vain since one came.
    likelihoods: [(f64, f64); STRATEGIES.len()],
    further_chance: f64,
}

impl Forcing {
    fn decide_further(&mut self, chance: f64, is_repeat: bool, spare: &mut Dice) -> bool {
        let may_raise = self.further_chance * chance >= LEAST_FURTHER_CHANCE;
        // The raised chance falls with each miss, so that late rolls of a long run get a turn too.
        let raised: [f64; STRATEGIES.len()] = std::array::from_fn(|index| {
            let first_try = match STRATEGIES[index].0 {
                Strategy::Any if may_raise => 0.5,
                Strategy::Repeat if may_raise && is_repeat => 0.8,
                _ => 0.0,
            };
            chance.max(first_try / (1.0 + 2.0 * self.likelihoods[index].1))
        });
        let comes = spare.roll().is_under(raised[self.strategy]);
        for ((likelihood, misses), raised) in self.likelihoods.iter_mut().zip(raised) {
            *likelihood *= if comes { raised / chance } else { (1.0 - raised) / (1.0 - chance) };
            *misses = if comes { 0.0 } else { *misses + f64::from(raised > chance) };
        }
        self.further_chance *= if comes { chance } else { 1.0 };
        comes
    }
}

#[derive(Clone)]
enum Mode {
    Observing,
    Suppressing,
    Forcing(Box<Forcing>),
}

/// What becomes of the rare outcomes of one run.
#[derive(Clone)]
pub struct Sampling {
    mode: Mode,
    /// Dice for the sampler's own decisions, so that it takes no draws from the game's streams.
    spare: Dice,
    /// What the run has rolled for so far.
    pub rates: Rates,
    /// Whether the dice themselves gave a rare outcome.
    pub has_come: bool,
}

thread_local! {
    static LIMIT: Cell<f64> = const { Cell::new(0.0) };
    /// The bits of the limit, and how far above them those of 1 less the limit are.
    static USUAL_BITS: Cell<[u64; 2]> = const { Cell::new([0, u64::MAX]) };
    static SAMPLING: RefCell<Option<Sampling>> = const { RefCell::new(None) };
}

impl Sampling {
    fn new(mode: Mode, seed: u64) -> Self {
        let spare = Dice::new(seed, const { Stream::named("rare outcomes") });
        Self { mode, spare, rates: Rates::NONE, has_come: false }
    }

    /// Changes nothing, and takes note of the rare outcomes.
    pub fn observing() -> Self {
        Self::new(Mode::Observing, 0)
    }

    /// For a base run.
    pub fn suppressing(seed: u64) -> Self {
        Self::new(Mode::Suppressing, seed)
    }

    /// For a forced run, given the `rates` of the seed's base run. None if that rolled for nothing rare.
    pub fn forcing(seed: u64, rates: &Rates) -> Option<Self> {
        let mut dice = Dice::new(seed, const { Stream::named("forced outcome") });
        let classes = rates.rolled.count_ones() as usize;
        let class = rates.classes().nth(dice.index(classes))?;
        let (mark, mut share) = (dice.roll().unit() * rates.by_class[class], dice.roll().unit());
        let strategy = STRATEGIES.iter().position(|(_, part)| {
            share -= part;
            share < 0.0
        });
        let forcing = Forcing {
            class,
            mark,
            weight: rates.by_class[class] * classes as f64,
            first: None,
            rarest: None,
            strategy: strategy.unwrap_or(0),
            likelihoods: [(1.0, 0.0); _],
            further_chance: 1.0,
        };
        Some(Self::new(Mode::Forcing(forcing.into()), seed))
    }

    /// Calls `play` with this in force for the chances under `limit`.
    pub fn during<T>(self, limit: f64, play: impl FnOnce() -> T) -> (Self, T) {
        /// Ends the sampling even if a model panics, since the thread may play other jobs.
        struct InForce;
        impl Drop for InForce {
            fn drop(&mut self) {
                set_limit(0.0);
            }
        }
        SAMPLING.set(Some(self));
        set_limit(limit);
        let _in_force = InForce;
        let outcome = play();
        (SAMPLING.take().expect("samplings are not nested"), outcome)
    }

    /// None unless this was a forced run.
    pub fn forced(self) -> Option<Forced> {
        let Mode::Forcing(forcing) = self.mode else { return None };
        let parts = STRATEGIES.iter().zip(forcing.likelihoods);
        let mixture: f64 = parts.map(|((_, part), (likelihood, _))| part * likelihood).sum();
        let (chance, site) = forcing.rarest?;
        Some(Forced { site, chance, weight: forcing.weight / mixture })
    }

    /// Whether an outcome comes, where its roll says `rolled`.
    fn decide(
        &mut self,
        chance: f64,
        option: Option<usize>,
        rolled: bool,
        site: &impl Fn() -> Site,
    ) -> bool {
        let class = class_of(chance);
        self.rates.by_class.resize(CLASSES, 0.0);
        // A streak of likely outcomes would fill its class long before it is rare.
        let is_in_streak = class < FIRST_SMALL_CLASS
            && matches!(&self.mode, Mode::Forcing(forcing) if forcing.first.is_some());
        if self.rates.is_full(class) && !is_in_streak {
            return rolled;
        }
        self.rates.by_class[class] += chance;
        self.rates.rolled |= 1 << class;
        self.has_come |= rolled;
        let kind = option.map_or(Kind::Class(class), Kind::Option);
        match &mut self.mode {
            Mode::Observing => rolled,
            Mode::Suppressing => false,
            Mode::Forcing(forcing) => {
                let comes = match forcing.first {
                    Some(first) => {
                        let ends_streak =
                            forcing.class < FIRST_SMALL_CLASS && class >= FIRST_SMALL_CLASS;
                        forcing.decide_further(
                            chance,
                            kind == first || ends_streak,
                            &mut self.spare,
                        )
                    }
                    None if class == forcing.class && self.rates.by_class[class] > forcing.mark => {
                        forcing.first = Some(kind);
                        true
                    }
                    None => {
                        forcing.weight *= 1.0 - chance;
                        false
                    }
                };
                if comes && forcing.rarest.as_ref().is_none_or(|&(least, _)| chance <= least) {
                    forcing.rarest = Some((chance, site()));
                }
                comes
            }
        }
    }
}

/// Returns a function that puts this thread's sampling back as it is now, for a second try at the same runs.
pub fn restorer() -> impl FnOnce() {
    let now = SAMPLING.with_borrow(Clone::clone);
    move || SAMPLING.set(now)
}

/// Chances under this are rare on this thread just now. It is 0 unless a [`Sampling`] is in force.
#[inline(always)]
pub fn limit() -> f64 {
    LIMIT.get()
}

/// Whether an outcome with this share of the rolls is rare.
#[inline(always)]
pub fn is_rare(share: f64) -> bool {
    share < limit() && share > 0.0
}

/// Whether a chance is near enough to 0 or 1 that [`chance`] must look at it. This is on the path
/// of every roll, so it is one comparison of whole numbers.
#[inline(always)]
pub fn is_near_an_end(chance: f64) -> bool {
    let [low, width] = USUAL_BITS.get();
    chance.to_bits().wrapping_sub(low) > width
}

fn set_limit(limit: f64) {
    LIMIT.set(limit);
    USUAL_BITS.set([limit.to_bits(), (1.0 - limit).to_bits() - limit.to_bits()]);
}

/// The result of a chance whose roll gave `rolled`, if either of its outcomes may be [rare](is_rare).
#[cold]
pub fn chance(chance: f64, rolled: bool, site: impl Fn() -> Site) -> bool {
    let (share, rare_result) = (chance.min(1.0 - chance), chance < 0.5);
    if !is_rare(share) {
        return rolled;
    }
    SAMPLING.with_borrow_mut(|sampling| match sampling {
        Some(sampling) => sampling.decide(share, None, rolled == rare_result, &site) == rare_result,
        None => rolled,
    })
}

/// The result of a weighted choice with a [rare](is_rare) option, whose roll gave `picked`. Each rare
/// option in turn is a chance of its own, given that those before it did not come.
#[cold]
pub fn option(weights: &mut [f64], mut picked: usize, site: impl Fn() -> Site) -> usize {
    SAMPLING.with_borrow_mut(|sampling| {
        let Some(sampling) = sampling else { return picked };
        let total: f64 = weights.iter().sum();
        let mut left = total;
        for option in 0..weights.len() {
            // Where most options are rare, the later ones are left to the dice.
            if !is_rare(weights[option] / total) || left < total / 2.0 {
                continue;
            }
            if sampling.decide(weights[option] / left, Some(option), picked == option, &site) {
                return option;
            }
            left -= std::mem::take(&mut weights[option]);
            if picked == option {
                let mark = sampling.spare.roll().unit() * weights.iter().sum::<f64>();
                picked = super::option_at(mark, weights.iter().copied()).unwrap_or(picked);
            }
        }
        picked
    })
}
