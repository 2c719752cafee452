//! Summaries of known numbers, through the whole parallel path.

use std::ops::Range;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use starbalance_analysis::summary::interval::Confidence;
use starbalance_analysis::{PointResult, RunError, Study, Summary, run};
use starbalance_sim::metric::neutral;
use starbalance_sim::{
    Batch, Conflict, Luck, Metric, MetricKind, Prepared, Replay, Schema, Simulator,
};

/// A model whose run for seed `s` is the `s`th of some values.
#[derive(Clone)]
struct Listed(Schema, Arc<Vec<f64>>);

impl Simulator for Listed {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn luck(&self) -> Luck {
        Luck::Unknown
    }

    fn prepare(&self, _: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        Ok(Box::new(self.clone()))
    }
}

impl Prepared for Listed {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        let values = &self.1[seeds.start as usize..seeds.end as usize];
        batch.start(seeds, 1)[0][..values.len()].copy_from_slice(values);
    }

    fn replay(&self, seed: u64) -> Replay {
        Replay { events: Vec::new(), metrics: vec![self.1[seed as usize]], fault: None }
    }
}

fn try_play(
    values: &[f64],
    kind: MetricKind,
    batch_seeds: u64,
    threads: usize,
) -> Result<PointResult, RunError> {
    let metrics = vec![Metric { kind, nullable: true, ..neutral("") }];
    let schema = Schema {
        name: "listed".into(),
        game: "".into(),
        doc: "".into(),
        parameters: Vec::new(),
        metrics,
        timeline: None,
        batch_seeds,
    };
    let model = Arc::new(Listed(schema, Arc::new(values.to_vec())));
    let study = Study::of(model).with_seeds(0..values.len() as u64);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    Ok(pool.install(|| run(&study))?.points.remove(0))
}

fn summarise(values: &[f64], kind: MetricKind) -> Summary {
    try_play(values, kind, 64, 2).unwrap().summaries[0]
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64, allowed: f64) {
    assert!((found.unwrap() - expected).abs() <= allowed, "{found:?} is not {expected}");
}

#[test]
fn large_values_that_differ_little_keep_their_deviation_through_any_merge() {
    let values: Vec<f64> =
        [10_000_000.2].into_iter().chain([10_000_000.1, 10_000_000.3].repeat(500)).collect();
    for (batch_seeds, threads) in [(1024, 1), (1, 2), (3, 7), (64, 2)] {
        let summary =
            try_play(&values, MetricKind::Amount, batch_seeds, threads).unwrap().summaries[0];
        assert_near(summary.get("sd"), 0.1, 1e-9);
        assert_near(summary.mean(), 10_000_000.2, 4e-9);
    }
}

#[test]
fn a_constant_has_no_deviation_and_one_run_has_none_to_tell() {
    let constant = summarise(&[0.1; 999], MetricKind::Amount);
    assert_eq!(
        (constant.mean(), constant.get("sd"), constant.interval()),
        (Some(0.1), Some(0.0), Some([0.1; 2]))
    );
    let single = summarise(&[4.0], MetricKind::Count);
    assert_eq!(
        (single.mean(), single.get("sd"), single.interval(), single.get("p95")),
        (Some(4.0), None, None, Some(4.0))
    );
}

#[test]
fn a_metric_that_never_applies_is_all_null() {
    for kind in [MetricKind::Flag, MetricKind::Amount] {
        let summary = summarise(&[f64::NAN; 100], kind);
        assert_eq!((summary.n, summary.statistics()), (0, [None; 12]));
    }
}

#[test]
fn an_infinite_metric_is_an_error_with_its_seed() {
    let outcome = try_play(&[1.0, f64::NAN, f64::INFINITY], MetricKind::Amount, 2, 1);
    assert!(outcome.unwrap_err().to_string().ends_with("no finite value at seed 2"));
}

/// The expected figures here and below are from SciPy.
#[test]
fn flags_get_wilson_intervals() {
    let never = summarise(&[0.0; 1000], MetricKind::Flag);
    assert_eq!(never.get("ci_low"), Some(0.0));
    assert_near(never.get("ci_high"), 0.003_826_758, 1e-9);
    let sometimes =
        summarise(&[[1.0; 81].as_slice(), &[0.0; 182], &[f64::NAN; 5]].concat(), MetricKind::Flag);
    assert_eq!(
        (sometimes.n, sometimes.get("p50"), sometimes.get("p75")),
        (263, Some(0.0), Some(1.0))
    );
    assert_near(sometimes.get("ci_low"), 0.255_288_5, 1e-7);
    assert_near(sometimes.get("ci_high"), 0.366_209_6, 1e-7);
}

#[test]
fn other_means_get_t_intervals() {
    for (n, factor) in [
        (2, 12.706_204_736),
        (10, 2.262_157_163),
        (1000, 1.962_341_461),
        (1001, 1.962_339_081),
        (100_000_000, 1.959_964_008),
    ] {
        assert_near(Confidence::PLAIN.t_factor(n), factor, 2e-9);
    }
    assert_near(
        summarise(&[1.0, 3.0, 5.0], MetricKind::Count).get("ci_high"),
        3.0 + 4.302_652_730 * (4.0_f64 / 3.0).sqrt(),
        1e-8,
    );
}

#[test]
fn a_few_equal_prizes_get_the_interval_of_a_poisson_count() {
    let mut values = vec![0.0; 100_000];
    (0..10).for_each(|prize| values[9973 * prize] = 100_000.0);
    let summary = summarise(&values, MetricKind::Amount);
    assert_near(summary.get("ci_low"), 4.7954, 0.01);
    assert_near(summary.get("ci_high"), 18.3904, 0.01);
}

