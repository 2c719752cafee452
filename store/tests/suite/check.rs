use std::sync::Arc;

use rayon::prelude::*;
use starbalance_analysis::check::{Case, CheckOptions, Status, Suite, check};
use starbalance_analysis::{Control, Settings, Study};
use starbalance_sim::Simulator;

use crate::support::{CATALOG, Toy, repeat};

fn scenario(toy: &Toy, text: &str) -> Study {
    let scenario =
        starbalance_store::parse_scenario("toy.toml".as_ref(), &format!("model = 'toy'\n{text}"))
            .unwrap();
    Study::on(
        Arc::new(toy.clone()) as Arc<dyn Simulator>,
        &CATALOG,
        &scenario,
        &Settings::default(),
    )
    .unwrap()
}

fn checked(studies: impl IntoIterator<Item = Study>, budget: u64) -> Suite {
    let case = |study| Case { path: "toy.toml".into(), folder: "toy".into(), study: Ok(study) };
    let options = CheckOptions { budget: Some(budget), skips_remedies: true, ..Default::default() };
    check(&studies.into_iter().map(case).collect::<Vec<_>>(), &options, &Control::default())
        .unwrap()
}

/// `targets` each go under `[[target]]` and `metric = 'y'`.
fn statuses(toy: &Toy, head: &str, targets: &[&str]) -> Vec<Status> {
    let targets: String =
        targets.iter().map(|target| format!("[[target]]\nmetric = 'y'\n{target}\n")).collect();
    checked([scenario(toy, &format!("{head}\n{targets}"))], 1_000_000)
        .judgements()
        .map(|each| each.status)
        .collect()
}

/// Each target has luck of its own. A fifth hold with no margin at all, and the rest by 0.1 to 4 points.
#[test]
fn fifty_true_targets_seldom_fail_and_a_clear_miss_always_does() {
    let jackpot = Toy::amount(1, |x, dice| dice.chance(x[0]).into());
    let holding = |at: usize| {
        let (chance, margin) = ([0.5, 0.1, 0.02][at % 3], [0.0, 0.001, 0.005, 0.02, 0.04][at % 5]);
        let band = if at.is_multiple_of(2) {
            format!("max = {}", chance + margin)
        } else {
            format!("min = {}", f64::max(chance - margin, 0.0))
        };
        scenario(
            &if at % 4 < 2 { Toy::coin() } else { jackpot.clone() },
            &format!("seeds = 500\nset.toy.x0 = {chance}\n[[target]]\nmetric = 'y'\n{band}"),
        )
    };
    let missed = scenario(
        &Toy::coin(),
        "seeds = 500\nset.toy.x0 = 0.5\n[[target]]\nmetric = 'y'\nmin = 0.53",
    );
    let studies: Vec<Study> = (0..50).map(holding).chain([missed]).collect();
    let has_false_alarm = |&index: &u64| {
        let suite =
            checked((0..).zip(&studies).map(|(at, study)| repeat(study, 51 * index + at)), 32_000);
        let statuses: Vec<Status> = suite.judgements().map(|each| each.status).collect();
        assert_eq!(statuses[50], Status::Fail);
        statuses[..50].contains(&Status::Fail)
    };
    let alarms = (0..200).into_par_iter().filter(has_false_alarm).count();
    println!("suites with a false alarm: {alarms} of 200");
    assert!(alarms <= 10);
}

#[test]
fn seeds_are_added_until_the_band_is_cleared_or_the_budget_is_spent() {
    let targets = ["min = 0.3", "min = 0.495", "min = 0.5", "min = 0.505"];
    assert_eq!(
        statuses(&Toy::coin(), "seeds = 100\nset.toy.x0 = 0.5", &targets),
        [Status::Pass, Status::Pass, Status::Undecided, Status::Fail]
    );
}

#[test]
fn a_rare_loss_is_waited_for() {
    let toy = Toy::amount(1, |_, dice| if dice.chance(1e-4) { -1e6 } else { 10.0 });
    assert_eq!(statuses(&toy, "seeds = 100", &["min = 0"]), [Status::Fail]);
    assert_eq!(
        statuses(
            &toy,
            "",
            &["stat = 'min'\nmin = 0", "stat = 'max'\nmax = 10", "stat = 'p01'\nmin = 10"]
        ),
        [Status::Fail, Status::Pass, Status::Pass]
    );
}

