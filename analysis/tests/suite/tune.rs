use starbalance_analysis::target::Outcome;
use starbalance_analysis::tune::{FeasibleRange, Tuning, tune};
use starbalance_analysis::{Control, Settings, Study};

use crate::support::{Toy, empty_hold, repeat, study, with};

fn wanting(settings: Settings, targets: &[&str]) -> Settings {
    targets.iter().fold(settings, |settings, target| settings.target(target).unwrap())
}

fn tuned(study: &Study, budget: u64) -> Tuning {
    let control = Control::default();
    let tuning = tune(study, Some(budget), &control).unwrap();
    assert!(tuning.runs <= budget && tuning.runs == control.runs_played(), "{} runs", tuning.runs);
    tuning
}

fn values(tuning: &Tuning) -> Vec<f64> {
    tuning.values.iter().map(|tuned| tuned.after).collect()
}

#[test]
fn finds_the_towing_factor_from_any_start_and_range() {
    for (start, range, target) in [
        (1, "1:20", "95000:105000"),
        (17, "0.01:1000", "90000:110000"),
        (2, "0:7.3", "1e5:1e5"),
        (99, "3:9", "99999:100001"),
    ] {
        let settings = with()
            .set("distance", 125)
            .set("engine_class", 5)
            .set("towing.cost_factor", start)
            .vary("towing.cost_factor", range);
        let tuning =
            tuned(&study("towing", wanting(settings, &[&format!("cost={target}")])), 500_000);
        assert_eq!((tuning.is_met(), values(&tuning)), (true, vec![5.0]), "{start}, {range}");
        if start == 1 {
            assert_eq!(tuning.values[0].feasible_range, Some(FeasibleRange::Between(4.75, 5.25)));
        }
    }
}

#[test]
fn a_rate_truly_lands_in_a_narrow_band() {
    let settings = empty_hold(20, 0.1).0.vary("repair.mineral_chance", "0:0.5");
    let base = study("repair", wanting(settings, &["completed=0.495:0.505"]));
    let tries: Vec<Tuning> = (0..100).map(|index| tuned(&repeat(&base, index), 500_000)).collect();
    let lands = |tuning: &&Tuning| (empty_hold(20, values(tuning)[0]).1 - 0.5).abs() <= 0.005;
    assert!(tries.iter().filter(lands).count() >= 95);
    // An even chance is the hardest to confirm.
    assert!(tries.iter().filter(|tuning| tuning.is_met()).count() >= 90);
}

#[test]
fn takes_the_near_edge_of_a_stair_and_tells_its_width() {
    let settings = with().set("mineral_stock", 1000).vary("engineer_skill", "0:250");
    let tuning = tuned(&study("repair", wanting(settings, &["hours=11:13"])), 500_000);
    assert_eq!(
        (values(&tuning), &tuning.values[0].feasible_range),
        (vec![200.0], &Some(FeasibleRange::Between(200.0, 249.0)))
    );
}

#[test]
fn leaves_alone_what_need_not_change() {
    let toy = Toy::amount(3, |x, dice| 10.0 * x[0] + x[1] + dice.roll().unit());
    let settings = with().vary("toy.x0", "0:5").vary("toy.x1", "0:5").vary("toy.x2", "0:5");
    assert_eq!(
        values(&tuned(&toy.study(wanting(settings, &["y=30.5:32.5"])), 500_000)),
        [3.0, 1.0, 1.0]
    );
}

#[test]
fn meets_a_quantile_across_a_sweep_and_picks_a_category() {
    // At most 20 hours for 60 points takes the hull's 25 hours down to 11 or less at skill 150.
    let settings = with()
        .set("system", "hull")
        .sweep("engineer_skill", "150,200")
        .vary("repair.optimum_hours.hull", "1:30");
    let tuning = tuned(&study("repair", wanting(settings, &["hours.p95=:20"])), 500_000);
    assert!(tuning.is_met() && (10.0..=11.1).contains(&values(&tuning)[0]), "{:?}", tuning.values);

    let settings = with().set("mineral_stock", 1000).vary("system", "all");
    let tuning = tuned(&study("repair", wanting(settings, &["hours=55:65"])), 500_000);
    assert_eq!(tuning.setting().next().unwrap().1.to_string(), "hull");
}

