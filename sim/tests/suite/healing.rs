use starbalance_sim::games::starflight::crew::{Crew, Race, Skill};
use starbalance_sim::games::starflight::healing::{Ward, heal};
use starbalance_sim::games::starflight::party::Quarters;
use starbalance_sim::prelude::*;

use crate::support::{Runs, play_seeds};

fn recover(settings: &str) -> Runs {
    play_seeds("healing", &format!("crew_skill=0 {settings}"), 3)
}

#[test]
fn rest_heals_by_health_and_place() {
    recover("doctor_skill=0 health=50").assert_always("hours", 25.0 * 6.0 + 25.0 * 3.0);
    recover("doctor_skill=0 health=50 place=vehicle")
        .assert_always("hours", 25.0 * 12.0 + 25.0 * 6.0);
}

#[test]
fn the_doctor_treats_one_patient_and_starport_all() {
    let no_rest = "health=60 healing.ship_rest_hours.fair=9999 healing.ship_rest_hours.good=9999";
    recover(&format!("{no_rest} doctor_skill=249 patients=1")).assert_always("hours", 10.0);
    recover(&format!("{no_rest} doctor_skill=249 patients=3")).assert_always("hours", 30.0);
    recover(&format!("{no_rest} place=starport patients=3")).assert_always("hours", 8.0);
}

#[test]
fn a_coma_vacates_the_post_until_it_ends() {
    recover("patients=0 doctor_health=8")
        .assert_always("doctor_replaced", 1.0)
        .assert_always("coma_hours", 3.0 * 24.0);
    recover("patients=0 doctor_health=11").assert_always("doctor_replaced", 0.0);
}

#[test]
fn healing_many_hours_at_once_equals_healing_them_one_by_one() {
    let rules = Quarters::defaults();
    let ward = Ward::ship(&rules.medicine, &rules.sick_bay);
    for seed in 0..200 {
        let mut dice = Dice::new(seed, Stream::named("test"));
        let mut crew = Crew::of_one_race(Race::Human, Skill::Medicine, dice.index(120) as u32, 0);
        (0..6).for_each(|berth| {
            crew.wound(&rules.crew.coma, berth, dice.index(101) as u32, &mut Silent)
        });
        let (mut stepped, hours) = (crew, dice.index(300) as u32);
        heal(&rules.crew, ward, &mut crew, hours, &mut Silent);
        (0..hours).for_each(|_| _ = heal(&rules.crew, ward, &mut stepped, 1, &mut Silent));
        assert_eq!(
            crew.members.map(|member| member.health),
            stepped.members.map(|member| member.health)
        );
    }
}
