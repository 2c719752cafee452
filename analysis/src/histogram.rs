//! Histograms: bins of equal width, or of equal ratio, over one or more distributions.

use crate::summary::Distribution;

/// The bins of a histogram. Distributions that are drawn together share them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bars {
    /// The left edge of the first bar.
    pub start: f64,
    /// The width of every bar but perhaps the last.
    pub width: f64,
    /// The number of bars.
    pub count: usize,
    /// The right edge of the last bar, which may be narrower than the others.
    pub end: f64,
    /// The lowest value of any run.
    pub lowest: f64,
    /// The highest value of any run.
    pub highest: f64,
    /// Whether `start`, `width` and `end` are logarithms, to base 10.
    pub is_log: bool,
}

/// Whether values span so many orders that most would be lost in a corner of a linear scale.
pub fn needs_logarithm([lowest, median, highest]: [f64; 3]) -> bool {
    lowest > 0.0 && highest / 1000.0 >= lowest && median <= highest / 30.0
}

impl Bars {
    /// At most `most` bars that cover every run; none if there are no runs.
    pub fn covering(distributions: &[&Distribution], most: usize) -> Option<Self> {
        let buckets = distributions.iter().flat_map(|each| each.buckets());
        let tops = distributions.iter().filter_map(|each| each.highest());
        let mut values: Vec<f64> =
            buckets.map(|bucket| bucket.lowest).chain(tops).map(|run| run.value).collect();
        values.sort_by(f64::total_cmp);
        // Values that differ only by rounding error are one value.
        values.dedup_by(|next, kept| *next - *kept <= 1e-13 * kept.abs());
        let (lowest, highest) = (*values.first()?, *values.last()?);
        let medians = distributions.iter().filter_map(|each| each.run_at(50.0));
        if needs_logarithm([lowest, medians.map(|run| run.value).fold(highest, f64::min), highest])
        {
            let [start, end] = [lowest, highest].map(libm::log10);
            return Some(Self {
                start,
                width: (end - start) / most as f64,
                count: most,
                end,
                lowest,
                highest,
                is_log: true,
            });
        }
        let gaps = values.windows(2).map(|pair| pair[1] - pair[0]);
        let step = gaps.reduce(f64::min).unwrap_or(if lowest.fract() == 0.0 {
            (lowest.abs() / 10.0).max(1.0)
        } else {
            lowest.abs() / 10.0
        });
        let steps_to = |value: f64| (value - lowest) / step;
        let is_on_a_step = |&value: &f64| (steps_to(value) - steps_to(value).round()).abs() < 1e-6;
        // Where a bucket holds several values, a bar must span several buckets.
        let buckets = distributions.iter().flat_map(|each| each.buckets());
        let blur = buckets.map(|bucket| bucket.highest - bucket.lowest.value).fold(0.0, f64::max);
        let most = if blur > 0.0 {
            most.min(1 + ((highest - lowest) / blur / 8.0).min(1e6) as usize)
        } else {
            most
        };
        if !values.iter().all(is_on_a_step) {
            let width = (highest - lowest) / most as f64;
            return Some(Self {
                start: lowest,
                width,
                count: most,
                end: highest,
                lowest,
                highest,
                is_log: false,
            });
        }
        // Bars over whole numbers, or over multiples of a price, must each span equally many of them.
        // Otherwise the bars alternate in height for no reason in the runs.
        let stops = steps_to(highest).round() + 1.0;
        let stops_per_bar = (stops / most as f64).ceil();
        let count = (stops / stops_per_bar).ceil() as usize;
        Some(Self {
            start: lowest - step / 2.0,
            width: step * stops_per_bar,
            count,
            end: highest + step / 2.0,
            lowest,
            highest,
            is_log: false,
        })
    }

    /// The left edge of a bar, or for `count` the right edge of the last.
    pub fn edge(&self, bar: usize) -> f64 {
        (self.start + self.width * bar as f64).min(self.end)
    }

    /// The value at a position along the bars, such as an [edge](Self::edge).
    pub fn value_at(&self, position: f64) -> f64 {
        if self.is_log { libm::exp10(position) } else { position }
    }

    /// The share of the runs under each bar, for a bar of full width.
    pub fn shares(&self, distribution: &Distribution) -> Vec<f64> {
        let mut runs = vec![0; self.count];
        for bucket in distribution.buckets() {
            let value =
                if self.is_log { libm::log10(bucket.lowest.value) } else { bucket.lowest.value };
            let bar = ((value - self.start) / self.width) as usize;
            runs[bar.min(self.count - 1)] += bucket.runs;
        }
        let all = distribution.runs().max(1) as f64;
        let stretch = |bar: usize| self.width / (self.edge(bar + 1) - self.edge(bar));
        runs.into_iter().enumerate().map(|(bar, runs)| runs as f64 / all * stretch(bar)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::summary::{Moments, Tally};

    fn shares(values: impl Iterator<Item = u32>, most: usize) -> Vec<f64> {
        let (values, mut tally): (Vec<f64>, _) =
            (values.map(f64::from).collect(), Tally::default());
        tally.add(&values, &Moments::of(&values), false);
        let distribution = tally.drain(0);
        Bars::covering(&[&distribution], most).unwrap().shares(&distribution)
    }

    #[test]
    fn an_even_spread_has_even_bars() {
        assert!(shares(175..=225, 12).iter().all(|share| (share - 5.0 / 51.0).abs() < 1e-12));
        assert_eq!(shares(27_000..27_200, 10), [0.1; 10]);
    }
}