#[test]
fn escapes_a_plateau() {
    let toy =
        Toy::amount(2, |x, _| if (x[0] - 8.0).abs() < 1.0 && x[1] > 6.0 { x[1] } else { 0.0 });
    let tuning = tuned(
        &toy.study(wanting(with().vary("toy.x0", "0:10").vary("toy.x1", "0:10"), &["y=8.9:9.1"])),
        1_000_000,
    );
    assert_eq!((tuning.is_met(), values(&tuning)[1]), (true, 9.0));
}

#[test]
fn a_target_out_of_reach_does_not_drag_the_others_out() {
    let settings =
        with().set("distance", 125).vary("towing.cost_factor", "1:20").vary("engine_class", "1:5");
    let tuning = tuned(
        &study("towing", wanting(settings, &["cost=95000:105000", "days=0:0.01"])),
        1_000_000,
    );
    let outcomes: Vec<_> = tuning.results.iter().map(|result| result.outcome).collect();
    assert_eq!(outcomes, [Outcome::Pass, Outcome::Fail]);

    let settings = with().set("distance", 125).vary("towing.cost_factor", "1:20");
    let tuning = tuned(&study("towing", wanting(settings, &["cost=1e7:2e7"])), 500_000);
    assert_eq!(
        (tuning.is_met(), values(&tuning), tuning.values[0].is_at_end),
        (false, vec![20.0], true)
    );
}

#[test]
fn finds_the_one_stair_on_which_whole_numbers_meet_two_targets() {
    let settings = with()
        .vary("damage", "10:90")
        .vary("engineer_skill", "0:250")
        .vary("mineral_stock", "0:30");
    let tuning = tuned(
        &study("repair", wanting(settings, &["completed=0.69:0.71", "hours=30.5:31.5"])),
        4_000_000,
    );
    let [damage, skill, stock] = values(&tuning)[..] else { panic!() };
    assert!(
        tuning.is_met()
            && (69.0..=71.0).contains(&damage)
            && (50.0..100.0).contains(&skill)
            && stock == 14.0
    );
}

#[test]
fn a_band_with_one_end_gets_no_more_change_than_it_needs() {
    let tow = with().set("distance", 100).vary("towing.cost_factor", "1:20");
    assert_eq!(values(&tuned(&study("towing", wanting(tow, &["cost=:245000"])), 500_000)), [5.0]);
    let duel = with().vary("duel.base_damage", "");
    assert_eq!(values(&tuned(&study("duel", wanting(duel, &["rounds.p95=:6"])), 500_000)), [15.0]);
    let repair = with().vary("repair.mineral_chance", "0:0.2");
    let chance =
        values(&tuned(&study("repair", wanting(repair, &["completed=0.96:"])), 500_000))[0];
    assert!((0.029..0.036).contains(&chance), "{chance}");
}

#[test]
fn the_range_for_an_extreme_does_not_stop_where_more_cannot_hurt() {
    let settings = with().vary("mineral_stock", "0:100");
    let tuning =
        tuned(&study("repair", wanting(settings, &["percent_repaired.min=60:"])), 4_000_000);
    assert!(
        matches!(tuning.values[0].feasible_range, Some(FeasibleRange::Between(34.0..=50.0, 100.0))),
        "{:?}",
        tuning.values
    );
}

#[test]
fn a_slope_that_noise_hides_does_not_send_a_needed_change_home() {
    let toy = Toy::new(2, starbalance_sim::MetricKind::Flag, |x, dice| {
        // Luck that no two settings share, as in a long war.
        f64::from(
            (dice.roll().unit() + 1e3 * (x[0] + x[1])).fract() < 0.9 - 0.06 * x[0] - 0.01 * x[1],
        )
    });
    let base =
        toy.study(wanting(with().vary("toy.x0", "1:5").vary("toy.x1", "1:2"), &["y=0.6:0.66"]));
    assert!((0..20).filter(|&index| tuned(&repeat(&base, index), 40_000).is_met()).count() >= 17);
}
