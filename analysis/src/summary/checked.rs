//! The moments of a batch, with a check that the model gave sound values.

use starbalance_sim::{Metric, MetricKind};

use super::moments::Moments;
use crate::RunError;

/// An infinite value, or a null where none may be, is a bug that must not pass for a result.
pub(crate) fn checked_moments(
    metric: &Metric,
    values: &[f64],
    first_seed: u64,
) -> Result<Moments, RunError> {
    let moments = if metric.kind == MetricKind::Flag {
        Moments::of_flags(values)
    } else {
        Moments::of(values)
    };
    let has_stray_null = !metric.nullable && moments.n < values.len() as u64;
    if !has_stray_null && moments.min > f64::NEG_INFINITY && moments.max < f64::INFINITY {
        return Ok(moments);
    }
    let sound =
        values.iter().take_while(|value| value.is_finite() || (metric.nullable && value.is_nan()));
    Err(RunError::NotFinite {
        metric: metric.name.clone(),
        seed: first_seed + sound.count() as u64,
    })
}
