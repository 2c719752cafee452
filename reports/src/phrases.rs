//! Pieces of sentences that several answers share.

use starbalance_analysis::study::equations;
use starbalance_analysis::target::{Band, Form, Stat, Target};
pub use starbalance_analysis::text::listed;
use starbalance_analysis::{Study, grouped};
use starbalance_sim::{Metric, MetricKind, Value};

use crate::numbers::significant;

const MOST_NAMED: usize = 12;

/// `1 metric`, `2,000 metrics`
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn seeds(study: &Study) -> String {
    match study.seed_count() {
        1 => format!("seed {}", study.seeds().start),
        _ => format!("seeds {} to {}", study.seeds().start, study.seeds().end - 1),
    }
}

/// The parameters that differ from their defaults.
pub fn changes(study: &Study) -> Option<String> {
    with(study.changed().collect())
}

pub fn with(values: Vec<(&str, Value)>) -> Option<String> {
    let named = equations(values.iter().copied().take(MOST_NAMED));
    match values.len() {
        0 => None,
        count if count <= MOST_NAMED => Some(format!("With {named}.")),
        count => Some(format!("With {named}, and {} more changes.", count - MOST_NAMED)),
    }
}

/// The sentence that names the assumed constants, by system if there are many. None for a script or a
/// program, which does not say what it assumes.
pub fn assumptions(study: &Study) -> Option<String> {
    let names: Vec<&str> = study.assumed().map(|parameter| parameter.name.as_str()).collect();
    if names.is_empty() {
        return study
            .model()
            .source()
            .is_none()
            .then(|| "This rests on no assumed constant.".to_owned());
    }
    let group = |depth: usize| {
        let stem = |name: &str| name.split('.').take(depth).collect::<Vec<_>>().join(".");
        let mut sorted = names.clone();
        sorted.sort_unstable();
        let name = |group: &[&str]| {
            if let [only] = group {
                (*only).to_owned()
            } else {
                format!("{}.* ({})", stem(group[0]), group.len())
            }
        };
        sorted.chunk_by(|a, b| stem(a) == stem(b)).map(name).collect::<Vec<_>>()
    };
    let groups =
        Some(group(2)).filter(|groups| groups.len() <= MOST_NAMED).unwrap_or_else(|| group(1));
    Some(format!(
        "This rests on {}, which the game's design does not state: {}.",
        counted(names.len(), "assumed constant"),
        listed(groups, 3 * MOST_NAMED)
    ))
}

/// ` where distance = 125`, or nothing without a sweep.
pub fn place(study: &Study, point: usize) -> String {
    if study.axes().is_empty() {
        String::new()
    } else {
        format!(" where {}", study.short_place(point))
    }
}

/// `mean cost`; a flag's mean is just its name.
pub fn statistic(metric: &Metric, stat: Stat) -> String {
    match (metric.kind, stat) {
        (MetricKind::Flag, Stat::Mean) => metric.name.clone(),
        _ => format!("{stat} {}", metric.name),
    }
}

/// `95,000 to 105,000`, `at least 80%`
pub fn band(metric: &Metric, band: Band) -> String {
    let end = |end: f64| {
        if metric.kind == MetricKind::Flag {
            significant(100.0 * end, 9) + "%"
        } else {
            significant(end, 9)
        }
    };
    match (band.min.map(end), band.max.map(end)) {
        (Some(min), Some(max)) if min == max => min,
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, max) => format!("at most {}", max.unwrap_or_default()),
    }
}

/// What a target asks, as in `mean cost 95,000 to 105,000 where distance = 125`.
pub fn requirement(study: &Study, target: &Target) -> String {
    let schema = study.schema();
    let metric = &schema.metrics[target.metric];
    let conditions = target.at.iter().map(|&(index, value)| {
        let parameter = &schema.parameters[index];
        (parameter.name.as_str(), parameter.value(value))
    });
    let place = if target.at.is_empty() {
        String::new()
    } else {
        format!(" where {}", equations(conditions))
    };
    let name = |parameter: usize| &schema.parameters[parameter].name;
    let form = match target.form {
        Form::Band(ends) => band(metric, ends),
        Form::Trend { along, is_rising } => {
            format!("{} with {}", if is_rising { "rises" } else { "falls" }, name(along))
        }
        Form::Spread { across, max_ratio } => {
            format!("within {max_ratio} times across {}", name(across))
        }
    };
    format!("{} {form}{place}", statistic(metric, target.stat))
}

/// A bar of text that grows left or right from the middle. `share` is from -1 to 1.
pub fn two_way_bar(share: f64) -> String {
    const HALF: usize = 8;
    let blocks = "█".repeat(((share.abs() * HALF as f64).round() as usize).min(HALF));
    let (left, right) = if share < 0.0 { (blocks.as_str(), "") } else { ("", blocks.as_str()) };
    format!("{left:·>HALF$}│{right:·<HALF$}")
}

/// `share` is from 0 to 1.
pub fn bar(share: f64) -> String {
    const WHOLE: usize = 12;
    let filled = ((share * WHOLE as f64).round() as usize).min(WHOLE);
    "█".repeat(filled) + &"░".repeat(WHOLE - filled)
}

/// With a replacement sign for each character that XML cannot hold.
pub(crate) fn fit_for_xml(text: &str) -> String {
    let is_barred = |letter: char| {
        (letter < ' ' && !letter.is_ascii_whitespace())
            || matches!(letter, '\u{c}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_barred, "\u{fffd}")
}

pub(crate) fn label(name: &str, unit: &str) -> String {
    if unit.is_empty() || name.ends_with(unit) {
        name.to_owned()
    } else {
        format!("{name} ({unit})")
    }
}

/// `cost (credits)`
pub(crate) fn labelled(metric: &Metric) -> String {
    label(&metric.name, &metric.unit)
}
