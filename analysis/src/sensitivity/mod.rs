//! Variance-based sensitivity analysis (Sobol', 2001): each parameter's share of the variance in a
//! metric's expected value. Without ranges to vary, the constants are screened one at a time instead.

mod jackknife;
pub(crate) mod moves;
mod screen;
mod shortlist;
mod sobol;

use crate::Estimate;
use crate::RunError;
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::study::{DEFAULT_SEEDS, Study};
use crate::summary::{Measured, RareEffect};
use crate::varied::{Levels, Varied};

/// The share of itself by which screening moves each constant, unless told otherwise.
pub const DEFAULT_AROUND: f64 = 0.2;
/// An expected value that spreads by less than this share of its size barely varies.
const BARELY: f64 = 0.002;
/// With more of the settings lost to nulls, or of the runs unfinished, the rest would not stand for them all.
const MOST_LOST: f64 = 0.01;

/// Which metrics [`sensitivity`] explains, and what it may spend.
#[derive(Clone, Debug, Default)]
pub struct SensitivityOptions {
    /// The indices of the metrics. If it is empty, the model's headline is taken.
    pub metrics: Vec<usize>,
    /// The most runs to play, if not the study's default.
    pub budget: Option<u64>,
    /// The share by which screening moves each constant.
    pub around: Option<f64>,
}

/// The result of [`sensitivity`].
#[derive(Clone)]
pub struct Sensitivity {
    /// The study that was analysed, without any sampled points.
    pub study: Study,
    /// The method that the study called for.
    pub method: Method,
    /// The runs played, those of pilots included.
    pub runs: u64,
    /// One for each metric that was asked for.
    pub metrics: Vec<Influences>,
}

/// How the parameters were moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Sobol' indices over the varied and the swept parameters.
    Sobol {
        /// The number of settings that were played.
        settings: u64,
    },
    /// Each constant in turn, lower and higher by a share of itself.
    Screening {
        /// That share.
        around: f64,
    },
}

/// What moves one metric.
#[derive(Clone, Debug)]
pub struct Influences {
    /// The metric's index in the schema.
    pub metric: usize,
    /// Whether it varies enough to have shares of variance.
    pub response: Response,
    /// Its mean over all settings, or in screening at the current one.
    pub mean: Option<f64>,
    /// The standard deviation of the expected value over the settings.
    pub spread: Option<f64>,
    /// The share of the variance of single runs that is left when every parameter is fixed.
    pub luck_share: Option<f64>,
    /// The share of the runs that the metric applies to.
    pub applies: f64,
    /// What rare outcomes do to it at the first point, with the current values.
    pub rare_effect: Option<RareEffect>,
    /// The strongest first.
    pub parameters: Vec<Influence>,
}

/// How a metric's expected value responds to the parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    /// It clearly varies, and the shares are known.
    Varies,
    /// The shares are known, but are shares of almost nothing.
    BarelyVaries,
    /// Any change in the expected value is proven tiny beside luck, and there are no shares.
    Flat,
    /// The runs are too few to tell a change from luck, so there are no shares.
    Unclear,
    /// The metric is null at this share of the settings, so there are no shares.
    Missing(f64),
    /// This share of the runs was unfinished, so the mean is not known, and there are no shares.
    Unfinished(f64),
}

/// What one parameter does to one metric.
#[derive(Clone, Debug)]
pub struct Influence {
    /// The parameter, and the values over which it was moved.
    pub varied: Varied,
    /// The first-order index: the share of the variance that it explains alone.
    pub first_order: Option<Estimate>,
    /// The total index: its share with all its interactions. Screening sees none, and repeats the first
    /// order.
    pub total: Option<Estimate>,
    /// In screening, the lower and the higher value.
    pub swing: Option<[Shift; 2]>,
    /// Whether the figures come from the first, rough round of screening.
    pub is_rough: bool,
}

/// One of the two values at which screening tried a constant.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    /// The constant's value.
    pub value: f64,
    /// The change in the metric's mean from the current rules.
    pub change: Option<Estimate>,
}

impl Response {
    fn of(variance: Option<Estimate>, mean: f64, luck: f64) -> Self {
        match variance {
            // The variance must be well above its own noise and above rounding error, or a share of it
            // would mean nothing.
            Some(variance)
                if variance.value > 1.5 * variance.half_width()
                    && variance.value > (1e-12 * mean).powi(2) =>
            {
                if variance.value < BARELY * BARELY * mean * mean {
                    Self::BarelyVaries
                } else {
                    Self::Varies
                }
            }
            Some(variance) if variance.high <= (0.01 * luck).max((1e-12 * mean).powi(2)) => {
                Self::Flat
            }
            _ => Self::Unclear,
        }
    }

    /// Whether the parameters have indices.
    pub fn has_shares(self) -> bool {
        matches!(self, Self::Varies | Self::BarelyVaries)
    }
}

