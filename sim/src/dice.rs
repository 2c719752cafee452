//! Random numbers, arranged for the method of *common random numbers*: two settings that are played
//! on one seed get the same draws, so the difference between them has far less noise than either.
//!
//! Three things keep the runs paired. A [`Stream`] is keyed by seed and name, never by a parameter
//! or a thread. A sampler takes the same number of draws whatever its arguments. And a larger draw
//! gives a larger result, so a small change to a setting is a small change to the run.

mod counter;
pub mod rare;
mod weights;
mod ziggurat;

pub use counter::{CounterRng, TurnMask};
pub use weights::Weights;

/// `if_else(condition, a, b)` is `if condition { a } else { b }`, for a condition that depends on the
/// dice. It compiles without a jump, which the CPU would often guess wrong.
pub(crate) use std::hint::select_unpredictable as if_else;
use std::panic::Location;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::parameter::{Choice, Span};

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
const fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// The key of one independent sequence of draws. Extra draws on one stream never shift another.
#[derive(Clone, Copy, Debug)]
pub struct Stream(u64);

impl Stream {
    /// The stream of one game system. The same name always gives the same stream.
    pub const fn named(system: &str) -> Self {
        let mut stream = Self(0);
        let mut index = 0;
        while index < system.len() {
            stream = stream.of(system.as_bytes()[index] as u64);
            index += 1;
        }
        stream
    }

    /// A stream of its own for one ship, planet or day.
    pub const fn of(self, entity: u64) -> Self {
        Self(scramble(self.0.wrapping_add(entity.wrapping_add(1).wrapping_mul(GOLDEN_RATIO))))
    }

    #[inline(always)]
    fn state(self, seed: u64) -> [u64; 4] {
        let word = |index| scramble(seed.wrapping_mul(GOLDEN_RATIO).wrapping_add(self.of(index).0));
        // With one bit set, the compiler drops the library's test for a state of all zeros.
        [word(0) | 1, word(1), word(2), word(3)]
    }
}

/// A sequence of random draws (xoshiro256++) that depends only on a seed and a [`Stream`].
#[derive(Clone, Debug)]
pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    /// The start of the sequence for one run's `seed` on one `stream`.
    #[inline(always)]
    pub fn new(seed: u64, stream: Stream) -> Self {
        let mut bytes = [0; 32];
        for (chunk, word) in bytes.as_chunks_mut().0.iter_mut().zip(stream.state(seed)) {
            *chunk = word.to_le_bytes();
        }
        Self(Xoshiro256PlusPlus::from_seed(bytes))
    }

    /// The next draw, which the caller can then read as a chance, an index or a share.
    #[inline(always)]
    pub fn roll(&mut self) -> Roll {
        Roll(self.0.next_u64())
    }

    /// Whether an event of this chance happens. It draws even at a chance of 0 or 1, because a
    /// skipped draw would put the later ones out of step with another setting's.
    #[inline(always)]
    #[track_caller]
    pub fn chance(&mut self, chance: f64) -> bool {
        let (roll, caller) = (self.roll(), Location::caller());
        if rare::is_near_an_end(chance) && chance != 0.0 && chance != 1.0 {
            return rare::chance(chance, roll.is_under(chance), move || caller.into());
        }
        roll.is_under(chance)
    }

    /// A continuous uniform value between the ends of `span`.
    #[inline]
    pub fn uniform(&mut self, span: Span<f64>) -> f64 {
        span.at(self.roll().unit())
    }

    /// A uniform whole number, with both ends of `span` included.
    #[inline]
    pub fn whole(&mut self, span: Span<u32>) -> u32 {
        self.roll().whole(span)
    }

    /// A uniform index from 0 up to, but not including, `count`.
    #[inline]
    pub fn index(&mut self, count: usize) -> usize {
        self.roll().below(count as u32) as usize
    }

    /// One of the options, each as likely.
    #[inline]
    pub fn any<C: Choice>(&mut self) -> C {
        C::ALL[self.index(C::ALL.len())]
    }

    /// Picks an option with a chance in proportion to its weight. None if every weight is 0.
    #[inline(always)]
    #[track_caller]
    pub fn weighted<C: Choice>(&mut self, weight: impl Fn(C) -> f64) -> Option<C> {
        let (weights, caller) = (C::ALL.iter().map(|&option| weight(option)), Location::caller());
        let (mut total, mut least) = (0.0, f64::INFINITY);
        for weight in weights.clone() {
            total += weight;
            least = if weight > 0.0 && weight < least { weight } else { least };
        }
        let mut picked = option_at(self.roll().unit() * total, weights.clone())?;
        if rare::is_rare(least / total) {
            picked = rare::option(&mut weights.collect::<Vec<_>>(), picked, || caller.into());
        }
        Some(C::ALL[picked])
    }

    /// An exponential variate with mean 1: the wait for something that happens once in a unit of time.
    #[inline]
    pub fn wait(&mut self) -> f64 {
        -libm::log(self.roll().slice(0, 52))
    }

    /// How many tries miss before one hits, up to [`Geometric::HORIZON`]: the same odds as rolling for
    /// each, in one draw.
    #[inline(always)]
    pub fn misses(&mut self, odds: &Geometric) -> u32 {
        let draw = self.roll().0 >> (64 - Geometric::BITS);
        let mut misses = usize::from(odds.at_least[(draw >> Geometric::CELL_BITS) as usize]);
        // The first step has no branch to mispredict, and a second is rare.
        misses += usize::from(draw < odds.all_miss[misses]);
        while draw < odds.all_miss[misses] {
            misses += 1;
        }
        misses as u32
    }
}

