//! Screening and bracketing: finding a constant, and a range of it, with which `tune` can mend a failed
//! target.

use starbalance_sim::ValueType;

use crate::RunError;
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::sensitivity::{SensitivityOptions, sensitivity};
use crate::study::Study;
use crate::target::{Stat, Target};
use crate::varied::{Levels, Varied};

const MOST_TRIED: usize = 8;
/// The multiples of a constant that are tried, the nearest first.
const FACTORS: [f64; 10] = [0.8, 1.25, 0.5, 2.0, 0.25, 4.0, 0.1, 10.0, 0.0, 100.0];

/// Of the constants that move the metric most at `point`, one that can bring it into the band. One that
/// the designer has changed comes first.
pub(super) fn remedy(
    study: &Study,
    point: usize,
    target: &Target,
    control: &Control,
) -> Result<Option<Varied>, RunError> {
    let Some(band) = target.band() else { return Ok(None) };
    let (here, parameters) =
        (Study { varied: Vec::new(), ..study.at(point) }, &study.schema().parameters);
    let options = SensitivityOptions {
        metrics: vec![target.metric],
        budget: Some(study.default_budget() / 10),
        around: None,
    };
    let is_free = |&index: &usize| {
        let is_pinned = study.axes.iter().any(|axis| axis.parameter == index)
            || target.at.iter().any(|&(at, _)| at == index);
        parameters[index].value_type.is_numeric() && !is_pinned
    };
    let screened = sensitivity(&here, &options, control)?.metrics.remove(0).parameters;
    let mut strong: Vec<usize> = screened
        .iter()
        .map(|each| each.varied.parameter)
        .filter(is_free)
        .take(MOST_TRIED)
        .collect();
    strong.sort_by_key(|&index| parameters[index].is_default(study.base[index]));
    let blocks = Blocks::whole(study.seeds.start..study.seeds.start + study.default_budget() / 800);
    let requests = [MetricRequest {
        metric: target.metric,
        keeps_distribution: matches!(target.stat, Stat::Quantile(_)),
    }];
    for index in strong {
        let (parameter, now) = (&parameters[index], study.base[index]);
        let legal = |value: f64| {
            let value = if parameter.value_type == ValueType::Whole {
                value.round()
            } else {
                crate::text::to_digits(value, 3)
            };
            value.clamp(parameter.legal.low, parameter.legal.high)
        };
        let others = FACTORS
            .map(|factor| factor * now)
            .into_iter()
            .chain([parameter.usual.low, parameter.usual.high]);
        let values: Vec<f64> = [now].into_iter().chain(others.map(legal)).collect();
        let settings: Vec<_> =
            values.iter().map(|&value| here.values_with(0, Some((index, value)))).collect();
        let figures: Vec<_> = measure(&here, &settings, blocks, &requests, control)?
            .iter()
            .map(|blocks| blocks[0][0].value(&study.schema().metrics[target.metric], target.stat))
            .collect();
        // The range must reach the middle of the band, if it has one, since that is where `tune` aims.
        let is_low = band.min.is_some_and(|min| band.max.is_none() || figures[0] < Some(min));
        let goal =
            band.min.zip(band.max).map(|(min, max)| min.midpoint(max)).or(band.min).or(band.max);
        let reaches = |figure: &Option<f64>| {
            figure.is_some() && if is_low { *figure >= goal } else { *figure <= goal }
        };
        if let Some((&far, _)) =
            values.iter().zip(&figures).find(|&(&value, figure)| value != now && reaches(figure))
        {
            // The range goes a step further if that is legal, so that the answer does not lie at its
            // end.
            let further = legal(if far > now { 1.5 * far } else { far / 1.5 });
            let far = if here.model.prepare(&here.values_with(0, Some((index, further)))).is_ok() {
                further
            } else {
                far
            };
            return Ok(Some(Varied {
                parameter: index,
                levels: Levels::between(parameter, far.min(now), far.max(now)),
            }));
        }
    }
    Ok(None)
}