#[test]
fn a_target_that_measures_nothing_never_passes() {
    let never = Toy::amount(1, |_, _| f64::NAN);
    assert_eq!(
        statuses(&never, "", &["min = 0", "min = 0\nknown = 'no data'"]),
        [Status::Undecided; 2]
    );
    let targets = [
        "max = 1\nwhere.toy.x0 = 0.7",
        "rises_with = 'toy.x1'",
        "max = 0\nwhere.toy.x0 = 0.7\nknown = 'no point'",
    ];
    assert_eq!(
        statuses(&Toy::coin(), "sweep.toy.x0 = [0.1, 0.2]", &targets),
        [Status::Undecided; 3]
    );
}

#[test]
fn a_known_miss_passes_the_gate_and_is_flagged_once_it_holds() {
    assert_eq!(
        statuses(
            &Toy::coin(),
            "set.toy.x0 = 0.5",
            &["min = 0.9\nknown = 'hard'", "min = 0.1\nknown = 'hard'"]
        ),
        [Status::KnownMiss, Status::NowHolds]
    );
}

#[test]
fn a_rise_may_have_flat_stairs_but_no_dip_and_must_get_somewhere() {
    let toy =
        Toy::amount(1, |x, dice| [1.0, 1.0, 2.0, 3.0, 2.9][x[0] as usize] + dice.roll().unit());
    for (values, expected) in [
        ("[3, 0, 1, 2]", [Status::Pass, Status::Fail]),
        ("[0, 3, 4]", [Status::Fail; 2]),
        ("[0, 1]", [Status::Fail; 2]),
        ("[3, 4]", [Status::Fail, Status::Pass]),
    ] {
        assert_eq!(
            statuses(
                &toy,
                &format!("sweep.toy.x0 = {values}"),
                &["rises_with = 'toy.x0'", "falls_with = 'toy.x0'"]
            ),
            expected,
            "{values}"
        );
    }
}

#[test]
fn a_spread_is_judged_at_each_setting_of_the_other_axes() {
    let toy = Toy::amount(2, |x, dice| x[0] * x[1] * 2.0 * dice.roll().unit());
    let targets = [
        "across = 'toy.x0'\nmax_ratio = 1.5",
        "across = 'toy.x0'\nmax_ratio = 1.35",
        "across = 'toy.x1'\nmax_ratio = 1.5",
    ];
    assert_eq!(
        statuses(&toy, "sweep.toy.x0 = [12, 10, 14]\nsweep.toy.x1 = [1, 9]", &targets),
        [Status::Pass, Status::Fail, Status::Fail]
    );
}

#[test]
fn a_step_far_smaller_than_the_luck_is_decided_on_paired_seeds() {
    let toy = Toy::amount(1, |x, dice| x[0] + 1000.0 * dice.roll().unit());
    let targets = ["rises_with = 'toy.x0'", "falls_with = 'toy.x0'"];
    assert_eq!(
        statuses(&toy, "sweep.toy.x0 = [0, 0.1, 0.2]", &targets),
        [Status::Pass, Status::Fail]
    );
}

#[test]
fn an_extreme_fails_on_a_run_that_another_target_asked_for() {
    let targets = ["stat = 'max'\nmax = 0", "max = 0.0002"];
    assert_eq!(
        statuses(&Toy::coin(), "seeds = 10\nset.toy.x0 = 0.0001", &targets),
        [Status::Fail, Status::Pass]
    );
}

#[test]
fn too_few_runs_never_pass_by_running_out() {
    let rare = Toy::amount(1, |_, dice| 1000.0 * f64::from(dice.roll().is_under(0.001)));
    let text = "seeds = 10000\n[[target]]\nmetric = 'y'\nmax = 0.1\n[[target]]\nmetric = 'y'\nstat = 'max'\nmax = 0\nknown = 'x'";
    let starved: Vec<_> =
        checked([scenario(&rare, text)], 20).judgements().map(|each| each.status).collect();
    assert_eq!(starved, [Status::Undecided, Status::KnownOpen]);
    let seldom = Toy::amount(1, |_, dice| if dice.roll().is_under(1e-5) { 0.0 } else { f64::NAN });
    assert_eq!(statuses(&seldom, "", &["max = 1"]), [Status::Undecided]);
}
