use starbalance_sim::games::starflight::{Terrain, Terrains};
use starbalance_sim::prelude::*;

use crate::support::{Runs, assert_shortcuts_change_nothing, play_seeds};

/// Endless rock at efficiency 50 under a clear sky, with nothing on it.
const PLAIN: &str = "climate=none bio_density=0 mineral_density=0 cargo_pods=100 expedition.site_squares=1e9 terrain.weight.warm.sand=0 terrain.weight.warm.mud=0 terrain.weight.warm.crystal=0 terrain.weight.warm.carpet_life=0 terrain.efficiency.rock.low=50 terrain.efficiency.rock.high=50";
/// Ten hours out at 20 squares an hour and 1.5 wide, and no way back to drive.
const TEN_HOURS: &str = "stay_hours=10 expedition.wander=0 expedition.vehicle_hold=1000";
const AREA: f64 = 300.0;

fn drive(settings: &str) -> Runs {
    play_seeds("expedition", &format!("{PLAIN} {settings}"), 20_000)
}

#[test]
fn speed_and_fuel_follow_the_terrain() {
    drive(TEN_HOURS).assert_always("squares", 200.0).assert_always("hours", 14.0);
    // At 0.2% a square the tank holds 500 squares, and this driver keeps too little for the way back.
    drive("caution=0 player.vehicle_reserve.low=0.9")
        .assert_always("lost_vehicle", 1.0)
        .assert_always("squares", 500.0);
    drive("caution=0 stay_hours=100").assert_always("lost_vehicle", 0.0);
}

#[test]
fn a_square_is_more_efficient_amid_better_ground_or_water() {
    let amid = |neighbour: Terrain| {
        Terrains::defaults().efficiency_amid(
            Terrain::Rock,
            &std::array::from_fn(|index| f64::from(index == neighbour.index())),
        )
    };
    assert_eq!([Terrain::Mud, Terrain::CarpetLife, Terrain::Liquid].map(amid), [35.0, 70.0, 70.0]);
}

#[test]
fn finds_come_at_their_densities() {
    let weights = (0..21).map(|rank| 0.85_f64.powi(rank));
    let ore = weights
        .clone()
        .zip(0..)
        .map(|(weight, rank)| weight * (40.0 + 20.0 * f64::from(rank)))
        .sum::<f64>()
        / weights.sum::<f64>();
    drive(&format!("{TEN_HOURS} mineral_density=0.5"))
        .assert_mean("mineral_value", AREA * 0.03 * 0.5 * 5.45 * ore);
    drive(&format!(
        "{TEN_HOURS} ancient_ruins=true ruin.density.ancient=0.01 ruin.artifact_chance=0"
    ))
    .assert_mean("endurium", 3.0 * 5.45)
    .assert_mean("value", 3.0 * 0.1 * 7000.0);
    drive(&format!(
        "{TEN_HOURS} recent_ruins=true ruin.density.recent=0.01 ruin.artifact_chance=0"
    ))
    .assert_mean("value", 1.5 * 0.2 * 7000.0);
}

#[test]
fn creatures_flee_or_attack_until_stunned_and_the_shield_helps() {
    let wild = format!("{TEN_HOURS} bio_density=1 caution=0 race.durability.human=10");
    let creatures = AREA * 0.03 * 0.4;
    let caught = 400.0
        + 300.0
        + 0.8 * 175.0
        + 300.0
        + 0.8 * 1230.0
        + 1800.0
        + 560.0
        + 1165.0
        + 335.0
        + 345.0;
    let attacks = creatures * (4.0 + 5.0 + 6.0 + 7.0 + 9.0) / 10.0 * (0.4 / 0.6);
    drive(&wild)
        .assert_mean("lifeform_value", creatures * caught / 10.0)
        .assert_mean("damage", attacks * 0.8);
    drive(&format!("{wild} flat_device=true")).assert_mean("damage", attacks * 0.2);
}

#[test]
fn natives_attack_if_hostile_or_fired_on_within_five_days() {
    for (natives, damage) in [
        ("natives=hostile", 12.0),
        ("natives=peaceful days_since_fired_on=5", 12.0),
        ("natives=peaceful days_since_fired_on=5.1", 0.0),
    ] {
        drive(&format!("{TEN_HOURS} caution=0 {natives}")).assert_mean("damage", damage);
    }
}

#[test]
fn the_hold_limits_the_haul_and_gravity_the_landing() {
    let rich = play_seeds("expedition", "mineral_density=1 cargo_pods=0 bio_density=0", 2000);
    assert!(
        rich.column("value").iter().all(|&value| value <= 50.0 * 440.0)
            && rich.mean("value") > 6000.0
    );
    play_seeds("expedition", "gravity=8", 9)
        .assert_always("sorties", 0.0)
        .assert_always("value_per_day", f64::NAN);
}

#[test]
fn deposits_that_come_back_pay_and_caution_saves_lives() {
    let mean = |settings: &str, metric| play_seeds("expedition", settings, 1000).mean(metric);
    let mine = "cargo_pods=100 landings=6 bio_density=0";
    assert!(
        mean(mine, "value")
            > 1.1 * mean(&format!("{mine} expedition.deposits_return=false"), "value")
    );
    let stormy = "climate=very_violent heat=searing race=elowan";
    assert!(
        mean(&format!("{stormy} caution=1"), "deaths")
            < 0.5 * mean(&format!("{stormy} caution=0"), "deaths")
    );
}

#[test]
fn healing_when_health_matters_equals_healing_every_hour() {
    for settings in [
        "",
        "weather.storm_chance.calm=1 weather.storm_chance.moderate=1 native.attack_rate=2",
        "healing.skill_per_point=5 lifeform.stun_chance=0.2 player.least_health=99",
        "healing.vehicle_treatment=0 crew.coma_health=70 player.least_health=0",
        "player.vehicle_reserve.low=0 player.vehicle_reserve.high=0.5",
    ] {
        assert_shortcuts_change_nothing("expedition", settings, 500);
        assert_shortcuts_change_nothing("campaign", settings, 16);
    }
}
