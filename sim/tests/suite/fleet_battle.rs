use crate::support::{Runs, play_seeds};

/// One round at the rated distance.
const RANGE: &str = "a_ship=d3 a_count=1 battle.max_rounds=1 battle.opening_distance=1 battle.fortune.low=1 battle.fortune.high=1";

fn fight(settings: &str) -> Runs {
    play_seeds("fleet_battle", settings, 4000)
}

/// The chance that one shot hits, seen from a single gun against a hull that any hit destroys.
fn assert_hit_chance(settings: &str, chance: f64) {
    let runs = play_seeds(
        "fleet_battle",
        &format!(
            "{RANGE} b_ship=d4 craft.guns.mark_1=1 craft.guns.mark_2=0 craft.hull.d4=1 {settings}"
        ),
        100_000,
    );
    runs.assert_mean("a_wins", chance);
}

#[test]
fn the_chance_to_hit_adds_up_the_designs_terms() {
    // Bearing 0.8, accuracy 0.7, and half the shots against a plane defence of 0.05.
    assert_hit_chance("", 0.8 * (0.7 - 0.025));
    assert_hit_chance("battle.opening_distance=2", 0.8 * (0.49 - 0.025));
    assert_hit_chance(
        "a_evasion=0.1 b_evasion=0.2 a_rank_lead=2",
        0.8 * (0.7 - 0.3 + 0.06 - 0.025),
    );
    assert_hit_chance("b_speed=2 craft.size.destroyer=0.1", 0.8 * (0.7 + 0.05 + 0.1 - 0.025));
    assert_hit_chance("craft.stealth.destroyer=0.3", 0.8 * (0.7 - 0.2 - 0.025));
    assert_hit_chance("craft.detection.destroyer=0.9", 0.8 * (0.7 - 0.025));
    assert_hit_chance("craft.plane_defence.destroyer=1", 0.8 * 0.7 / 2.0);
    assert_hit_chance(
        "a_weapon=missile b_defence=missile battle.opening_distance=3",
        0.8 * (0.6 - 0.025),
    );
    assert_hit_chance("a_weapon=missile battle.opening_distance=3.1", 0.0);
    assert_hit_chance(
        "terrain=nebula battlefield.nebula_damage=0",
        0.8 * (0.7 - 0.04 - 0.075 - 0.025),
    );
}

#[test]
fn damage_falls_with_distance_and_is_less_the_sphere_defence() {
    let sure = "a_ship=d3 a_count=1 b_ship=b5 craft.damage.b5=0 craft.damage.d3=52 craft.size.battleship=1 craft.bearing.destroyer=1 craft.bypass.destroyer=0 \
                gunnery.scatter.low=1 gunnery.scatter.high=1 battle.fortune.low=1 battle.fortune.high=1 battle.closing=0 battlefield.nebula_damage=0";
    // Two guns against 6,400 hull points and a sphere defence of 2.
    for (settings, per_hit) in [
        ("battle.opening_distance=1", 50.0),
        ("battle.opening_distance=2", 24.0),
        ("battle.opening_distance=1 terrain=nebula", 24.0),
    ] {
        fight(&format!("{sure} {settings}"))
            .assert_always("rounds", (3200.0_f64 / per_hit).ceil())
            .assert_always("b_losses", 1024.0);
    }
    fight(&format!("{sure} craft.sphere_defence.battleship=52")).assert_always("unfinished", 1.0);
}

#[test]
fn heat_wears_down_every_ship_at_once() {
    fight("a_count=50 craft.guns.mark_1=0 terrain=near_star")
        .assert_always("rounds", 34.0)
        .assert_always("a_losses", 800.0)
        .assert_always("b_wins", 1.0);
}

#[test]
fn equal_fleets_are_even_and_the_higher_rank_tips_it() {
    let mixed = "a_ship=d3 a_count=3 a_count_2=8 a_count_3=1 b_count=3 b_count_2=8 b_count_3=1";
    fight(mixed).assert_mean("a_wins_decided", 0.5);
    assert!(fight(&format!("{mixed} a_rank_lead=2")).mean("a_wins_decided") > 0.55);
}

#[test]
fn a_fleet_is_no_stronger_for_being_entered_in_several_slots() {
    fight("a_ship=d3 a_count=3 b_ship_2=d3 b_count_2=1 b_ship_3=d3 b_count_3=1")
        .assert_mean("a_wins_decided", 0.5);
}

#[test]
fn each_grade_rules_its_own_kind_of_fight() {
    let grades = [("weapons", "count"), ("information", "information"), ("troops", "transports")];
    for (warfare, strong) in grades {
        for (_, weak) in grades.iter().filter(|(_, weak)| *weak != strong) {
            fight(&format!(
                "a_ship=d3 a_count=0 b_count=0 a_{strong}=4 b_{weak}=4 warfare={warfare}"
            ))
            .assert_always("a_wins", 1.0);
        }
    }
    assert!(
        fight("b_platforms=1").mean("b_wins")
            > fight("b_platforms=1 grade.repair=0").mean("b_wins") + 0.1
    );
}

#[test]
fn a_side_withdraws_at_its_threshold() {
    let runs = fight("a_count=8 a_withdraws_at=0.25 craft.damage.f1=0 craft.guns.mark_1=1");
    runs.assert_always("a_losses", 32.0).assert_always("b_wins", 1.0);
}

#[test]
fn equal_values_give_the_designs_counts_and_the_work_is_the_shots_fired() {
    // In one round: 2,048 fighters with two guns, and a carrier with eight.
    fight("a_count=1 b_ship=c9 equal_value=true battle.max_rounds=1")
        .assert_always("shots", 4096.0 + 8.0);
    let capped =
        play_seeds("fleet_battle", "a_count=1000 b_ship=f1 b_count=1000 battle.max_shots=5000", 10);
    capped.assert_always("shots", 5000.0).assert_always("unfinished", 1.0);
}
