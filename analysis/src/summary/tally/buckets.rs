//! Counting any numbers into the buckets of a distribution.

use starbalance_sim::Batch;

use super::DECOYS;
use crate::summary::distribution::{
    Bucket, MOST_DROPPED_BITS as DROPPED_BITS, Sample, dropped_bits, sortable,
};

const PAGE_SLOTS: usize = 1 << (52 - DROPPED_BITS);
const OFFSET_BITS: u32 = 64 - DROPPED_BITS;
const NULL_KEY: u64 = f64::NAN.to_bits() | 1 << 63;
/// The offset of a run that is not the first of its value.
pub const LATEST: u32 = (1 << OFFSET_BITS) - 1;

#[derive(Clone, Copy)]
struct Slot {
    /// The dropped bits of the lowest value above the offset of its first run, so that the smaller
    /// of two is the one to keep.
    lowest: u64,
    /// The dropped bits of the highest value above the number of runs.
    highest: u64,
}

const VACANT: Slot = Slot { lowest: u64::MAX, highest: 0 };

/// Turns a value into a key whose leading bits are its slot. Where the values lie close together,
/// their distances from an origin are stretched, so that they still fill many slots.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Grid {
    origin: u64,
    stretch: u32,
}

impl Grid {
    /// For values in this range, and in any wider one that has the same buckets.
    fn over(range: [f64; 2]) -> Self {
        const ROOM_BELOW: u64 = 1 << 13;
        match dropped_bits(range) {
            _ if range[0] > range[1] => Self { origin: 0, stretch: DROPPED_BITS },
            DROPPED_BITS => Self::default(),
            dropped => Self {
                origin: ((sortable(range[0]) >> dropped) - ROOM_BELOW) << dropped,
                stretch: DROPPED_BITS - dropped,
            },
        }
    }

    /// Whether its buckets are as wide as any, so that it holds every value.
    pub fn is_widest(self) -> bool {
        self.stretch == 0
    }

    #[inline(always)]
    fn key(self, value: f64) -> u64 {
        sortable(value).wrapping_sub(self.origin) << self.stretch
    }

    fn value(self, key: u64) -> f64 {
        let bits = (key >> self.stretch) + self.origin;
        f64::from_bits(bits ^ ((!bits as i64 >> 63) as u64 | 1 << 63))
    }
}

/// The slots of the keys that share their first twelve bits.
struct Page {
    /// The spare slots keep the pages from competing for the same cache lines.
    slots: [Slot; PAGE_SLOTS + 4],
    /// A bit for each slot in use, set only while draining.
    used: [u64; PAGE_SLOTS / 64],
}

/// A slot for each bucket of a distribution.
pub struct Buckets {
    pages: Box<[Option<Box<Page>>; 1 << 12]>,
    /// The top bits of each bucket in use.
    used: Vec<u32>,
    pub grid: Grid,
    /// For 0, which a stretched grid does not reach.
    zero: Slot,
}

#[cold]
fn new_page() -> Box<Page> {
    Box::new(Page { slots: [VACANT; _], used: [0; _] })
}

#[inline(always)]
fn slot(pages: &mut [Option<Box<Page>>; 1 << 12], bits: u64) -> &mut Slot {
    let page = pages[(bits >> 52) as usize].get_or_insert_with(new_page);
    &mut page.slots[(bits >> DROPPED_BITS) as usize % PAGE_SLOTS]
}

impl Slot {
    /// Tells whether these are its first runs.
    #[inline(always)]
    fn add(&mut self, bits: u64, runs: u32, offset: u32) -> bool {
        self.lowest = self.lowest.min(bits << OFFSET_BITS | u64::from(offset));
        let before = self.runs();
        self.highest = self.highest.max(bits << OFFSET_BITS | u64::from(before)) + u64::from(runs);
        before == 0
    }

    #[inline(always)]
    fn runs(self) -> u32 {
        self.highest as u32 & LATEST
    }
}

impl Buckets {
    pub fn new() -> Self {
        Self {
            pages: Box::new([const { None }; _]),
            used: Vec::new(),
            grid: Grid::default(),
            zero: VACANT,
        }
    }

    /// Gets ready for 0, and for values in a range that holds all the earlier ones.
    pub fn cover(&mut self, range: [f64; 2]) {
        let grid = Grid::over(range);
        if self.used.is_empty() && (self.zero.runs() == 0 || !grid.is_widest()) {
            self.grid = grid;
        } else if grid.stretch != self.grid.stretch {
            let counted = self.drain(0);
            self.grid = grid;
            for Bucket { lowest, highest, runs } in counted {
                self.add_runs(lowest.value, runs as u32, lowest.seed as u32);
                self.add_runs(highest, 0, LATEST);
            }
        }
    }

