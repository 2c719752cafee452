//! Intervals cover the truth, and verdicts raise few false alarms, over 1,000 repeats on fresh seeds.
//! `cargo test -p starbalance-analysis coverage -- --nocapture` prints the shares.

use rayon::prelude::*;
use starbalance_analysis::compare::{CompareOptions, Comparison, compare};
use starbalance_analysis::precision::{Precision, run_to_precision};
use starbalance_analysis::{Control, Study, run};

use crate::support::{Toy, changed, empty_hold, repeat, study, with};

fn share(name: &str, holds: impl Fn(u64) -> bool + Sync) -> f64 {
    let share = (0..1000).into_par_iter().filter(|&index| holds(index)).count() as f64 / 1000.0;
    println!("{name}: {share}");
    share
}

#[track_caller]
fn assert_covers(name: &str, truth: f64, interval: impl Fn(u64) -> [f64; 2] + Sync) {
    let covered = share(name, |index| {
        let [low, high] = interval(index);
        low <= truth && truth <= high
    });
    assert!(covered >= 0.93, "{name}: {covered}");
}

fn compared(a: &Study, b: &Study, index: u64) -> Comparison {
    compare(&repeat(a, index), b, &CompareOptions::default(), &Control::default()).unwrap()
}

/// Worth 1,000 with the chance `toy.x0`.
fn jackpot() -> Toy {
    Toy::amount(1, |x, dice| 1000.0 * f64::from(dice.chance(x[0])))
}

#[test]
fn run_covers() {
    let (settings, completed) = empty_hold(20, 0.05);
    let repair = study("repair", settings.seeds(1000));
    let points = (1..=20).map(|point| 0.95_f64.powi(point)).sum();
    for (name, metric, truth) in [("run, flag", 0, completed), ("run, count", 2, points)] {
        assert_covers(name, truth, |index| {
            run(&repeat(&repair, index)).unwrap().points[0].summaries[metric].interval().unwrap()
        });
    }
}

#[test]
fn precision_covers_and_is_reached() {
    for (name, toy, chance, scale, half_width, is_relative) in [
        ("precision, even chance", Toy::coin(), 0.5, 1.0, 0.02, false),
        ("precision, 1% event", Toy::coin(), 0.01, 1.0, 0.005, false),
        ("precision, 1% event, relative", Toy::coin(), 0.01, 1.0, 0.3, true),
        ("precision, 1% jackpot", jackpot(), 0.01, 1000.0, 10.0, false),
    ] {
        let (base, precision) = (
            toy.study(with().set("toy.x0", chance)),
            Precision { metric: 0, half_width, is_relative },
        );
        assert_covers(name, chance * scale, |index| {
            let result = run_to_precision(
                &repeat(&base, index),
                &[precision],
                1_000_000,
                &Control::default(),
            )
            .unwrap();
            assert!(
                precision.excess(&result) <= 1.0 && result.runs() < 100_000,
                "{name}: {}",
                result.runs()
            );
            result.points[0].summaries[0].interval().unwrap()
        });
    }
}

#[test]
fn compare_covers() {
    let ((settings, before), (_, after)) = (empty_hold(20, 0.05), empty_hold(20, 0.055));
    let repair = study("repair", settings.seeds(1000));
    let at = |toy: Toy, value: f64| toy.study(with().set("toy.x0", value).seeds(1000));
    // The mean of a uniform number, given that it is under x, is x / 2.
    let under = Toy::amount(1, |x, dice| {
        Some(dice.roll().unit()).filter(|&unit| unit < x[0]).unwrap_or(f64::NAN)
    });
    for (name, a, (constant, value), truth) in [
        ("compare, repair", repair, ("repair.mineral_chance", 0.055), after - before),
        ("compare, rare flag", at(Toy::coin(), 0.002), ("toy.x0", 0.004), 0.002),
        ("compare, rare jackpot", at(jackpot(), 0.01), ("toy.x0", 0.012), 2.0),
        ("compare, nulls", at(under, 0.5), ("toy.x0", 0.6), 0.05),
    ] {
        let b = changed(&a, constant, value);
        assert_covers(name, truth, |index| {
            compared(&a, &b, index).rows[0].diff.unwrap().interval()
        });
    }
}

#[test]
fn a_change_that_leaves_every_mean_is_seldom_called_different() {
    // Another `toy.x0` turns the same uniform number around a circle.
    let turned = Toy::amount(1, |x, dice| (dice.roll().unit() + x[0]).fract());
    let mut many = with().seeds(1000);
    for tenth in 1..10 {
        many = many.derive(&format!("under_{tenth} = y < 0.{tenth}")).unwrap();
    }
    for (name, settings) in
        [("false alarms, one metric", with().seeds(1000)), ("false alarms, ten metrics", many)]
    {
        let a = turned.study(settings);
        let b = changed(&a, "toy.x0", 1.37);
        let alarms = share(name, |index| {
            compared(&a, &b, index).rows.iter().any(|row| row.verdict.is_a_move())
        });
        assert!(alarms <= 0.07, "{name}: {alarms}");
    }
}
