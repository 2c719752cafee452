//! Numbers for people: no more digits than the runs support.

use starbalance_analysis::{Estimate, Summary, grouped};
use starbalance_sim::{Metric, MetricKind};

pub const NULL: &str = "–";

/// Rounds to `decimals` places (-2 is hundreds), with commas between the thousands.
pub fn fixed(value: f64, decimals: i32) -> String {
    if value == 0.0 && decimals > 9 {
        return "0".to_owned();
    }
    if value.abs() >= 1e15 || (decimals > 9 && value.abs() < 1e-4) {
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
    let text = fixed(value, (digits - 1 - magnitude(value)).max(0));
    if text.contains('.') && !text.contains('e') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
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
    pub interval: String,
}

impl Rounded {
    pub fn of(metric: &Metric, summary: &Summary) -> Self {
        let plain = |mean: String, interval: &str| Self { mean, interval: interval.to_owned() };
        let Some(mean) = summary.mean() else { return plain(NULL.to_owned(), "never applies") };
        let Some([low, high]) = summary.interval() else {
            return plain(significant(mean, 6), "one run only");
        };
        // Rounding error in a sum is not a spread.
        if summary
            .get("max")
            .zip(summary.get("min"))
            .is_some_and(|(max, min)| !is_flag(metric) && max - min <= 1e-12 * mean.abs())
        {
            return plain(significant(mean, 6), "same in every run");
        }
        Self::new(metric, Some(Estimate { value: mean, low, high }))
    }

    pub fn new(metric: &Metric, estimate: Option<Estimate>) -> Self {
        Self::shown_by(estimate, |value, decimals| match decimals {
            Some(decimals) if is_flag(metric) => percent(value, decimals - 2),
            Some(decimals) => fixed(value, decimals),
            None if is_flag(metric) => significant(100.0 * value, 6) + "%",
            None => significant(value, 6),
        })
    }

    /// With its sign. A flag's is in percentage points.
    pub fn change(metric: &Metric, estimate: Option<Estimate>) -> Self {
        let (factor, shift) = if is_flag(metric) { (100.0, 2) } else { (1.0, 0) };
        Self::shown_by(estimate, |value, decimals| {
            let value = factor * value;
            let text = decimals
                .map_or_else(|| significant(value, 6), |decimals| fixed(value, decimals - shift));
            if value > 0.0 && text.contains(|digit| ('1'..='9').contains(&digit)) {
                format!("+{text}")
            } else {
                text
            }
        })
    }

    /// `show` is given the places that the interval supports, or none if the value is exact.
    fn shown_by(estimate: Option<Estimate>, show: impl Fn(f64, Option<i32>) -> String) -> Self {
        let Some(estimate @ Estimate { value, low, high }) = estimate else {
            return Self { mean: NULL.to_owned(), interval: String::new() };
        };
        let (decimals, interval) = match estimate.half_width() {
            margin if margin.is_infinite() => (None, "too few runs"),
            margin if margin <= 1e-9 * value.abs() => (None, "no spread seen"),
            margin => (Some(decimals_for(margin)), ""),
        };
        let ends = || format!("{} to {}", show(low, decimals), show(high, decimals));
        Self {
            mean: show(value, decimals),
            interval: if decimals.is_some() { ends() } else { interval.to_owned() },
        }
    }
}

/// A mean in passing, to three digits.
pub fn level(metric: &Metric, mean: f64) -> String {
    if is_flag(metric) { percent(mean, 1) } else { with_unit(significant(mean, 3), metric) }
}

/// No more than `digits` significant digits.
pub fn roughly(value: f64, digits: i32) -> String {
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
        assert_eq!(significant(5.699_999_999, 4), "5.7");
        assert_eq!(significant(1.5e-12, 3), "1.50e-12");
    }
}
