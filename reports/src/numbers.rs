//! Numbers for people: no more digits than the runs support.

use starbalance_analysis::{Estimate, Summary, grouped};
use starbalance_sim::{Metric, MetricKind};

pub const NULL: &str = "–";
/// From here on a number is written with a power of ten.
const LONGEST: f64 = 1e15;

/// Rounds to `decimals` places (-2 is hundreds), with commas between the thousands.
pub fn fixed(value: f64, decimals: i32) -> String {
    if value == 0.0 && decimals > 9 {
        return "0".to_owned();
    }
    if value.abs() >= LONGEST || (decimals > 9 && value.abs() < 1e-4) {
        return format!("{value:.*e}", (magnitude(value) + decimals).clamp(0, 15) as usize);
    }
    let unit = 10_f64.powi((-decimals).max(0));
    let size = if decimals < 0 { (value.abs() / unit).round() * unit } else { value.abs() };
    let digits = format!("{size:.*}", decimals.clamp(0, 15) as usize);
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let is_negative = value < 0.0 && digits.contains(|digit| ('1'..='9').contains(&digit));
    format!("{}{}{fraction}", if is_negative { "-" } else { "" }, grouped(whole))
}

fn magnitude(value: f64) -> i32 {
    if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 }
}

/// At least `digits` significant digits, without trailing zeros.
pub fn significant(value: f64, digits: i32) -> String {
    let decimals = digits - 1 - magnitude(value);
    let text = fixed(value, if value.abs() >= LONGEST { decimals } else { decimals.max(0) });
    let (number, power) = text.split_at(text.find('e').unwrap_or(text.len()));
    let number = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    };
    format!("{number}{power}")
}

/// The significant digits that show three of a value, and two of the `spread` around it.
pub fn digits_against(value: f64, spread: f64) -> i32 {
    if spread > 1e-12 * value.abs() { (2 + magnitude(value) - magnitude(spread)).max(3) } else { 3 }
}

/// The places at which a margin of error shows one digit, or two if it starts with 1 or 2.
fn decimals_for(margin: f64) -> i32 {
    -magnitude(margin / 3.0)
}

fn is_flag(metric: &Metric) -> bool {
    metric.kind == MetricKind::Flag
}

/// A value that needs no interval, such as one run's.
pub fn exactly(metric: &Metric, value: f64) -> String {
    match value {
        _ if value.is_nan() => NULL.to_owned(),
        _ if is_flag(metric) => (if value == 0.0 { "no" } else { "yes" }).to_owned(),
        _ => significant(value, 6),
    }
}

pub fn with_unit(number: String, metric: &Metric) -> String {
    if metric.unit.is_empty() || number == NULL {
        number
    } else {
        let is_one = number == "1" && metric.kind == MetricKind::Count;
        format!(
            "{number} {}",
            metric.unit.strip_suffix('s').filter(|_| is_one).unwrap_or(&metric.unit)
        )
    }
}

/// A share as a percentage. It never rounds to 0% or 100% unless it is exactly that.
pub fn percent(share: f64, decimals: i32) -> String {
    let to_the_end = share.min(1.0 - share) * 100.0;
    if to_the_end <= 0.0 {
        return format!("{:.0}%", share * 100.0);
    }
    format!("{}%", fixed(share * 100.0, decimals.max(0).max(-magnitude(to_the_end))))
}

/// A mean and its 95% interval.
pub struct Rounded {
    pub mean: String,
    /// Its ends or, if it has none, the reason.
    pub interval: String,
    pub has_ends: bool,
}

/// The places that an interval supports, or none if it has no width or no end.
fn supported(estimate: Estimate) -> Option<i32> {
    estimate.margin().filter(|&margin| margin > 1e-13 * estimate.value.abs()).map(decimals_for)
}

/// A mean to so many places, or else to six digits.
fn shown_level(metric: &Metric, value: f64, decimals: Option<i32>) -> String {
    match decimals {
        Some(decimals) if is_flag(metric) => percent(value, decimals - 2),
        Some(decimals) => fixed(value, decimals),
        None if is_flag(metric) => significant(100.0 * value, 6) + "%",
        None => significant(value, 6),
    }
}

/// With its sign. A flag's is in percentage points.
fn shown_change(metric: &Metric, value: f64, decimals: Option<i32>) -> String {
    let (value, shift) = if is_flag(metric) { (100.0 * value, 2) } else { (value, 0) };
    let text =
        decimals.map_or_else(|| significant(value, 6), |decimals| fixed(value, decimals - shift));
    if value > 0.0 && text.contains(|digit| ('1'..='9').contains(&digit)) {
        format!("+{text}")
    } else {
        text
    }
}

impl Rounded {
    fn plain(mean: String, interval: &str) -> Self {
        Self { mean, interval: interval.to_owned(), has_ends: false }
    }

    pub fn of(metric: &Metric, summary: &Summary) -> Self {
        let Some(estimate) = summary.estimate() else {
            return Self::plain(NULL.to_owned(), "never applies");
        };
        let mean = significant(estimate.value, 6);
        // Rounding error in a sum is not a spread.
        let is_near = |name| {
            summary.get(name).is_some_and(|end| (end - estimate.value).abs() <= 1e-12 * end.abs())
        };
        match summary.unsettled {
            None if summary.n == 1 && !is_flag(metric) => Self::plain(mean, "one run only"),
            None if !is_flag(metric) && is_near("min") && is_near("max") => {
                Self::plain(mean, "same in every run")
            }
            _ => Self::new(metric, Some(estimate)),
        }
    }

