use crate::support::{play, play_seeds, story};

const STEADY: &str = "duel.scatter.low=1 duel.scatter.high=1 duel.critical_chance=0 \
                      duel.critical_per_luck=0";
/// With these too, every volley does 15 damage.
const FLAT: &str = "a_firepower=0 b_firepower=0 a_shields=0 b_shields=0 duel.edge_offset=0 \
                    duel.engineering_cap=0";

fn steady(settings: &str) -> crate::support::Runs {
    play_seeds("skirmish", &format!("{STEADY} {settings}"), 20)
}

#[test]
fn one_ship_a_side_that_never_breaks_off_fights_a_duel() {
    let ships = "a_firepower=24 a_luck=50 a_hull=230 b_engineering=20 b_hull=260";
    let duel = play_seeds("duel", ships, 2000);
    for reading in [
        "",
        "skirmish.pooling=mean skirmish.sharing=by_hull",
        "skirmish.volleys=per_ship skirmish.sharing=random",
        "skirmish.losses_weaken=true skirmish.sharing=focused",
    ] {
        let settings = format!("{ships} a_ships=1 b_ships=1 skirmish.break_off=1 {reading}");
        let skirmish = play_seeds("skirmish", &settings, 2000);
        for metric in ["a_wins", "b_wins", "draw", "rounds"] {
            assert!(skirmish.column(metric) == duel.column(metric), "{metric} at `{reading}`");
        }
    }
}

#[test]
fn a_pool_fights_like_one_ship_whose_hull_is_the_threshold() {
    // A is worth 4 ships in 3 hulls, and B is 4 ships.
    for (pooling, pooled) in [
        (
            "sum",
            "a_firepower=80 a_shields=60 a_engineering=60 a_luck=40 \
             b_firepower=80 b_shields=60 b_engineering=60 b_luck=40",
        ),
        ("mean", "a_firepower=27 a_shields=20 a_engineering=20 a_luck=13"),
    ] {
        let duel = play_seeds("duel", &format!("{pooled} a_hull=400 b_hull=400"), 2000);
        let settings = format!("a_flagship=2 b_ships=4 skirmish.pooling={pooling}");
        let skirmish = play_seeds("skirmish", &settings, 2000);
        for metric in ["a_wins", "draw", "rounds"] {
            assert!(skirmish.column(metric) == duel.column(metric), "{metric} by {pooling}");
        }
    }
}

#[test]
fn each_way_of_sharing_leaves_the_hulls_worked_out_on_paper() {
    // B has hulls of 120, 30 and 30, and breaks off at exactly 135 damage.
    let fight = "b_flagship=4 b_hull=30 skirmish.break_off=0.75";
    for (sharing, lost, hulls) in [
        ("even", 2.0, "B 45.0, 0.0, 0.0."),
        ("by_hull", 0.0, "B 30.0, 7.5, 7.5."),
        ("focused", 2.0, "B 45.0, 0.0, 0.0."),
    ] {
        let settings = format!("{FLAT} {fight} skirmish.sharing={sharing}");
        steady(&settings)
            .assert_always("rounds", 9.0)
            .assert_always("a_wins", 1.0)
            .assert_always("b_ships_lost", lost)
            .assert_always("b_hull_lost", 0.75)
            .assert_always("winner_hull_lost", 135.0 / 600.0);
        let story = story("skirmish", &format!("{STEADY} {settings}"), 0);
        assert!(story.contains(hulls), "{story}");
        assert_eq!(story.contains("B 120.0, 30.0, 0.0."), sharing == "focused", "{story}");
    }
}

#[test]
fn two_random_volleys_find_the_same_ship_of_three_one_time_in_three() {
    let fight = "b_hull=30 skirmish.sharing=random skirmish.max_rounds=2";
    play("skirmish", &format!("{STEADY} {FLAT} {fight}")).assert_mean("b_ships_lost", 1.0 / 3.0);
}

#[test]
fn lost_ships_stop_firing_only_if_losses_weaken() {
    // A's three volleys destroy one ship of B in each round.
    let fight = "b_hull=45 skirmish.volleys=per_ship skirmish.sharing=focused skirmish.break_off=1";
    for (weaken, volleys) in [(false, 3.0 + 3.0 + 3.0), (true, 3.0 + 2.0 + 1.0)] {
        steady(&format!("{FLAT} {fight} skirmish.losses_weaken={weaken}"))
            .assert_always("rounds", 3.0)
            .assert_always("b_ships_lost", 3.0)
            .assert_always("a_hull_lost", 15.0 * volleys / 600.0);
    }
}

#[test]
fn a_side_that_loses_all_its_hull_loses_all_its_ships() {
    for sharing in ["even", "by_hull", "random", "focused"] {
        let fight = "a_ships=12 b_ships=7 b_flagship=3 skirmish.break_off=1";
        play_seeds("skirmish", &format!("{fight} skirmish.sharing={sharing}"), 2000)
            .assert_always("b_hull_lost", 1.0)
            .assert_always("b_ships_lost", 7.0);
    }
}

#[test]
fn sides_that_cannot_hurt_each_other_end_unfinished() {
    steady("a_shields=100 b_shields=100")
        .assert_always("unfinished", 1.0)
        .assert_always("rounds", 200.0)
        .assert_always("winner_hull_lost", f64::NAN);
}
