use crate::support::{play, play_seeds};

fn assert_hours(settings: &str, hours: f64) {
    play_seeds("repair", &format!("mineral_stock=1000 {settings}"), 100)
        .assert_always("hours", hours);
}

#[test]
fn skill_249_takes_twice_as_long_as_250() {
    assert_hours("engineer_skill=250", 6.0);
    assert_hours("engineer_skill=249", 12.0);
    assert_hours("engineer_skill=200", 12.0);
    assert_hours("engineer_skill=0 system=hull damage=10", 15.0);
}

#[test]
fn the_captain_adds_a_tenth_and_health_scales_the_sum() {
    assert_hours("engineer_skill=249 captain_skill=10", 6.0);
    assert_hours("engineer_skill=249 captain_skill=9", 12.0);
    assert_hours("engineer_skill=250 captain_skill=250", 6.0);
    assert_hours("engineer_skill=240 captain_skill=100 engineer_health=60", 18.0);
    assert_hours("engineer_skill=240 captain_skill=100 engineer_health=59", 24.0);
}

#[test]
fn engines_with_40_percent_damage_fail_8_percent_of_starts() {
    // Every point needs a mineral and the hold is empty, so the damage stays.
    let stuck = "damage=40 mineral_stock=0 repair.mineral_chance=1 engineer_skill=0";
    play_seeds("repair", stuck, 100)
        .assert_always("failure_chance", 0.08)
        .assert_always("hours", 0.0);
    play_seeds("repair", &format!("{stuck} system=lasers"), 100)
        .assert_always("failure_chance", 0.4);
}

#[test]
fn a_destroyed_system_needs_dry_dock() {
    play_seeds("repair", "damage=100 system=sensors", 100)
        .assert_always("completed", 0.0)
        .assert_always("percent_repaired", 0.0)
        .assert_always("still_inoperative", 1.0)
        .assert_always("drydock_cost", 10_000.0);
    play_seeds("repair", "system=lasers equipment_class=2 damage=30", 10)
        .assert_always("drydock_cost", 7500.0);
}

#[test]
fn a_chance_that_skill_cancels_needs_no_minerals() {
    play("repair", "repair.mineral_chance=0.03 engineer_skill=150")
        .assert_always("minerals_used", 0.0);
}

/// Carries the chance of every state of the hold through the repair, point by point.
/// Returns the chance to complete, and the means of points, minerals and staying dead.
fn follow_the_hold(damage: i32, stock: usize, chance: f64) -> [f64; 4] {
    let size = stock + 1;
    let mut holds = vec![0.0; size.pow(5)];
    holds[size.pow(5) - 1] = 1.0;
    let (mut going, mut points, mut minerals, mut dead) = (1.0, 0.0, 0.0, 0.0);
    for done in 0..damage {
        let mut next: Vec<f64> = holds.iter().map(|odds| odds * (1.0 - chance)).collect();
        for (hold, odds) in holds.iter().enumerate() {
            for place in (0..5).map(|mineral| size.pow(mineral)) {
                for amount in 1..=(hold / place % size).min(10) {
                    next[hold - amount * place] += odds * chance / 50.0;
                    minerals += odds * chance / 50.0 * amount as f64;
                }
            }
        }
        holds = next;
        let still_going: f64 = holds.iter().sum();
        dead += (going - still_going) * 0.95_f64.powi(done);
        going = still_going;
        points += going;
    }
    [going, points, minerals, dead + going * 0.95_f64.powi(damage)]
}

#[test]
fn means_agree_with_following_every_state_of_the_hold() {
    for (settings, (damage, stock, chance), hours_per_point) in [
        ("", (60, 10, 0.05), 0.4),
        ("damage=99 mineral_stock=6 engineer_skill=0 system=hull", (99, 6, 0.07), 1.5),
        ("damage=20 mineral_stock=0 engineer_skill=250 captain_skill=250", (20, 0, 0.02), 0.1),
        ("damage=9 mineral_stock=12 repair.mineral_chance=0.62 system=lasers", (9, 12, 0.6), 0.32),
    ] {
        let [completed, points, minerals, dead] = follow_the_hold(damage, stock, chance);
        play("repair", &format!("inoperative=true {settings}"))
            .assert_mean("completed", completed)
            .assert_mean("percent_repaired", points)
            .assert_mean("hours", points * hours_per_point)
            .assert_mean("minerals_used", minerals)
            .assert_mean(
                "mineral_cost",
                minerals * 2.0 * (80.0 + 160.0 + 220.0 + 240.0 + 300.0) / 5.0,
            )
            .assert_mean("still_inoperative", dead);
    }
}