    pub fn new(metric: &Metric, estimate: Option<Estimate>) -> Self {
        Self::shown_by(estimate, |value, decimals| shown_level(metric, value, decimals))
    }

    /// With its sign. A flag's is in percentage points.
    pub fn change(metric: &Metric, estimate: Option<Estimate>) -> Self {
        Self::shown_by(estimate, |value, decimals| shown_change(metric, value, decimals))
    }

    /// `show` is given the places that the interval supports, or none if the value is exact.
    fn shown_by(estimate: Option<Estimate>, show: impl Fn(f64, Option<i32>) -> String) -> Self {
        let Some(estimate @ Estimate { value, low, high }) = estimate else {
            return Self::plain(NULL.to_owned(), "");
        };
        let decimals = supported(estimate);
        let (mean, end) = (show(value, decimals), |end: f64| show(end, decimals));
        let interval = match (low.is_finite(), high.is_finite()) {
            (false, false) => {
                return Self::plain(show(value, Some(2 - magnitude(value))), "not settled");
            }
            (true, false) => format!("{} or more", end(low)),
            (false, true) => format!("{} or less", end(high)),
            _ if decimals.is_none() => return Self::plain(mean, "no spread seen"),
            _ => format!("{} to {}", end(low), end(high)),
        };
        Self { mean, interval, has_ends: true }
    }
}

/// Rounds some means and the changes between them alike, so that the figures add up as they are shown.
#[derive(Clone, Copy)]
pub struct SharedRounding<'a> {
    metric: &'a Metric,
    decimals: Option<i32>,
}

impl<'a> SharedRounding<'a> {
    /// To the places that the means support, or as many more as the changes need.
    pub fn new(
        metric: &'a Metric,
        means: impl IntoIterator<Item = Estimate>,
        changes: impl IntoIterator<Item = Estimate>,
    ) -> Self {
        let of_means = means.into_iter().filter_map(supported).min();
        let of_change = |change: Estimate| {
            let three_digits = 2 - magnitude(change.value);
            match supported(change) {
                Some(decimals) => Some(decimals.min(three_digits)),
                None => (of_means.is_some() || change.margin().is_none()).then_some(three_digits),
            }
        };
        let of_changes =
            changes.into_iter().filter(|change| change.value != 0.0).filter_map(of_change);
        Self { metric, decimals: of_changes.chain(of_means).max() }
    }

    pub fn mean(self, mean: Option<f64>) -> String {
        // Beside a mean that is many orders larger, one must not be shown as 0.
        let decimals = |mean: f64| {
            self.decimals.map(|decimals| match decimals + magnitude(mean) {
                ..-3 if mean != 0.0 => 2 - magnitude(mean),
                _ => decimals,
            })
        };
        mean.map_or(NULL.to_owned(), |mean| shown_level(self.metric, mean, decimals(mean)))
    }

    /// The change from the first mean to the second, as they are shown.
    pub fn change(self, means: [Option<f64>; 2], change: Option<Estimate>) -> Rounded {
        let rounded = Rounded::change(self.metric, change);
        let (Some(decimals), [Some(before), Some(after)], Some(_)) = (self.decimals, means, change)
        else {
            return rounded;
        };
        // A flag is shown in whole percent or finer.
        let decimals = if is_flag(self.metric) { decimals.max(2) } else { decimals };
        let shown = |mean: f64| fixed(mean, decimals).replace(',', "").parse().unwrap_or(mean);
        Rounded {
            mean: shown_change(self.metric, shown(after) - shown(before), Some(decimals)),
            ..rounded
        }
    }
}

/// A mean to three digits, for use in a sentence.
pub fn level(metric: &Metric, mean: f64) -> String {
    if is_flag(metric) { percent(mean, 1) } else { with_unit(significant(mean, 3), metric) }
}

/// No more than `digits` significant digits.
pub fn roughly(value: f64, digits: i32) -> String {
    if value.abs() >= LONGEST {
        return significant(value, digits);
    }
    fixed(value, (digits - 1 - magnitude(value)).min(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounds_to_the_place_that_the_margin_supports() {
        let shown = |value, margin| fixed(value, decimals_for(margin));
        assert_eq!(shown(216_734.9, 1620.0), "216,700");
        assert_eq!(shown(216_734.9, 4000.0), "217,000");
        assert_eq!(shown(16.2871, 0.07), "16.29");
        assert_eq!(shown(-0.0004, 0.07), "0.00");
        assert_eq!(shown(-1234.56, 0.5), "-1,234.6");
    }

    #[test]
    fn a_rare_event_never_reads_as_never_or_always() {
        assert_eq!(percent(0.000_02, 1), "0.002%");
        assert_eq!(percent(0.999_98, 1), "99.998%");
        assert_eq!(percent(0.0, 2), "0%");
        assert_eq!(percent(0.6512, 1), "65.1%");
    }

    #[test]
    fn significant_digits_keep_whole_numbers_whole() {
        assert_eq!(significant(100_000.000_000_01, 6), "100,000");
        assert_eq!(significant(1.500_000_1e300, 6), "1.5e300");
        assert_eq!(significant(5.699_999_999, 4), "5.7");
        assert_eq!(significant(1.5e-12, 3), "1.5e-12");
    }
}
