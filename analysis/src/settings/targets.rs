//! Reading and validating targets, from a scenario or the command line.

use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Catalog, Metric, MetricKind, Schema};

use super::Entry;
use super::find_parameter;
use crate::target::{Band, Form, Stat, Target};
use crate::{BadInput, Origin};

/// A [`Target`] as the user wrote it, before its names and numbers are checked.
#[derive(Clone, Debug, Default)]
pub struct TargetText {
    /// Where it was written, for messages.
    pub origin: Origin,
    /// The metric's name, which is required.
    pub metric: Option<Entry>,
    /// The statistic, which is the mean if none is given.
    pub stat: Option<Entry>,
    /// Parameters and values that pick the points at which it holds.
    pub at: Vec<Entry>,
    /// The lower end of a band.
    pub min: Option<Entry>,
    /// The upper end of a band.
    pub max: Option<Entry>,
    /// The designer's name for the target.
    pub title: Option<Entry>,
    /// Why the rules are known to miss it.
    pub known: Option<Entry>,
    /// The swept parameter along which the figure must rise.
    pub rises_with: Option<Entry>,
    /// The swept parameter along which the figure must fall.
    pub falls_with: Option<Entry>,
    /// The swept parameter across which the spread is limited.
    pub across: Option<Entry>,
    /// That limit: the highest figure over the lowest.
    pub max_ratio: Option<Entry>,
}

impl TargetText {
    /// From `METRIC.STAT=LOW:HIGH`, with `@NAME=VALUE` after it for each condition.
    pub fn of(entry: &Entry) -> Result<Self, BadInput> {
        let part = |name: &str, text: &str| {
            (!text.trim().is_empty()).then(|| Entry::new(name.trim(), text.trim(), &entry.origin.0))
        };
        let text = entry.text()?;
        let mut parts = text.split('@');
        let form = || {
            entry.origin.fault("write METRIC.STAT=LOW:HIGH, such as cost.mean=95000:105000. Either end may be left out, and @NAME=VALUE after it picks points of a sweep.")
        };
        let (min, max) = parts.next().and_then(|band| band.split_once(':')).ok_or_else(form)?;
        let (metric, stat) = entry.name.split_once('.').unwrap_or((&entry.name, ""));
        let condition =
            |text: &str| text.split_once('=').and_then(|(name, value)| part(name, value));
        Ok(Self {
            origin: entry.origin.clone(),
            metric: part("metric", metric),
            stat: part("stat", stat),
            at: parts.map(condition).collect::<Option<_>>().ok_or_else(form)?,
            min: part("min", min),
            max: part("max", max),
            ..Self::default()
        })
    }

    pub(crate) fn resolve(&self, catalog: &Catalog, schema: &Schema) -> Result<Target, BadInput> {
        let metric = self
            .metric
            .as_ref()
            .ok_or_else(|| self.origin.fault("a target must name its `metric`."))?;
        let metric = metric.parse(|typed| schema.metric_index(typed))?;
        let stat = self.stat.as_ref().map_or(Ok(Stat::Mean), |stat| stat.parse(Stat::parse))?;
        let condition = |entry: &Entry| {
            let index = find_parameter(catalog, schema, entry)?;
            Ok((index, entry.parse(|typed| schema.parameters[index].parse(typed))?))
        };
        let end = |entry: &Option<Entry>| {
            entry
                .as_ref()
                .map(|end| end.parse(|typed| parse_end(&schema.metrics[metric], typed)))
                .transpose()
        };
        let band = match (end(&self.min)?, end(&self.max)?) {
            (Some(min), Some(max)) if min > max => {
                return Err(self
                    .origin
                    .fault(format!("the target's `min` ({min}) is above its `max` ({max}).")));
            }
            (min, max) => min.or(max).map(|_| Form::Band(Band { min, max })),
        };
        let parameter = |entry: &Entry| {
            find_parameter(catalog, schema, &Entry { name: entry.text()?, ..entry.clone() })
        };
        let trend = |entry: &Option<Entry>, is_rising| {
            entry
                .as_ref()
                .map(|entry| Ok(Form::Trend { along: parameter(entry)?, is_rising }))
                .transpose()
        };
        let spread = match (&self.across, &self.max_ratio) {
            (Some(across), Some(ratio)) => Some(Form::Spread {
                across: parameter(across)?,
                max_ratio: ratio.parse(parse_ratio)?,
            }),
            (None, None) => None,
            _ => return Err(self.origin.fault("`across` and `max_ratio` go together.")),
        };
        let forms: Vec<Form> =
            [band, trend(&self.rises_with, true)?, trend(&self.falls_with, false)?, spread]
                .into_iter()
                .flatten()
                .collect();
        let [form] = forms[..] else {
            return Err(self.origin.fault("a target needs `min`, `max` or both; or `rises_with`; or `falls_with`; or `across` with `max_ratio`. Give just one of those."));
        };
        let words = |entry: &Option<Entry>| {
            entry.as_ref().map(|entry| entry.parse(parse_words)).transpose()
        };
        let at = self.at.iter().map(condition).collect::<Result<_, _>>()?;
        Ok(Target {
            title: words(&self.title)?,
            known: words(&self.known)?,
            metric,
            stat,
            at,
            form,
        })
    }
}

fn parse_ratio(typed: &str) -> Result<f64, String> {
    Some(parse_number(typed)?)
        .filter(|&ratio| ratio >= 1.0)
        .ok_or_else(|| format!("`max_ratio` must be 1 or more, not {typed}."))
}

/// Reads a title or a reason. It refuses `true` and `false`, so that `known = false` cannot pass for a
/// reason.
fn parse_words(typed: &str) -> Result<String, String> {
    let words = crate::text::one_line(typed);
    if ["", "true", "false"].contains(&words.to_lowercase().as_str()) {
        Err("write a few words in quotes, or leave this out.".to_owned())
    } else {
        Ok(words)
    }
}

fn parse_end(metric: &Metric, typed: &str) -> Result<f64, String> {
    let is_flag = metric.kind == MetricKind::Flag;
    let end = match typed.trim().strip_suffix('%') {
        None => parse_number(typed)?,
        Some(digits) if metric.unit == "percent" => parse_number(digits)?,
        Some(digits) if is_flag || ["chance", "share"].contains(&metric.unit.as_str()) => {
            parse_number(&format!("{}e-2", parse_number(digits)?))?
        }
        Some(_) => {
            return Err(format!("`{}` is not a share, so `{typed}` has no meaning.", metric.name));
        }
    };
    if is_flag && !(0.0..=1.0).contains(&end) {
        return Err(format!("a flag's target is a share from 0 to 1, not {end}."));
    }
    Ok(end)
}