    pub fn has_one_as_low(&mut self, value: f64) -> bool {
        if value == 0.0 && !self.grid.is_widest() {
            return self.zero.runs() > 0;
        }
        let key = self.grid.key(value);
        let slot = slot(&mut self.pages, key);
        slot.runs() > 0 && slot.lowest >> OFFSET_BITS <= key << OFFSET_BITS >> OFFSET_BITS
    }

    pub fn add_runs(&mut self, value: f64, runs: u32, offset: u32) {
        if value == 0.0 && !self.grid.is_widest() {
            self.zero.add(0, runs, offset);
            return;
        }
        let bits = self.grid.key(value);
        if slot(&mut self.pages, bits).add(bits, runs, offset) {
            self.used.push((bits >> DROPPED_BITS) as u32);
        }
    }

    #[inline(never)]
    pub fn add(&mut self, keys: &[u64], first_offset: u32) {
        let (mut firsts, mut count, pages) = ([0; Batch::CAPACITY], 0, &mut *self.pages);
        for (&bits, offset) in keys.iter().zip(first_offset..) {
            firsts[count % Batch::CAPACITY] = (bits >> DROPPED_BITS) as u32;
            count += usize::from(slot(pages, bits).add(bits, 1, offset));
        }
        self.used.extend_from_slice(&firsts[..count]);
    }

    /// Empties the counters into buckets, from low to high. Marking bits and reading them off is several
    /// times as fast as sorting.
    pub fn drain(&mut self, first_seed: u64) -> Vec<Bucket> {
        let mut buckets = Vec::with_capacity(self.used.len());
        let mut used_pages = [0_u64; 64];
        for top in self.used.drain(..) {
            let (page, slot) = (top as usize / PAGE_SLOTS, top as usize % PAGE_SLOTS);
            used_pages[page / 64] |= 1 << (page % 64);
            self.pages[page].get_or_insert_with(new_page).used[slot / 64] |= 1 << (slot % 64);
        }
        for_each_bit(used_pages, |number| {
            let page = self.pages[number].get_or_insert_with(new_page);
            for_each_bit(std::mem::take(&mut page.used), |index| {
                let slot = std::mem::replace(&mut page.slots[index], VACANT);
                let top = ((number * PAGE_SLOTS + index) as u64) << DROPPED_BITS;
                if top < NULL_KEY {
                    let [value, highest] = [slot.lowest, slot.highest]
                        .map(|end| self.grid.value(top | end >> OFFSET_BITS));
                    let seed = first_seed + (slot.lowest & u64::from(LATEST));
                    buckets.push(Bucket {
                        lowest: Sample { seed, value },
                        highest,
                        runs: slot.runs().into(),
                    });
                }
            });
        });
        let zero = std::mem::replace(&mut self.zero, VACANT);
        if zero.runs() > 0 {
            let lowest = Sample { seed: first_seed + zero.lowest, value: 0.0 };
            let index = buckets.partition_point(|bucket| bucket.highest < 0.0);
            buckets.insert(index, Bucket { lowest, highest: 0.0, runs: zero.runs().into() });
        }
        buckets
    }
}

#[inline(always)]
fn for_each_bit<const N: usize>(words: [u64; N], mut take: impl FnMut(usize)) {
    for (index, mut word) in words.into_iter().enumerate() {
        while word != 0 {
            take(64 * index + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
pub fn make_keys(values: &[f64], [min, max]: [f64; 2], grid: Grid, keys: &mut [u64]) {
    for (index, (key, &value)) in keys.iter_mut().zip(values).enumerate() {
        let decoy = NULL_KEY + ((index as u64 % u64::from(DECOYS)) << DROPPED_BITS);
        *key = if (min < value) & (value < max) { grid.key(value) } else { decoy };
    }
}

/// The lowest and the highest value other than 0. The first is above the second if there are none.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
pub fn range_without_zero(values: &[f64]) -> [f64; 2] {
    // Vector units find the least of whole numbers, but the compiler will not have them do so for floats.
    let (mut low, mut high) = (sortable(f64::INFINITY), sortable(f64::NEG_INFINITY));
    for &value in values {
        let counts = value.abs() > 0.0;
        low = low.min(if counts { sortable(value) } else { u64::MAX });
        high = high.max(if counts { sortable(value) } else { 0 });
    }
    [low, high].map(|key| Grid::default().value(key))
}
