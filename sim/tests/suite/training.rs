use starbalance_sim::games::starflight::{Course, Graduation, TrainingRules, days_to_reach, train};
use starbalance_sim::prelude::*;

use crate::support::play;

fn worked_example(cancelled_after: u32) -> Graduation {
    let course = Course { booked_days: days_to_reach(225, 100, 7), cancelled_after };
    assert_eq!(course.booked_days, 18);
    train(&TrainingRules::defaults(), (100, 200), 7, course, &mut Silent)
}

#[test]
fn the_worked_example_books_18_days_and_uses_15() {
    assert_eq!(
        worked_example(u32::MAX),
        Graduation { skill: 200, days: 15, cost: 4500.0, refund: 900.0 }
    );
}

#[test]
fn cancelling_keeps_the_days_trained_and_refunds_the_rest() {
    assert_eq!(worked_example(4), Graduation { skill: 128, days: 4, cost: 1200.0, refund: 4200.0 });
}

/// The means of initial skill, final skill, days and refunded days, by listing every recruit.
fn enumerate(start: i32, top: i32, rate: i32, candidates: i32) -> [f64; 4] {
    let tenths = |count: i32| (count * top + 5) / 10;
    let (ceilings, initials) = (tenths(9)..=tenths(11), start..=(3 * start).max(70));
    let capped: Vec<i32> = ceilings
        .flat_map(|ceiling| initials.clone().map(move |initial| initial.min(ceiling).min(250)))
        .collect();
    let best_at_most = |skill| {
        (capped.iter().filter(|&&each| each <= skill).count() as f64 / capped.len() as f64)
            .powi(candidates)
    };
    let (limits, mut means) = (tenths(7)..=tenths(9), [0.0; 4]);
    for initial in 0..=250 {
        let weight = (best_at_most(initial) - best_at_most(initial - 1))
            / (3 * limits.clone().count()) as f64;
        for (limit, own_rate) in
            limits.clone().flat_map(|limit| (rate - 1..=rate + 1).map(move |own| (limit, own)))
        {
            let days_to =
                |goal| (0..).find(|day| rate == 0 || initial + day * own_rate >= goal).unwrap();
            let skill = if rate == 0 { initial } else { initial.max(limit) };
            let values = [initial, skill, days_to(limit), days_to(tenths(9)) - days_to(limit)];
            means
                .iter_mut()
                .zip(values)
                .for_each(|(mean, value)| *mean += weight * f64::from(value));
        }
    }
    means
}

#[test]
fn means_agree_with_enumeration() {
    for (settings, [start, top, rate, candidates], daily_cost) in [
        ("", [50, 250, 6, 1], 300.0),
        ("candidates=5 training.daily_cost=120.5", [50, 250, 6, 5], 120.5),
        ("race=elowan skill=science candidates=2", [10, 150, 10, 2], 300.0),
        ("race=thrynn skill=medicine", [0, 100, 7, 1], 300.0),
        ("race=android candidates=3", [150, 150, 0, 3], 300.0),
        (
            "race.initial.velox.navigation=60 race.maximum.velox.navigation=125",
            [60, 125, 6, 1],
            300.0,
        ),
    ] {
        let [initial, skill, days, refunded] = enumerate(start, top, rate, candidates);
        play("training", settings)
            .assert_mean("initial_skill", initial)
            .assert_mean("final_skill", skill)
            .assert_mean("days", days)
            .assert_mean("cost", days * daily_cost)
            .assert_mean("refund", refunded * daily_cost);
    }
}

#[test]
fn an_android_never_trains() {
    play("training", "race=android")
        .assert_always("days", 0.0)
        .assert_always("cost", 0.0)
        .assert_always("refund", 0.0);
}
