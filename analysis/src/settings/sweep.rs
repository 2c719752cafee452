//! Turning `A,B,C`, `FROM:TO:STEP` and `FROM:TO:log` into the values of an axis, and `LOW:HIGH` into a range.

use std::collections::HashSet;

use rust_decimal::Decimal;
use starbalance_sim::{Parameter, ValueType, names};

use super::{Given, parse_whole};
use crate::grouped;
use crate::varied::{Levels, between};

/// A range by logarithm has as many steps in each power of ten as it takes to make this many.
const FEWEST_LOG_STEPS: f64 = 5.0;

pub(crate) fn axis_values(
    parameter: &Parameter,
    given: &Given,
    most: usize,
) -> Result<Vec<f64>, String> {
    let items = match given {
        Given::List(items) => items.iter().map(|item| item.trim()).collect(),
        Given::One(text) => split_list(text)?,
    };
    let mut values = Vec::new();
    for item in items {
        if parameter.value_type.is_numeric() && item.contains(':') {
            values.extend(steps(parameter, item, most)?);
        } else if !parameter.value_type.is_numeric() && names::normalise(item) == "all" {
            values.extend((0..=parameter.legal.high as u32).map(f64::from));
        } else {
            values.push(parameter.parse(item)?);
        }
        if values.len() > most {
            return Err(too_many(&format!("at least {}", grouped(values.len())), most));
        }
    }
    let mut seen = HashSet::new();
    match values.iter().find(|value| !seen.insert(value.to_bits())) {
        Some(&repeated) => Err(format!(
            "the sweep of `{}` has {} twice.",
            parameter.name,
            parameter.value(repeated)
        )),
        None if values.is_empty() => {
            Err(format!("the sweep of `{}` has no values.", parameter.name))
        }
        None => Ok(values),
    }
}

/// `LOW:HIGH`, `LOW:HIGH:log`, nothing for the usual range, or whatever a sweep takes.
pub(crate) fn levels(parameter: &Parameter, given: &Given, most: usize) -> Result<Levels, String> {
    let ends = match given {
        Given::One(text) if text.trim().is_empty() => {
            Some((parameter.usual.low, parameter.usual.high))
        }
        Given::One(text) => match text.split(':').collect::<Vec<_>>()[..] {
            [low, high] => Some((parameter.parse(low)?, parameter.parse(high)?)),
            [from, to, spacing] if is_log(spacing) && parameter.value_type.is_numeric() => {
                let [from, to] = log_ends(parameter, [from, to])?;
                let (low, high, is_whole) =
                    (from.min(to), from.max(to), parameter.value_type == ValueType::Whole);
                return Ok(Levels::Between { low, high, is_whole, is_log: true });
            }
            _ => None,
        },
        Given::List(_) => None,
    };
    let levels = match ends {
        Some((low, high)) if low < high => return Ok(Levels::between(parameter, low, high)),
        Some((high, low)) if low < high => return Ok(Levels::between(parameter, low, high)),
        Some(_) => Vec::new(),
        None => axis_values(parameter, given, most)?,
    };
    if levels.len() < 2 {
        return Err(format!(
            "`{}` needs a range to vary in. Write LOW:HIGH or a list.",
            parameter.name
        ));
    }
    Ok(Levels::Listed(levels))
}

/// The message for a sweep of `count` points, where `most` are allowed.
pub fn too_many(count: &str, most: usize) -> String {
    format!("the sweep has {count} points, and the limit is {}.", grouped(most))
}

