//! Turning `A,B,C` and `FROM:TO:STEP` into the values of an axis, and `LOW:HIGH` into a range.

use std::collections::HashSet;

use rust_decimal::Decimal;
use starbalance_sim::{Parameter, ValueType, names};

use super::Given;
use crate::grouped;
use crate::varied::Levels;

pub(super) fn axis_values(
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

/// `LOW:HIGH`, nothing for the usual range, or whatever a sweep takes.
pub(super) fn levels(parameter: &Parameter, given: &Given, most: usize) -> Result<Levels, String> {
    let ends = match given {
        Given::One(text) if text.trim().is_empty() => {
            Some((parameter.usual.low, parameter.usual.high))
        }
        Given::One(text) => match text.split(':').collect::<Vec<_>>()[..] {
            [low, high] => Some((parameter.parse(low)?, parameter.parse(high)?)),
            _ => None,
        },
        Given::List(_) => None,
    };
    let levels = match ends {
        Some((low, high)) if low < high => return Ok(Levels::between(parameter, low, high)),
        Some(_) => Vec::new(),
        None => axis_values(parameter, given, most)?,
    };
    if levels.len() < 2 {
        return Err(format!(
            "`{}` needs a range to vary in. Write LOW:HIGH, low end first, or a list.",
            parameter.name
        ));
    }
    Ok(Levels::Listed(levels))
}

pub(super) fn too_many(count: &str, most: usize) -> String {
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

/// Steps are added in decimal, so `0.2:0.3:0.025` ends at exactly 0.3.
fn steps(parameter: &Parameter, range: &str, most: usize) -> Result<Vec<f64>, String> {
    let ends: Vec<f64> =
        range.split(':').map(|end| parameter.parse_quantity(end)).collect::<Result<_, _>>()?;
    let (from, to, step) = match ends[..] {
        [from, to, step] => (from, to, step),
        [from, to] if parameter.value_type == ValueType::Whole => (from, to, 1.0),
        _ => return Err(format!("`{range}` is not a range. Write FROM:TO:STEP.")),
    };
    if from > to {
        return Err(format!(
            "the range `{range}` starts above its end. Write FROM:TO:STEP, low end first."
        ));
    }
    if step <= 0.0 {
        return Err(format!("the step of `{range}` must be above 0. Write FROM:TO:STEP."));
    }
    let rough_count = (to - from) / step;
    if rough_count > 1e18 {
        return Err(too_many(&format!("about {:.0e}", rough_count.min(f64::MAX)), most));
    }
    let exactly = |number: f64| {
        let fault = || format!("the range `{range}` needs more than 28 digits.");
        Decimal::from_str_exact(&number.to_string()).map_err(|_| fault())
    };
    let (from, to, step) = (exactly(parameter.check(from)?)?, exactly(to)?, exactly(step)?);
    let count = to
        .checked_sub(from)
        .map_or(u64::MAX, |width| u64::try_from((width / step).floor()).unwrap_or(u64::MAX));
    if count >= most as u64 {
        return Err(too_many(&grouped(count.saturating_add(1)), most));
    }
    let value = |index: u64| parameter.parse(&(from + step * Decimal::from(index)).to_string());
    (0..=count).map(value).collect()
}
