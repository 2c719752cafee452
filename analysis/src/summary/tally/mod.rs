//! Counting the values of a metric into a [`Distribution`]. For a fast model this costs as much as
//! playing it, so the loops look their counters up directly and have no branch to mispredict.

mod buckets;
mod wholes;

use starbalance_sim::Batch;

use super::distribution::{Distribution, MOST_DROPPED_BITS, Sample, dropped_bits};
use super::moments::Moments;
use buckets::{Buckets, LATEST, make_keys, range_without_zero};
use wholes::{WHOLES, Wholes, narrow};

/// Most runs often share the lowest value, the highest or the null, and adding to one counter again and
/// again stalls the CPU. So the two ends are counted apart, and in the main loop all three kinds are
/// spread over this many counters that are never read.
const DECOYS: u32 = 8;
const NO_RANGE: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

/// The counters from which a [`Distribution`] is made. They are large, so a thread keeps and reuses them.
pub struct Tally {
    wholes: Wholes,
    buckets: Buckets,
    numbers: Vec<u16>,
    keys: Vec<u64>,
    counted: u32,
    /// Of the values other than 0.
    range: [f64; 2],
    highest: Option<(f64, u32)>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            wholes: Wholes::new(),
            buckets: Buckets::new(),
            numbers: vec![0; Batch::CAPACITY],
            keys: vec![0; Batch::CAPACITY],
            counted: 0,
            range: NO_RANGE,
            highest: None,
        }
    }
}

impl Tally {
    /// Counts the next batch, whose values are finite or null.
    pub fn add(&mut self, values: &[f64], moments: &Moments, is_flag: bool) {
        let counted = self.counted;
        assert!(values.len() <= Batch::CAPACITY && counted < LATEST / 2);
        let offset_of = |wanted: f64| counted + index_of(wanted, values) as u32;
        if moments.n > 0 && self.highest.is_none_or(|(highest, _)| moments.max > highest) {
            self.highest = Some((moments.max, offset_of(moments.max)));
        }
        let Moments { n, min, max, excess, .. } = *moments;
        let [low, high] = match [min, max] {
            // Once the buckets are at their widest, nothing depends on the range.
            ends if (min != 0.0 && max != 0.0) || dropped_bits(self.range) == MOST_DROPPED_BITS => {
                ends
            }
            _ if min == max => NO_RANGE,
            _ if is_flag => [max; 2],
            _ => range_without_zero(values),
        };
        self.range = [self.range[0].min(low), self.range[1].max(high)];
        self.buckets.cover(self.range);
        let ends = if is_flag || min >= max {
            // The sums already say how often each of the two possible values came.
            [n as u32 - excess as u32, excess as u32]
        } else {
            let numbers = &mut self.numbers[..values.len()];
            let (ends, are_whole) = narrow(values, [min, max], numbers);
            if u64::from(ends[0] + ends[1]) < n {
                if are_whole && min >= WHOLES.start && max < WHOLES.end {
                    self.wholes.add(numbers, counted);
                } else {
                    let keys = &mut self.keys[..values.len()];
                    make_keys(values, [min, max], self.buckets.grid, keys);
                    self.buckets.add(keys, counted);
                }
            }
            ends
        };
        for (value, runs) in [min, max].into_iter().zip(ends).filter(|&(_, runs)| runs > 0) {
            let is_known = self.buckets.has_one_as_low(value);
            self.buckets.add_runs(value, runs, if is_known { LATEST } else { offset_of(value) });
        }
        self.counted += values.len() as u32;
    }

    /// Hands over all that was counted, and starts afresh.
    pub fn drain(&mut self, first_seed: u64) -> Distribution {
        (self.counted, self.range) = (0, NO_RANGE);
        self.wholes.drain(|value, runs, offset| self.buckets.add_runs(value, runs, offset));
        let highest = self.highest.take();
        Distribution {
            buckets: self.buckets.drain(first_seed),
            highest: highest
                .map(|(value, offset)| Sample { seed: first_seed + u64::from(offset), value }),
        }
    }
}

/// Looks at a group of values at a time, which vector units can do.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
/// The index of the first value that equals `wanted`. It tests a group of values at a time, which vector
/// units can do.
fn index_of(wanted: f64, values: &[f64]) -> usize {
    const GROUP: usize = 32;
    let lacks_it =
        |group: &&[f64; GROUP]| group.iter().fold(true, |lacks, &value| lacks & (value != wanted));
    let passed = GROUP * values.as_chunks().0.iter().take_while(lacks_it).count();
    passed + values[passed..].iter().take_while(|&&value| value != wanted).count()
}
