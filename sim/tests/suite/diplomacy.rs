use crate::support::{Runs, play_seeds};

/// A Thrynn who always answers, and then speaks exactly four phrases, all answers.
const TALKER: &str = "alien.talkativeness.thrynn=1 curiosity=1 diplomacy.phrases.diplomatic.low=4 diplomacy.phrases.diplomatic.high=4";

fn talk(settings: &str) -> Runs {
    play_seeds("diplomacy", settings, 20_000)
}

#[test]
fn postures_diminish_or_stay_flat_and_half_the_shift_is_remembered() {
    let shift = 8.0 + 4.0 * (1.0 / 2.0 + 1.0 / 3.0 + 1.0 / 4.0 + 1.0 / 5.0);
    talk(TALKER)
        .assert_always("final_index", 44.0 - shift)
        .assert_always("final_reputation", 44.0 - shift / 2.0)
        .assert_always("phrases", 4.0);
    talk(&format!(
        "{TALKER} diplomacy.posture_reading=flat alien.posture_effect.thrynn.friendly=-2"
    ))
    .assert_always("final_index", 44.0 - 10.0 - 4.0);
}

#[test]
fn shields_and_weapons_alarm_and_barriers_hold() {
    talk("alien.talkativeness.thrynn=0 approach=silence shields_up=true weapons_armed=true")
        .assert_always("final_index", 59.0);
    let elowan = "alien=elowan encounters=20 diplomacy.question_chance=0";
    assert!(talk(elowan).mean("friendly") > 0.99);
    talk(&format!("{elowan} shields_up=true")).assert_always("friendly", 0.0);
    talk("alien=veloxi posture=obsequious encounters=20").assert_always("friendly", 0.0);
    talk("alien=mechan reputation=100 diplomacy.grudge_chance=0").assert_always("attacks", 0.0);
}

#[test]
fn forbidden_and_desired_things_are_seen_at_once() {
    talk(&format!("{TALKER} race=elowan"))
        .assert_always("phrases", 0.0)
        .assert_always("final_index", 60.0);
    let elowan = "alien=elowan alien.talkativeness.elowan=1 cargo=lifeforms alien_ships=3";
    talk(elowan).assert_always("cargo_given", 1.0);
    talk(&format!("{elowan} gives=false")).assert_always("attacks", 1.0);
    talk(&format!("{TALKER} cargo=curios"))
        .assert_always("friendly", 1.0)
        .assert_always("cargo_given", 0.05)
        .assert_always("payment", 0.95 * 1.5);
}

#[test]
fn talkativeness_decides_hails_and_attitude_the_length() {
    let silence: f64 = 0.7 * 0.7;
    talk("").assert_mean("talks", 1.0 - (silence + silence.powi(2) + silence.powi(3)) / 3.0);
    talk("alien=mechan alien.talkativeness.mechan=1 curiosity=1").assert_mean("phrases", 5.5);
}

#[test]
fn yes_or_no_answers_need_understanding() {
    let asking = "alien=mechan alien.talkativeness.mechan=1 curiosity=0 diplomacy.question_chance=1 diplomacy.phrases.diplomatic.high=3";
    talk(&format!("{asking} comms_skill=250")).assert_mean("final_index", 48.0 - 3.0 * 4.0);
    talk(&format!("{asking} comms_skill=0")).assert_mean("final_index", 48.0 + 3.0 * 2.0);
    talk(&format!("{asking} reply=ignore")).assert_mean("final_index", 48.0 + 3.0 * 5.0);
}

#[test]
fn translation_is_skill_over_250_with_bonuses() {
    for (settings, share) in [
        ("", 0.6),
        ("officer_race=thrynn", 0.8),
        ("race=thrynn", 0.7),
        ("alien=spemin whining_orb=true", 1.0),
    ] {
        talk(settings).assert_always("translation", share);
    }
}

#[test]
fn scouts_have_three_locks_and_warships_one() {
    let locked = format!("{TALKER} diplomacy.lock_depth.low=0 diplomacy.lock_depth.high=0");
    talk(&locked).assert_mean("locked_answers", 4.0 * 0.6).assert_mean("answers", 4.0 * 0.4 * 0.6);
    talk(&format!("{locked} alien_type=warship")).assert_mean("locked_answers", 4.0 * 0.2);
}

#[test]
fn strength_decides_between_attack_flight_and_surrender() {
    let fired_on = |class| talk(&format!("alien=spemin approach=fire ship_class={class}"));
    fired_on(0).assert_always("attacks", 1.0).assert_always("final_reputation", 55.0);
    fired_on(1).assert_always("attacks", 0.0).assert_always("surrenders", 0.0);
    fired_on(5)
        .assert_always("surrenders", 1.0)
        .assert_always("final_index", 100.0)
        .assert_mean("phrases", 15.0);
}