/// How a metric varies. The variances are in the square of `unit`, which keeps them finite.
struct Variances {
    mean: f64,
    unit: f64,
    /// That of the expected value.
    explained: Option<Estimate>,
    /// The mean variance at one setting, and what rare outcomes add to it.
    luck: f64,
    rare_luck: f64,
    /// The share of the runs that the metric applies to.
    applies: f64,
    /// The share of the runs in which it was not final.
    unfinished: f64,
}

impl Influences {
    fn new(metric: usize, found: Variances, mut parameters: Vec<Influence>) -> Self {
        let Variances { mean, unit, explained: variance, luck, rare_luck, applies, unfinished } =
            found;
        // "Flat" is judged without the variance of rare outcomes, because beside a jackpot's any change
        // would look tiny.
        let (response, luck) = (Response::of(variance, mean / unit, luck), luck + rare_luck);
        let response =
            if unfinished > MOST_LOST { Response::Unfinished(unfinished) } else { response };
        let explained = variance.map(|variance| variance.value.max(0.0));
        let swing = |each: &Influence| {
            each.swing
                .iter()
                .flatten()
                .filter_map(|shift| shift.change)
                .map(|change| change.value.abs())
                .sum::<f64>()
        };
        if !response.has_shares() {
            parameters.iter_mut().for_each(|each| (each.first_order, each.total) = (None, None));
        }
        let strength =
            |each: &Influence| (each.total.map_or(0.0, |total| total.value), swing(each));
        parameters.sort_by(|a, b| {
            let (ours, theirs) = (strength(a), strength(b));
            a.is_rough
                .cmp(&b.is_rough)
                .then(theirs.0.total_cmp(&ours.0))
                .then(theirs.1.total_cmp(&ours.1))
        });
        let luck_share = explained.map(|explained| luck / (luck + explained));
        Self {
            metric,
            response,
            mean: Some(mean).filter(|mean| mean.is_finite()),
            spread: explained.map(|explained| explained.sqrt() * unit),
            applies,
            rare_effect: None,
            luck_share: luck_share
                .filter(|share| share.is_finite() && (luck > 0.0 || response.has_shares())),
            parameters,
        }
    }

    fn missing(metric: usize, share: f64, parameters: Vec<Influence>) -> Self {
        let unknown = Variances {
            mean: f64::NAN,
            unit: 1.0,
            explained: None,
            luck: f64::NAN,
            rare_luck: 0.0,
            applies: 0.0,
            unfinished: 0.0,
        };
        Self { response: Response::Missing(share), ..Self::new(metric, unknown, parameters) }
    }
}

/// Sobol' indices if the study varies any parameter, and otherwise a screening of every constant.
pub fn sensitivity(
    study: &Study,
    options: &SensitivityOptions,
    control: &Control,
) -> Result<Sensitivity, RunError> {
    if study.has_listed_points {
        let why = "`sensitivity` chooses its own points, and takes no sheet of them.";
        return Err(crate::BadInput::new(why).with_hint("Give ranges with <vary>.").into());
    }
    let budget = options.budget.unwrap_or(study.default_budget());
    let study = study.unsampled().piloted(budget, control);
    let metrics = study.or_headline(&options.metrics);
    let before = control.runs_played();
    let rare_effects = rare_effects(&study, &metrics, budget, control)?;
    let budget = budget - (control.runs_played() - before);
    let (method, mut metrics) = if study.varied.is_empty() {
        let around = options.around.unwrap_or(DEFAULT_AROUND);
        (Method::Screening { around }, screen::screen(&study, &metrics, around, budget, control)?)
    } else {
        let swept = study.axes.iter().filter(|axis| axis.values.len() > 1);
        let swept = swept.map(|axis| Varied {
            parameter: axis.parameter,
            levels: Levels::Listed(axis.values.clone()),
        });
        let factors: Vec<Varied> = study.varied.iter().cloned().chain(swept).collect();
        sobol::indices(&study, &factors, &metrics, budget, control)?
    };
    metrics.iter_mut().zip(rare_effects).for_each(|(found, effect)| found.rare_effect = effect);
    Ok(Sensitivity { study, method, runs: control.runs_played() - before, metrics })
}

/// What rare outcomes do to each metric. This takes runs of its own, because the analysis plays too few
/// seeds at any one setting to name an outcome.
fn rare_effects(
    study: &Study,
    metrics: &[usize],
    budget: u64,
    control: &Control,
) -> Result<Vec<Option<RareEffect>>, RunError> {
    if !study.weighing.as_ref().is_some_and(|weighing| weighing.expects_rare_rolls) {
        return Ok(Vec::new());
    }
    let blocks = Blocks::whole(
        study.seeds.start..study.seeds.start + (budget / 100).clamp(1, DEFAULT_SEEDS),
    );
    let requests = MetricRequest::for_moments(metrics.iter().copied());
    let measured = measure(study, &[study.values(0)], blocks, &requests, control)?;
    Ok(measured.iter().flatten().flatten().map(Measured::rare_effect).collect())
}