#[test]
fn a_verdict_on_a_flag_gets_the_interval_of_clopper_and_pearson() {
    for (yes, n, ends) in [
        (0, 10, [0.0, 0.308_497_107_8]),
        (1, 10, [0.002_528_578_5, 0.445_016_117_0]),
        (5, 10, [0.187_086_028_4, 0.812_913_971_6]),
        (500, 1000, [0.468_549_172_9, 0.531_450_827_0]),
    ] {
        let found = Confidence::PLAIN.exact().share(yes, n);
        (0..2).for_each(|end| assert_near(Some(found[end]), ends[end], 1e-9));
    }
}

#[test]
fn quantiles_get_order_statistic_intervals() {
    assert_eq!(Confidence::PLAIN.quantile_ranks(0.5, 100), [40, 61]);
    assert_eq!(Confidence::PLAIN.quantile_ranks(0.5, 10_000), [4902, 5099]);
    let values: Vec<f64> = (1..=20).map(f64::from).collect();
    let intervals = summarise(&values, MetricKind::Count).quantile_intervals();
    assert_eq!(
        [intervals[0], intervals[2], intervals[4]],
        [[None, Some(4.0)], [Some(6.0), Some(15.0)], [Some(17.0), None]]
    );
}

fn value() -> impl Strategy<Value = f64> {
    prop_oneof![
        (-2000..=2000).prop_map(f64::from),
        -1e9..1e9,
        0.99..1.01,
        Just(0.0),
        Just(f64::NAN)
    ]
}

fn stretch() -> impl Strategy<Value = Vec<f64>> {
    let around = |middle: i32| {
        let whole = (middle - 12..middle + 12).prop_map(f64::from);
        prop::collection::vec(prop_oneof![9 => whole, 1 => Just(f64::NAN)], 1..300)
    };
    let fractions = prop_oneof![(-40..40).prop_map(|tenths| f64::from(tenths) / 10.0), Just(-0.0)];
    prop_oneof![
        around(0),
        around(-32_755),
        around(32_755),
        around(65_536),
        prop::collection::vec(Just(0.0), 1..100),
        around(-65_536),
        prop::collection::vec(fractions, 1..300)
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn summaries_agree_with_sorting_at_any_thread_count(values in prop::collection::vec(value(), 30..3000), batch_seeds in 1_u64..40) {
        let point = try_play(&values, MetricKind::Amount, batch_seeds, 1).unwrap();
        let parallel = try_play(&values, MetricKind::Amount, batch_seeds, 5).unwrap();
        prop_assert_eq!(format!("{point:?}"), format!("{parallel:?}"));

        let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_by(f64::total_cmp);
        let (summary, n) = (point.summaries[0], sorted.len());
        let mean = sorted.iter().sum::<f64>() / n as f64;
        let sd = (sorted.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (n - 1) as f64).sqrt();
        prop_assert_eq!((summary.n, summary.get("min"), summary.get("max")), (n as u64, Some(sorted[0]), Some(sorted[n - 1])));
        assert_near(summary.mean(), mean, 1e-12 * sd);
        assert_near(summary.get("sd"), sd, 1e-12 * sd);
        for percent in [5, 25, 50, 75, 95] {
            let exact = sorted[(1..=n).position(|count| 100 * count >= percent * n).unwrap()];
            assert_near(summary.get(&format!("p{percent:02}")), exact, 0.001 * exact.abs());
        }
        let examples = point.examples.unwrap();
        prop_assert_eq!(Some(examples.median.value), summary.get("p50"));
        for run in [examples.worst, examples.median, examples.best] {
            prop_assert_eq!(values.iter().position(|&value| value == run.value), Some(run.seed as usize));
        }
    }

    /// Stretches of whole numbers and of fractions are counted in different ways.
    #[test]
    fn each_bucket_has_its_runs_its_ends_and_the_first_seed_of_its_lowest(stretches in prop::collection::vec(stretch(), 1..8), batch_seeds in 3_u64..70) {
        let values = stretches.concat();
        let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        sorted.sort_by(f64::total_cmp);
        let point = try_play(&values, MetricKind::Amount, batch_seeds, 1).unwrap();
        prop_assert_eq!(&point.distributions, &try_play(&values, MetricKind::Amount, 1024, 2).unwrap().distributions);
        let mut rest = &sorted[..];
        for bucket in point.distributions[0].buckets() {
            let own;
            (own, rest) = rest.split_at(bucket.runs as usize);
            prop_assert_eq!([bucket.lowest.value, bucket.highest], [own[0], own[own.len() - 1]]);
            prop_assert_eq!(values.iter().position(|&value| value == own[0]), Some(bucket.lowest.seed as usize));
            let widest = (0.001 * own[0].abs()).min(0.004 * (sorted[sorted.len() - 1] - sorted[0]));
            prop_assert!(bucket.highest - own[0] <= widest && rest.first().is_none_or(|&next| next > bucket.highest));
        }
        prop_assert!(rest.is_empty());
    }

    #[test]
    fn quantiles_of_whole_numbers_up_to_2000_are_exact(mut wholes in prop::collection::vec(-2000..=2000, 100)) {
        let summary = summarise(&wholes.iter().copied().map(f64::from).collect::<Vec<_>>(), MetricKind::Count);
        wholes.sort_unstable();
        for percent in [5, 25, 50, 75, 95] {
            prop_assert_eq!(summary.get(&format!("p{percent:02}")), Some(f64::from(wholes[percent - 1])));
        }
    }
}
