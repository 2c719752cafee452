use crate::support::{Runs, play_seeds};

const BARE: &str = "hull_type=interceptor shield_class=0 armor_class=0 cargo_pods=0";

fn ship(settings: &str) -> Runs {
    play_seeds("outfit", settings, 3)
}

#[test]
fn mass_costs_acceleration_and_fuel() {
    ship(BARE)
        .assert_always("mass", 100.0)
        .assert_always("pace", 1.0)
        .assert_always("fuel_per_coordinate", 0.4)
        .assert_always("landing_fuel", 0.5);
    ship(&format!("{BARE} cargo_pods=10"))
        .assert_always("acceleration", 0.5)
        .assert_always("fuel_per_coordinate", 0.42)
        .assert_always("capacity", 550.0);
    ship(
        "hull_type=warship laser_class=5 missile_class=1 armor_class=2 thrusters=2 turning_jets=1",
    )
    .assert_always("mass", 400.0 + 15.0 + 36.0 + 40.0 + 9.0);
}

#[test]
fn thrusters_and_jets_improve_handling() {
    ship(&format!("{BARE} thrusters=2 turning_jets=3"))
        .assert_always("acceleration", 1.3 / 1.15)
        .assert_always("agility", 1.3);
}

#[test]
fn equipment_resells_at_90_percent_and_pieces_in_full() {
    ship("thrusters=1").assert_always(
        "resale_value",
        10_000.0 + 0.9 * (8000.0 + 4000.0 + 1500.0) + 2000.0 + 2000.0,
    );
}

#[test]
fn a_change_of_hull_sells_everything_and_hulls_limit_classes() {
    ship("").assert_always("hull_change_cost", 50_000.0 + 0.1 * 13_500.0);
    ship("hull_type=warship engine_class=5")
        .assert_always("hull_change_cost", f64::NAN)
        .assert_always("fits", 1.0);
    ship("engine_class=4").assert_always("fits", 0.0);
}

#[test]
fn pods_that_hold_cargo_cannot_be_sold() {
    ship("cargo=150").assert_always("spare_pods", 2.0);
    ship("cargo=150.1").assert_always("spare_pods", 1.0);
}

#[test]
fn replacing_beats_dry_dock_from_29_percent() {
    ship("damage=28")
        .assert_always("drydock_cost", 2800.0)
        .assert_always("replacement_cost", 2816.0);
    ship("damage=29")
        .assert_always("drydock_cost", 2900.0)
        .assert_always("replacement_cost", 2888.0);
    play_seeds("outfit", "damage=40", 50_000)
        .assert_mean("field_repair_cost", 40.0 * 0.05 * 5.5 * 400.0);
}

#[test]
fn a_budget_buys_the_best_bargains_first() {
    ship("budget=1200").assert_always("spent", 1000.0).assert_always("capacity", 350.0);
    assert!(ship("budget=1e6 strategy=raider").mean("classes") > 18.0);
}
