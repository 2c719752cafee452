use starbalance_sim::games::galarchy::{OfficerRules, Production, QueueReading};
use starbalance_sim::prelude::*;

use crate::support::{Runs, play_seeds};

fn war(settings: &str) -> Runs {
    play_seeds("galactic_war", settings, 1500)
}

#[test]
fn the_designs_figures_for_upkeep_and_funding_hold() {
    let first_turn =
        |settings: &str| play_seeds("galactic_war", &format!("max_turns=1 {settings}"), 2);
    first_turn("a_rank=9")
        .assert_always("starting_upkeep", 48.828_125)
        .assert_always("a_funding", 1.5);
    first_turn("a_rank=3").assert_always("a_funding", 0.5);
    first_turn("a_rank=9 a_standing=1").assert_always("a_funding", 2.25);
    // A producer of rate 8 builds a B5 in 1,024 seconds.
    assert_eq!(Production::defaults().cost(1024.0) / 8.0, 1024.0);
}

#[test]
fn a_captain_leads_2_4_8_and_16() {
    let rules = OfficerRules::defaults();
    assert_eq!([5, 4, 3, 2, 1].map(|rank| rules.limit(5, rank)), [0, 2, 4, 8, 16]);
    // With half of each: the captain, one of rank 4, and both of rank 3.
    assert_eq!(rules.starting_staff(5).mean_rank(4), (5.0 + 4.0 + 3.0 + 3.0) / 4.0);
}

#[test]
fn the_queue_shares_by_rank_and_passes_on_what_is_not_needed() {
    let mut queue = Production::defaults();
    assert_eq!(queue.serve(100.0, [99.0; 4]).map(f64::round), [10.0, 20.0, 30.0, 40.0]);
    assert_eq!(
        queue.serve(100.0, [99.0, 99.0, 99.0, 10.0]).map(f64::round),
        [15.0, 30.0, 45.0, 10.0]
    );
    queue.queue_reading = QueueReading::Strict;
    assert_eq!(queue.serve(100.0, [60.0; 4]), [0.0, 0.0, 40.0, 60.0]);
}

#[test]
fn equal_contenders_have_equal_chances() {
    war("").assert_mean("a_wins", 0.5).assert_always("unfinished", 0.0);
    war("contenders=3 max_turns=2000").assert_mean("a_wins", 1.0 / 3.0);
}

#[test]
fn a_war_without_attacks_is_unfinished_and_has_no_winner_to_speak_of() {
    let peace = play_seeds("galactic_war", "war.attack_chance=0 max_turns=30", 50);
    peace
        .assert_always("unfinished", 1.0)
        .assert_always("turns", 30.0)
        .assert_always("comeback", f64::NAN)
        .assert_always("losses", 0.0);
}

#[test]
fn a_winner_must_take_every_planet_and_money_alone_buys_ships() {
    assert!(
        war("")
            .column("conquests")
            .iter()
            .all(|&conquests| conquests >= 6.0 && conquests % 2.0 == 0.0)
    );
    war("funding.base=0").assert_always("bought_share", 0.0);
}

#[test]
fn large_wars_end_too_and_a_capped_battle_is_counted() {
    assert!(play_seeds("galactic_war", "contenders=4", 100).mean("unfinished") < 0.05);
    play_seeds("galactic_war", "battle.max_rounds=1", 10).assert_always("unfinished", 1.0);
}