/// The option whose weight holds `mark`, with all the weights laid end to end.
#[inline]
fn option_at(mark: f64, mut weights: impl Iterator<Item = f64>) -> Option<usize> {
    let mut reached = 0.0;
    weights.position(|weight| {
        reached += weight;
        mark < reached
    })
}

/// The dice of `N` consecutive seeds, stored word by word so that vector units can roll them together.
pub struct DiceRow<const N: usize> {
    words: [[u64; N]; 4],
}

impl<const N: usize> DiceRow<N> {
    /// Lane `i` gets the dice of the seed `first_seed + i`.
    #[inline(always)]
    pub fn new(first_seed: u64, stream: Stream) -> Self {
        let mut row = Self { words: [[0; N]; 4] };
        for lane in 0..N {
            let state = stream.state(first_seed + lane as u64);
            (0..4).for_each(|word| row.words[word][lane] = state[word]);
        }
        row
    }

    /// The next roll of every lane.
    #[inline(always)]
    pub fn roll_all(&mut self) -> [Roll; N] {
        let mut rolls = [Roll::default(); N];
        for (lane, roll) in rolls.iter_mut().enumerate() {
            *roll = self.roll(lane);
        }
        rolls
    }

    /// The next roll of one lane: the same that [`Dice`] give for its seed.
    #[inline(always)]
    pub fn roll(&mut self, lane: usize) -> Roll {
        // The step of xoshiro256++ (Blackman and Vigna, 2019). rand_xoshiro keeps a generator's
        // words together, where vector units cannot reach them; a test holds the two equal.
        let [a, b, c, d] = [0, 1, 2, 3].map(|word| self.words[word][lane]);
        self.words[0][lane] = a ^ b ^ d;
        self.words[1][lane] = a ^ b ^ c;
        self.words[2][lane] = a ^ c ^ (b << 17);
        self.words[3][lane] = (b ^ d).rotate_left(45);
        Roll(a.wrapping_add(d).rotate_left(23).wrapping_add(a))
    }
}

/// Something that happens at random, at a rate that may change: a Poisson process.
#[derive(Clone, Debug)]
pub struct Arrivals {
    dice: Dice,
    until_next: f64,
}

impl Arrivals {
    /// A process whose waits and arrivals all follow from `roll`.
    pub fn new(roll: Roll) -> Self {
        let mut dice = roll.follow_up();
        Self { until_next: dice.wait(), dice }
    }

    /// Moves on by a stretch of time or ground that holds `expected` arrivals on average.
    #[inline]
    pub fn expect(&mut self, expected: f64) {
        self.until_next -= expected;
    }

    /// The dice of the next arrival that has come, if one has.
    #[inline]
    pub fn take(&mut self) -> Option<Dice> {
        (self.until_next < 0.0).then(|| {
            self.until_next += self.dice.wait();
            self.dice.roll().follow_up()
        })
    }

