use starbalance_analysis::compare::ranking::rank;
use starbalance_analysis::compare::{CompareOptions, Difference, Doubt, Verdict, compare};
use starbalance_analysis::{Control, Study};

use crate::support::{Toy, changed, study, with};

fn first_row(a: &Study, (name, value): (&str, f64), options: CompareOptions) -> Difference {
    compare(a, &changed(a, name, value), &options, &Control::default()).unwrap().rows.remove(0)
}

#[test]
fn pairing_saves_at_least_four_times_the_runs() {
    for (model, change) in [
        ("repair", ("repair.mineral_chance", 0.073)),
        ("duel", ("duel.critical_chance", 0.055)),
        ("weather", ("weather.shift_chance", 0.103)),
    ] {
        let a = study(model, with().seeds(20_000));
        let options =
            CompareOptions { metrics: vec![a.schema().headline()], ..CompareOptions::default() };
        let saving = first_row(&a, change, options).pair.saving().unwrap();
        assert!(saving >= 4.0, "{model}: {saving}");
    }
}

#[test]
fn a_few_quiet_runs_decide_nothing() {
    let verdict = |seeds| {
        first_row(
            &Toy::coin().study(with().set("toy.x0", 0).seeds(seeds)),
            ("toy.x1", 2.0),
            CompareOptions::default(),
        )
        .verdict
    };
    assert_eq!(
        [verdict(1), verdict(99), verdict(100)],
        [
            Verdict::Undecided(Doubt::TooFewRuns),
            Verdict::Undecided(Doubt::TooFewRuns),
            Verdict::Same
        ]
    );
}

#[test]
fn a_stated_tolerance_makes_a_small_change_the_same() {
    let a = Toy::amount(1, |x, dice| x[0] + dice.roll().unit())
        .study(with().set("toy.x0", 100).seeds(1000));
    let verdict = |tolerance| {
        first_row(&a, ("toy.x0", 99.5), CompareOptions { tolerance, ..CompareOptions::default() })
            .verdict
    };
    assert_eq!(
        [None, Some(0.001), Some(0.01)].map(verdict),
        [Verdict::Lower, Verdict::Lower, Verdict::Same]
    );
}

#[test]
fn a_metric_that_applies_on_one_side_only_has_no_difference() {
    let a = Toy::amount(1, |x, _| x[0].sqrt()).study(with().seeds(500));
    let row = first_row(&a, ("toy.x0", -1.0), CompareOptions::default());
    assert_eq!(
        (row.diff, row.verdict, row.pair.sides.map(|side| side.n)),
        (None, Verdict::Undecided(Doubt::NoData), [500, 0])
    );
}

#[test]
fn a_ranking_groups_ties_and_names_what_is_never_best() {
    // Options 1 and 2 have the same mean under different luck; `toy.x1` turns the order round.
    let toy = Toy::amount(2, |x, dice| {
        x[1] * [5.0, 3.0, 3.0, 1.0][x[0] as usize] + (dice.roll().unit() + x[0] / 7.0).fract()
    });
    let ranked = |signs| {
        let study = toy.study(with().sweep("toy.x0", "0,1,2,3").sweep("toy.x1", signs).seeds(2000));
        rank(&study, &[0], &CompareOptions::default(), &Control::default()).unwrap()
    };
    let one_way = ranked("1");
    let ranks: Vec<_> =
        one_way.contests[0].standings.iter().map(|standing| standing.rank.unwrap()).collect();
    assert_eq!((ranks, one_way.dominant(), one_way.never_best()), (vec![1, 2, 2, 4], None, vec![]));
    let twice = ranked("1,2");
    assert_eq!((twice.dominant(), twice.never_best()), (Some(0), vec![1, 2, 3]));
    let both_ways = ranked("1,-1");
    assert_eq!((both_ways.dominant(), both_ways.never_best()), (None, vec![1, 2]));
}
