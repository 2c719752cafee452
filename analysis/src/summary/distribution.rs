//! The spread of a metric in bounded memory. Values that share their sign, exponent and first ten
//! bits share a bucket, so a bucket is under 0.1% wide, and holds one whole number up to 2,048.

use std::cmp::Ordering;

use super::moments::Moments;

const DROPPED_BITS: u32 = 42;
const PAGE_SLOTS: usize = 1 << (52 - DROPPED_BITS);

/// A value, and the first seed that gave it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Sample {
    pub seed: u64,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bucket {
    /// Stands for all its runs, so a quantile is always a value that some run had.
    pub lowest: Sample,
    pub runs: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// From low to high.
    buckets: Vec<Bucket>,
    highest: Option<Sample>,
}

impl Distribution {
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    pub fn runs(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.runs).sum()
    }

    pub fn lowest(&self) -> Option<Sample> {
        self.buckets.first().map(|bucket| bucket.lowest)
    }

    pub fn highest(&self) -> Option<Sample> {
        self.highest
    }

    /// The runs at some ranks, from 1; none for a rank that no run has.
    pub fn at_ranks<const N: usize>(&self, ranks: [u64; N]) -> [Option<Sample>; N] {
        let mut order: [usize; N] = std::array::from_fn(|index| index);
        order.sort_unstable_by_key(|&index| ranks[index]);
        let (mut found, mut buckets, mut passed, mut current) =
            ([None; N], self.buckets.iter(), 0, None);
        for index in order {
            while passed < ranks[index] {
                let Some(bucket) = buckets.next() else { return found };
                passed += bucket.runs;
                current = Some(bucket.lowest);
            }
            found[index] = current;
        }
        found
    }

    /// Adds the runs of later seeds.
    pub fn append(&mut self, later: Self) {
        if self.buckets.is_empty() {
            *self = later;
            return;
        }
        let (ours, theirs) = (&self.buckets, &later.buckets);
        let mut merged = Vec::with_capacity(ours.len().max(theirs.len()) + 16);
        let (mut i, mut j) = (0, 0);
        while let (Some(&a), Some(&b)) = (ours.get(i), theirs.get(j)) {
            let order = rank_of(a.lowest.value).cmp(&rank_of(b.lowest.value));
            let lower = if b.lowest.value < a.lowest.value { b } else { a };
            merged.push(if order == Ordering::Equal {
                Bucket { runs: a.runs + b.runs, ..lower }
            } else {
                lower
            });
            i += usize::from(order != Ordering::Greater);
            j += usize::from(order != Ordering::Less);
        }
        merged.extend(ours[i..].iter().chain(&theirs[j..]));
        self.buckets = merged;
        if later.highest.map(|sample| sample.value) > self.highest.map(|sample| sample.value) {
            self.highest = later.highest;
        }
    }
}

/// The place of a value's bucket among all buckets.
fn rank_of(value: f64) -> i32 {
    let size = (value.abs().to_bits() >> DROPPED_BITS) as i32;
    if value < 0.0 { -1 - size } else { size }
}

#[derive(Clone, Copy)]
struct Slot {
    lowest: f64,
    runs: u32,
    /// The seed of `lowest`, counted from the tally's first.
    offset: u32,
}

const VACANT: Slot = Slot { lowest: f64::INFINITY, runs: 0, offset: 0 };

/// Counts values into buckets by direct lookup. Its tables are large, so a thread keeps and reuses it.
pub struct Tally {
    /// For each sign and exponent, where its page of slots starts. Page 0 stays vacant: a value
    /// that lands there looks like a new low, so the hot loop needs only that one test.
    pages: Box<[u32; 1 << 12]>,
    slots: Vec<Slot>,
    /// The rank and place of each slot in use.
    used: Vec<(i32, u32)>,
    counted: u32,
    highest: Option<(f64, u32)>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            pages: Box::new([0; _]),
            slots: vec![VACANT; PAGE_SLOTS],
            used: Vec::new(),
            counted: 0,
            highest: None,
        }
    }
}

#[inline]
fn place(pages: &[u32; 1 << 12], value: f64) -> usize {
    let bits = value.to_bits();
    pages[(bits >> 52) as usize] as usize + (bits >> DROPPED_BITS) as usize % PAGE_SLOTS
}

impl Tally {
    /// Counts the next batch, whose values are finite or null.
    pub fn add(&mut self, values: &[f64], moments: &Moments, is_flag: bool) {
        let counted = self.counted;
        let offset_of = |wanted: f64| {
            counted + values.iter().take_while(|&&value| value != wanted).count() as u32
        };
        if moments.n > 0 && self.highest.is_none_or(|(highest, _)| moments.max > highest) {
            self.highest = Some((moments.max, offset_of(moments.max)));
        }
        if is_flag || moments.min >= moments.max {
            // The sums already say how often each of the two possible values came.
            let above = moments.excess as u32;
            for (value, runs) in [(moments.min, moments.n as u32 - above), (moments.max, above)] {
                if runs > 0 && value < self.slots[place(&self.pages, value)].lowest {
                    self.note_low(value, offset_of(value));
                }
                self.slots[place(&self.pages, value)].runs += runs;
            }
        } else {
            let mut done = 0;
            while let Some(new_low) = self.count_until_new_low(&values[done..]) {
                done += new_low;
                self.note_low(values[done], counted + done as u32);
            }
        }
        self.counted += values.len() as u32;
    }

    /// Nulls are counted on the vacant page, where nothing reads them.
    #[inline]
    fn count_until_new_low(&mut self, values: &[f64]) -> Option<usize> {
        let (pages, slots) = (&*self.pages, &mut self.slots[..]);
        values.iter().position(|&value| {
            let slot = &mut slots[place(pages, value)];
            if value < slot.lowest {
                return true;
            }
            slot.runs = slot.runs.wrapping_add(1);
            false
        })
    }

    fn note_low(&mut self, value: f64, offset: u32) {
        let page = &mut self.pages[(value.to_bits() >> 52) as usize];
        if *page == 0 {
            *page = self.slots.len() as u32;
            // The spare slots keep the pages from competing for the same cache lines.
            self.slots.resize(self.slots.len() + PAGE_SLOTS + 4, VACANT);
        }
        let place = place(&self.pages, value);
        let slot = &mut self.slots[place];
        if slot.lowest == VACANT.lowest {
            self.used.push((rank_of(value), place as u32));
        }
        (slot.lowest, slot.offset) = (value, offset);
    }

    /// Hands over all that was counted, and starts afresh.
    pub fn drain(&mut self, first_seed: u64) -> Distribution {
        let sample =
            |value: f64, offset: u32| Sample { seed: first_seed + u64::from(offset), value };
        self.counted = 0;
        self.used.sort_unstable_by_key(|&(rank, _)| rank);
        let bucket = |(_, place): (i32, u32)| {
            let slot = std::mem::replace(&mut self.slots[place as usize], VACANT);
            Bucket { lowest: sample(slot.lowest, slot.offset), runs: slot.runs.into() }
        };
        Distribution {
            buckets: self.used.drain(..).map(bucket).collect(),
            highest: self.highest.take().map(|(value, offset)| sample(value, offset)),
        }
    }
}