    /// As [`Self::take`], but faster, for frequent arrivals that need only one roll each.
    #[inline(always)]
    pub fn take_roll(&mut self) -> Option<Roll> {
        if self.until_next < 0.0 {
            self.until_next += self.dice.roll().wait();
            return Some(self.dice.roll());
        }
        None
    }

    /// Discards the arrivals that have come.
    pub fn pass(&mut self) {
        if self.until_next < 0.0 {
            self.until_next = self.dice.wait();
        }
    }
}

/// One draw of 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Roll(u64);

impl Roll {
    /// A uniform value from 0 up to, but not including, 1.
    #[inline]
    pub fn unit(self) -> f64 {
        (self.0 >> 11) as i64 as f64 / (1_u64 << 53) as f64
    }

    /// Whether an event of this chance happens. Unlike [`Dice::chance`], it takes no part in the
    /// sampling of [`rare`] outcomes.
    #[inline]
    pub fn is_under(self, chance: f64) -> bool {
        self.unit() < chance
    }

    /// A whole number, both ends included.
    #[inline]
    pub fn whole(self, span: Span<u32>) -> u32 {
        span.low + self.below(span.high - span.low + 1)
    }

    /// A uniform index from 0 up to, but not including, `count`.
    #[inline]
    pub fn index(self, count: usize) -> usize {
        self.below(count as u32) as usize
    }

    /// Two rolls for the price of one. Only their leading 32 bits are independent, which is enough
    /// for a chance or a pick.
    #[inline(always)]
    pub fn split(self) -> [Self; 2] {
        [self, Self(self.0.rotate_left(32))]
    }

    #[inline]
    fn below(self, count: u32) -> u32 {
        // The top half of a 128-bit product, in two steps that vector units can take.
        let (high, low, count) = (self.0 >> 32, self.0 & u64::from(u32::MAX), u64::from(count));
        ((high * count + ((low * count) >> 32)) >> 32) as u32
    }

    /// A share strictly between 0 and 1 from `bits` bits, after the first `skip`.
    /// Slices that do not overlap are independent.
    #[inline]
    pub fn slice(self, skip: u32, bits: u32) -> f64 {
        let whole = (self.0 << skip) >> (64 - bits);
        // The bits become the fraction of a number between 1 and 2.
        let shifted = f64::from_bits(1_f64.to_bits() | (whole << (52 - bits)));
        shifted - (1.0 - 0.5 / (1_u64 << bits) as f64)
    }

    /// Two independent shares.
    #[inline]
    pub fn halves(self) -> [f64; 2] {
        [self.slice(0, 32), self.slice(32, 32)]
    }

    /// Fresh dice for whatever this roll set off, so that its details cost the main stream no draws.
    #[inline]
    pub fn follow_up(self) -> Dice {
        Dice::new(self.0, const { Stream::named("follow-up") })
    }
}

/// The geometric distribution of the misses before a hit, prepared for [`Dice::misses`] as the
/// guide table of Chen and Asau (1974).
#[derive(Clone, Debug)]
pub struct Geometric {
    /// The chance that the first 1, 2, ... tries all miss, out of 2^`BITS`; 0 past the horizon.
    all_miss: [u64; Self::HORIZON as usize + 1],
    /// For each cell of draws, the fewest misses that one of them stands for.
    at_least: [u8; 1 << (Self::BITS - Self::CELL_BITS)],
}

impl Geometric {
    /// The most misses that are counted. A longer run of them is reported as this many.
    pub const HORIZON: u32 = 100;
    const BITS: u32 = 53;
    const CELL_BITS: u32 = Self::BITS - 8;

    /// Builds the table for tries that each hit with `chance`.
    pub fn new(chance: f64) -> Self {
        let mut odds = Self { all_miss: [0; _], at_least: [Self::HORIZON as u8; _] };
        let (mut all_miss, mut cells_left) = ((1_u64 << Self::BITS) as f64, odds.at_least.len());
        for misses in 0..Self::HORIZON as usize {
            all_miss *= 1.0 - chance;
            odds.all_miss[misses] = all_miss as u64;
            let cells_below = (odds.all_miss[misses] >> Self::CELL_BITS) as usize;
            odds.at_least[cells_below..cells_left].fill(misses as u8);
            cells_left = cells_below;
        }
        odds
    }
}
