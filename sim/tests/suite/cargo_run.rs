use crate::support::{play, play_seeds, prepare};

const QUIET: &str = "cargo_run.event_chance.shopping.spoilage=0 \
                     cargo_run.event_chance.shopping.breakdown=0 \
                     cargo_run.event_chance.shopping.bargain=0";

#[test]
fn means_agree_with_the_closed_form() {
    for (mission, fee, patrol) in [("shopping", 1000.0, 0.0), ("smuggling", 1400.0, 0.15)] {
        for (engineering, luck, legs) in [(17, 17, 3), (4, 22, 6), (40, 12, 1)] {
            let standing = |statistic: i32| f64::from(statistic - 10) / 15.0;
            let fails = |statistic| 1.0 - standing(statistic).clamp(0.0, 1.0);
            let slips_by: f64 = 1.0 - patrol * fails(luck);
            let arrives = slips_by.powi(legs);
            let legs_flown: f64 = (0..legs).map(|before| slips_by.powi(before)).sum();
            let cargo = (1.0 - 0.2 * fails(engineering) * 0.25).powi(legs);
            let extras = 0.1 * (200.0 * (1.0 - fails(luck)) - 150.0 * fails(engineering));
            let pay = fee * (1.0 + 0.2 * standing(engineering)) * cargo * arrives
                + extras * legs_flown
                - 500.0 * (1.0 - arrives);
            let inputs = format!("engineering={engineering} luck={luck} legs={legs}");
            play("cargo_run", &format!("mission={mission} {inputs}"))
                .assert_mean("pay", pay)
                .assert_mean("caught", 1.0 - arrives)
                .assert_mean("delivered", cargo)
                .assert_mean("events", (0.4 + patrol) * legs_flown);
        }
    }
}

#[test]
fn the_range_of_a_check_follows_the_community() {
    let later = "community.typical.low=30 community.typical.high=40";
    let by_widths = format!("{later} community.widening=widths");
    for (community, low, high) in [("", 10, 25), (later, 25, 45), (&by_widths, 20, 50)] {
        let at = |statistic: i32| {
            let settings = format!("{community} engineering={statistic} luck={statistic}");
            play_seeds("cargo_run", &settings, 20_000)
        };
        assert_eq!(at(low).mean("checks_passed"), 0.0);
        assert_eq!(at(high).mean("checks_passed"), 1.0);
        at(low + 5).assert_mean("checks_passed", 5.0 / f64::from(high - low));
    }
}

#[test]
fn outliers_are_paid_beyond_the_range_unless_the_rule_is_off() {
    for (engineering, keeps, pay) in
        [(40, true, 1400.0), (40, false, 1200.0), (4, true, 920.0), (4, false, 1000.0)]
    {
        let settings =
            format!("{QUIET} engineering={engineering} community.keeps_outliers={keeps}");
        play_seeds("cargo_run", &settings, 20)
            .assert_always("pay", pay)
            .assert_always("checks_passed", f64::NAN);
    }
}

#[test]
fn a_seizure_ends_the_mission() {
    let settings = format!("{QUIET} cargo_run.event_chance.shopping.patrol=1 luck=10");
    play_seeds("cargo_run", &settings, 20)
        .assert_always("pay", -500.0)
        .assert_always("at_a_loss", 1.0)
        .assert_always("events", 1.0)
        .assert_always("delivered", f64::NAN);
}

#[test]
fn better_engineering_pays_more_on_every_seed() {
    let pay = |engineering| {
        play_seeds("cargo_run", &format!("mission=smuggling engineering={engineering}"), 5000)
    };
    let (worse, better) = (pay(15), pay(20));
    assert!(worse.column("pay").iter().zip(better.column("pay")).all(|(a, b)| a <= b));
    assert!(worse.column("events") == better.column("events"));
}

#[test]
fn a_range_without_width_is_refused() {
    assert!(prepare("cargo_run", "community.typical.low=20 community.margin_points=0").is_err());
}