fn split_list(text: &str) -> Result<Vec<&str>, String> {
    // `12,000` would otherwise be the two values 12 and 0.
    let is_padded = |item: &&str| matches!(item.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if let Some(item) = text.split(',').skip(1).find(is_padded) {
        return Err(format!(
            "`,{item}` looks like part of a number, but commas separate the values. Write decimals with a point and thousands without a comma."
        ));
    }
    Ok(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
}

fn is_log(spacing: &str) -> bool {
    spacing.trim().eq_ignore_ascii_case("log")
}

fn log_ends(parameter: &Parameter, ends: [&str; 2]) -> Result<[f64; 2], String> {
    match [parameter.parse(ends[0])?, parameter.parse(ends[1])?] {
        [from, to] if from > 0.0 && to > 0.0 && from != to => Ok([from, to]),
        _ => Err(format!(
            "a range of `{}` by logarithm needs two different ends above 0.",
            parameter.name
        )),
    }
}

/// Values with equal ratios between them, both ends included.
fn log_steps(
    parameter: &Parameter,
    ends: [&str; 2],
    count: Option<&str>,
    most: usize,
) -> Result<Vec<f64>, String> {
    let ends @ [from, to] = log_ends(parameter, ends)?;
    let orders = (libm::log10(to) - libm::log10(from)).abs();
    let steps = match count {
        Some(count) => {
            parse_whole(count, 2, most as u64)
                .map_err(|why| format!("for the number of values, {why}"))?
                - 1
        }
        None => (orders * (FEWEST_LOG_STEPS / orders - 1e-9).ceil()).round() as u64,
    };
    // Enough digits to tell neighbours apart, and few enough to type.
    let digits = (3.0 - libm::log10(orders / steps as f64).floor()).clamp(3.0, 17.0) as usize;
    let value = |step: u64| match between(ends, step as f64 / steps as f64, true) {
        end if step == 0 || step == steps => end,
        value if parameter.value_type == ValueType::Whole && value < 1e15 => value.round(),
        value => crate::text::to_digits(value, digits),
    };
    let mut values: Vec<f64> = (0..=steps).map(value).collect();
    values.dedup();
    Ok(values)
}

/// Steps are added in decimal, so `0.2:0.3:0.025` ends at exactly 0.3.
fn steps(parameter: &Parameter, range: &str, most: usize) -> Result<Vec<f64>, String> {
    let number = |typed: &str| parameter.parse_quantity(typed);
    let (from, to, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [from, to, spacing] if is_log(spacing) => {
            return log_steps(parameter, [from, to], None, most);
        }
        [from, to, spacing, count] if is_log(spacing) => {
            return log_steps(parameter, [from, to], Some(count), most);
        }
        [from, to, step] => (number(from)?, number(to)?, number(step)?),
        [from, to] if parameter.value_type == ValueType::Whole => (number(from)?, number(to)?, 1.0),
        _ => return Err(format!("`{range}` is not a range. Write FROM:TO:STEP or FROM:TO:log.")),
    };
    if step == 0.0 || (step < 0.0 && from < to) {
        return Err(format!("the step of `{range}` must be above 0. Write FROM:TO:STEP."));
    }
    let step = step.copysign(to - from);
    let rough_count = (to - from) / step;
    if rough_count > 1e18 {
        return Err(too_many(&format!("about {:.0e}", rough_count.min(f64::MAX)), most));
    }
    // A decimal has 28 digits, so the three are counted in the step's own power of ten.
    let parts = |number: f64| {
        let text = format!("{number:e}");
        let (digits, power) = text.split_once('e').expect("the format has an exponent");
        (digits.to_owned(), power.parse::<i32>().expect("an exponent is whole"))
    };
    let (_, unit) = parts(step);
    let exactly = |number: f64| {
        let (digits, power) = parts(number);
        Decimal::from_scientific(&format!(
            "{digits}e{}",
            if number == 0.0 { 0 } else { power - unit }
        ))
        .map_err(|_| format!("the range `{range}` needs more than 28 digits."))
    };
    let (from, to, step) = (exactly(parameter.check(from)?)?, exactly(to)?, exactly(step)?);
    let count = to
        .checked_sub(from)
        .map_or(u64::MAX, |width| u64::try_from((width / step).floor()).unwrap_or(u64::MAX));
    if count >= most as u64 {
        return Err(too_many(&grouped(count.saturating_add(1)), most));
    }
    let value =
        |index: u64| parameter.parse(&format!("{}e{unit}", from + step * Decimal::from(index)));
    (0..=count).map(value).collect()
}
