use crate::duel_exact;
use crate::support::{play, play_seeds};

#[test]
fn means_agree_with_convolution() {
    for (setting, means) in duel_exact::cases() {
        let played = play("duel", &setting);
        played.assert_always("unfinished", 0.0);
        for (metric, mean) in means {
            played.assert_mean(metric, mean);
        }
    }
}

#[test]
fn ships_that_cannot_hurt_each_other_end_unfinished() {
    play_seeds("duel", "a_shields=100 b_shields=100", 500)
        .assert_always("unfinished", 1.0)
        .assert_always("rounds", 200.0)
        .assert_always("draw", 0.0);
}

#[test]
fn a_hull_at_exactly_0_is_destroyed() {
    let steady =
        "a_firepower=5 b_firepower=5 duel.scatter.low=1 duel.scatter.high=1 duel.critical_chance=0";
    play_seeds("duel", &format!("{steady} duel.base_damage=0.1 a_hull=1 b_hull=2"), 9)
        .assert_always("b_wins", 1.0)
        .assert_always("rounds", 10.0);
}
