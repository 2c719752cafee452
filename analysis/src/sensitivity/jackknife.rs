//! The delete-one-block jackknife (Quenouille, 1956; Tukey, 1958): intervals for a figure that is a
//! function of sums over independent blocks.

use std::sync::LazyLock;

use crate::Estimate;
use crate::summary::Moments;
use crate::summary::interval::Confidence;

pub(super) const BLOCKS: usize = 16;

static T_FACTOR: LazyLock<f64> =
    LazyLock::new(|| Confidence::PLAIN.t_factor(BLOCKS as u64).unwrap_or(f64::INFINITY));

/// Tukey's jackknife. `figure` is given the block to leave out, or none.
pub(super) fn jackknife(figure: impl Fn(Option<usize>) -> f64) -> Option<Estimate> {
    let partial: [f64; BLOCKS] = std::array::from_fn(|block| figure(Some(block)));
    let value = figure(None);
    let error = || (BLOCKS - 1) as f64 * Moments::of(&partial).standard_error();
    (value.is_finite() && partial.iter().all(|each| each.is_finite()))
        .then(|| Estimate::around(value, *T_FACTOR * error()))
}

/// The blocks other than the one left out.
pub(super) fn without<T>(
    blocks: &[T],
    left_out: Option<usize>,
) -> impl Iterator<Item = &T> + Clone {
    blocks
        .iter()
        .enumerate()
        .filter(move |&(block, _)| Some(block) != left_out)
        .map(|(_, sums)| sums)
}

/// Noise can carry an unbiased estimate of a share past 0 or 1.
pub(super) fn as_share(estimate: Estimate) -> Estimate {
    let [value, low, high] =
        [estimate.value, estimate.low, estimate.high].map(|end| end.clamp(0.0, 1.0) + 0.0);
    Estimate { value, low, high }
}
