//! Checking a scenario's targets.

use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Catalog, MetricKind, Schema, names};

use super::resolve::find_parameter;
use super::{BadInput, Entry, Origin};
use crate::study::Target;

#[derive(Clone, Debug)]
pub(super) struct TargetText {
    pub origin: Origin,
    pub metric: Option<Entry>,
    pub stat: Option<Entry>,
    pub at: Vec<Entry>,
    pub min: Option<Entry>,
    pub max: Option<Entry>,
}

impl TargetText {
    pub fn resolve(&self, catalog: &Catalog, schema: &Schema) -> Result<Target, BadInput> {
        let metric = self
            .metric
            .as_ref()
            .ok_or_else(|| self.origin.fault("a target must name its `metric`."))?;
        let metric = metric.parse(|typed| schema.metric_index(typed))?;
        let stat =
            self.stat.as_ref().map_or(Ok("mean".to_owned()), |stat| stat.parse(parse_stat))?;
        let condition = |entry: &Entry| {
            let index = find_parameter(catalog, schema, entry)?;
            Ok((index, entry.parse(|typed| schema.parameters[index].parse(typed))?))
        };
        let is_share = schema.metrics[metric].kind == MetricKind::Flag;
        let parse_end = |typed: &str| match parse_number(typed)? {
            end if is_share && !(0.0..=1.0).contains(&end) => {
                Err(format!("a flag's target is a share from 0 to 1, not {end}."))
            }
            end => Ok(end),
        };
        let end =
            |entry: &Option<Entry>| entry.as_ref().map(|end| end.parse(parse_end)).transpose();
        match (end(&self.min)?, end(&self.max)?) {
            (None, None) => Err(self.origin.fault("a target needs `min`, `max` or both.")),
            (Some(min), Some(max)) if min > max => Err(self
                .origin
                .fault(format!("the target's `min` ({min}) is above its `max` ({max})."))),
            (min, max) => Ok(Target {
                metric,
                stat,
                at: self.at.iter().map(condition).collect::<Result<_, _>>()?,
                min,
                max,
            }),
        }
    }
}

fn parse_stat(typed: &str) -> Result<String, String> {
    let stat = names::normalise(typed);
    let percent = stat.strip_prefix('p').and_then(|digits| digits.parse::<f64>().ok());
    if ["mean", "min", "max"].contains(&stat.as_str())
        || percent.is_some_and(|at| at > 0.0 && at < 100.0)
    {
        Ok(stat)
    } else {
        Err(format!(
            "`{typed}` is not a statistic. Write mean, min, max, or a quantile such as p95."
        ))
    }
}
