//! Checking targets, a scenario's or the command line's.

use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Catalog, Metric, MetricKind, Schema};

use super::resolve::find_parameter;
use super::{BadInput, Entry, Origin};
use crate::target::{Band, Stat, Target};

#[derive(Clone, Debug, Default)]
pub struct TargetText {
    pub origin: Origin,
    pub metric: Option<Entry>,
    pub stat: Option<Entry>,
    pub at: Vec<Entry>,
    pub min: Option<Entry>,
    pub max: Option<Entry>,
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
        })
    }

    pub(super) fn resolve(&self, catalog: &Catalog, schema: &Schema) -> Result<Target, BadInput> {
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
        match (end(&self.min)?, end(&self.max)?) {
            (None, None) => Err(self.origin.fault("a target needs `min`, `max` or both.")),
            (Some(min), Some(max)) if min > max => Err(self
                .origin
                .fault(format!("the target's `min` ({min}) is above its `max` ({max})."))),
            (min, max) => Ok(Target {
                metric,
                stat,
                at: self.at.iter().map(condition).collect::<Result<_, _>>()?,
                band: Band { min, max },
            }),
        }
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
