//! A study written back as the files and flags that give it.

use serde_json::{Map, Value, json};
use starbalance_analysis::settings::Entry;
use starbalance_analysis::target::{Form, Stat, Target};
use starbalance_analysis::{Settings, Study};
use starbalance_sim::{Parameter, names};

use crate::record::object;

/// Removes the null and empty fields of an object, since TOML has no null.
fn without_blanks(mut fields: Value) -> Value {
    if let Value::Object(fields) = &mut fields {
        fields.retain(|_, value| ![Value::Null, json!({}), json!([]), json!("")].contains(value));
    }
    fields
}

fn conditions<'a>(
    study: &'a Study,
    target: &'a Target,
) -> impl Iterator<Item = (&'a str, starbalance_sim::Value<'a>)> {
    target.at.iter().map(|&(index, value)| {
        let parameter = &study.schema().parameters[index];
        (parameter.name.as_str(), parameter.value(value))
    })
}

/// A target as JSON, with the keys that a scenario's `[[target]]` has.
pub fn target(study: &Study, target: &Target) -> Value {
    let name = |parameter: usize| &study.schema().parameters[parameter].name;
    let form = match target.form {
        Form::Band(band) => json!({ "min": band.min, "max": band.max }),
        Form::Trend { along, is_rising: true } => json!({ "rises_with": name(along) }),
        Form::Trend { along, is_rising: false } => json!({ "falls_with": name(along) }),
        Form::Spread { across, max_ratio } => {
            json!({ "across": name(across), "max_ratio": max_ratio })
        }
    };
    let subject = json!({
        "title": target.title,
        "metric": study.schema().metrics[target.metric].name,
        "stat": (target.stat != Stat::Mean).then(|| target.stat.to_string()),
        "where": object(conditions(study, target)),
    });
    without_blanks(crate::record::joined([subject, form, json!({ "known": target.known })]).into())
}

/// A target as `--target` takes it, if it has a band.
pub fn target_flag(study: &Study, target: &Target) -> Option<String> {
    let band = target.band()?;
    let [min, max] =
        [band.min, band.max].map(|end| end.map(|end| end.to_string()).unwrap_or_default());
    let conditions: String =
        conditions(study, target).map(|(name, value)| format!("@{name}={value}")).collect();
    Some(format!(
        "{}.{}={min}:{max}{conditions}",
        study.schema().metrics[target.metric].name,
        target.stat
    ))
}

/// The sweep and the varied ranges, in the words of the strongest level that gave each.
pub fn axes_and_ranges(study: &Study, levels: &[Settings]) -> [Map<String, Value>; 2] {
    let written = |parameter: usize, list: fn(&Settings) -> &[Entry]| {
        let name = &study.schema().parameters[parameter].name;
        let entry = levels
            .iter()
            .rev()
            .flat_map(list)
            .find(|entry| names::normalise(&entry.name) == *name)?;
        Some((name.clone(), json!(entry.value.to_string())))
    };
    let axes = study.axes().iter().filter(|axis| !axis.is_sampled);
    [
        axes.filter_map(|axis| written(axis.parameter, |level| &level.sweep)).collect(),
        study
            .varied()
            .iter()
            .filter_map(|varied| written(varied.parameter, |level| &level.vary))
            .collect(),
    ]
}

/// A scenario file that needs no other but a script. `ranges` are for `tune`, unless the study samples its own.
pub fn scenario(
    study: &Study,
    levels: &[Settings],
    model: &str,
    ranges: Option<Map<String, Value>>,
) -> std::io::Result<String> {
    let [sweep, own_ranges] = axes_and_ranges(study, levels);
    let vary = ranges.filter(|_| study.samples().is_none()).unwrap_or(own_ranges);
    let derived = study.derived().iter().map(|derived| {
        let better = derived.better.as_ref().map(|entry| entry.value.to_string());
        let fields = json!({ "formula": derived.formula, "when": derived.when, "unit": derived.unit, "better": better, "doc": derived.doc });
        (derived.name.as_str(), without_blanks(fields))
    });
    let scenario = without_blanks(json!({
        "title": study.title(),
        "model": model,
        "seeds": study.seed_count(),
        "first_seed": Some(study.seeds().start).filter(|&first| first > 0),
        "samples": study.samples(),
        "set": object(study.changed()),
        "sweep": sweep,
        "vary": vary,
        "derived": object(derived),
        "target": study.targets().iter().map(|each| target(study, each)).collect::<Vec<_>>(),
    }));
    toml::to_string(&scenario).map_err(std::io::Error::other)
}

/// How a study differs from the one that it started as.
pub struct Moves<'a> {
    /// Those that a rules file can hold, with their new values.
    pub constants: Vec<(&'a Parameter, f64)>,
    /// For what a rules file cannot do: hold an input, stop a sweep, or override a scenario that names it.
    pub flags: Vec<String>,
}

impl<'a> Moves<'a> {
    /// `given` is what was laid over the scenario. `owner` is the scenario, if the file is its own.
    pub fn between(
        before: &Study,
        after: &'a Study,
        given: &Settings,
        owner: Option<&Settings>,
    ) -> Self {
        let (mut constants, mut flags) = (Vec::new(), Vec::new());
        for ((_, old), (parameter, new)) in before.fixed().zip(after.fixed()) {
            let sets_it = |level: &Settings| {
                level.set.iter().any(|entry| names::normalise(&entry.name) == parameter.name)
            };
            let has_moved = old.total_cmp(&new).is_ne();
            let fits_file = parameter.is_constant() && !owner.is_some_and(sets_it);
            if has_moved && fits_file {
                constants.push((parameter, new));
            }
            if sets_it(given) || (has_moved && !fits_file) {
                flags.push(format!("--set {}={}", parameter.name, parameter.value(new)));
            }
        }
        Self { constants, flags }
    }

    /// A rules file with the constants that are `kept`, for the moved ones to be put into.
    pub fn new_file(&self, kept: &[(Parameter, f64)]) -> String {
        let mut text = "# Pass this file to any command with --rules.\n".to_owned();
        if !self.flags.is_empty() {
            text += &format!("# For what it cannot hold, add: {}\n", self.flags.join(" "));
        }
        for (constant, value) in kept {
            text += &format!("{} = {}\n", constant.name, json!(constant.value(*value)));
        }
        text
    }
}
