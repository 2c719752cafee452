//! Very small and very large numbers, and ranges that span them.

use crate::statistics::{game, number};

#[test]
fn every_command_works_from_tiny_to_huge() {
    let desk = game("", "y = x * dice.uniform(1, 2)");
    let [of_one, sd_of_one] = ["mean", "sd"].map(|name| number(&desk.y("--seeds 2000"), name));
    for power in [-300, -200, 80, 300] {
        let (x, set) =
            (format!("1e{power}").parse::<f64>().unwrap(), format!("--set g.x=1e{power}"));
        let is_near =
            |found: f64, of_one: f64, share: f64| (found / x / of_one - 1.0).abs() < share;
        let row = desk.y(&format!("{set} --seeds 2000"));
        assert!(
            is_near(number(&row, "mean"), of_one, 1e-9)
                && is_near(number(&row, "sd"), sd_of_one, 1e-9)
        );
        assert!(
            desk.run(&format!("run game.luau {set} --seeds 2000"))
                .lines()
                .all(|line| line.chars().count() < 130)
        );
        let change =
            &desk.csv(&format!("compare game.luau {set} --change g.x=0.5e{power} --seeds 2000"))[0];
        assert!(
            change["verdict"] == "lower" && is_near(number(change, "diff"), -of_one / 2.0, 1e-9)
        );
        // Of E[x²]·Var(u) + E[u]²·Var(x), the first is luck: 7/108 of 7/108 + 9/192.
        for (flags, luck) in
            [(format!("--vary g.x=0.5e{power}:1e{power}"), 28.0 / 55.0), (set.clone(), 25.0 / 34.0)]
        {
            let share = &desk.csv(&format!("sensitivity game.luau {flags} --budget 40000"))[0];
            assert!(
                (number(share, "total") - 1.0).abs() < 0.01
                    && (number(share, "luck_share") - luck).abs() < 0.03,
                "{share:?}"
            );
        }
        let band = format!("--target y.mean=0.7e{power}:0.8e{power} --budget 1e5");
        let tuning = desk.json(&format!("tune game.luau --vary g.x=1e-305:1e300 {band}"));
        assert!(is_near(tuning["parameters"]["g.x"].as_f64().unwrap(), 0.5, 0.07), "{tuning}");
        desk.targets(
            &format!("set.g.x = 1e{power}"),
            &[&format!("min = 1.4e{power}"), &format!("min = 1.6e{power}")],
        );
        assert_eq!(desk.verdicts("--budget 20000"), ["pass", "fail"]);
    }
}

#[test]
fn ranges_may_fall_and_go_by_logarithm() {
    let desk = game("", "y = x");
    let values = |flags: &str| -> Vec<f64> {
        desk.summary(&format!("game.luau --seeds 2 {flags}"), "y")
            .iter()
            .map(|row| number(row, "g.x"))
            .collect()
    };
    assert_eq!(values("--sweep g.x=1e-6:1e-1:log"), [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1]);
    assert_eq!(values("--sweep g.x=64:1:log:4"), [64.0, 16.0, 4.0, 1.0]);
    assert_eq!(values("--sweep g.x=0.3:0:0.1"), [0.3, 0.2, 0.1, 0.0]);
    assert_eq!(values("--sweep g.x=3e299:1e299:-1e299"), [3e299, 2e299, 1e299]);
    let samples = values("--vary g.x=1:1e8:log --samples 64");
    assert_eq!(samples.iter().filter(|&&x| x < 1e4).count(), 32);
    desk.refuses("run game.luau --sweep g.x=0:1:log", &["above 0"]);
}

#[test]
fn two_cliffs_between_the_same_stops_are_both_found() {
    let desk = game("", "y = (x >= 42 and 50 or 0) + (x >= 47 and 20 or 0)");
    let answer = desk.json("run game.luau --sweep g.x=0:100:10 --seeds 50");
    let cliffs = answer["cliffs"].as_array().unwrap();
    assert_eq!(cliffs.len(), 2);
    for (cliff, at) in cliffs.iter().zip([42.0, 47.0]) {
        let [from, to] = ["from", "to"].map(|end| cliff[end].as_f64().unwrap());
        assert!(from < at && at <= to && to - from < 0.1, "{cliff}");
    }
}
