use starbalance_sim::games::starflight::{
    Condition, Crew, Member, OnBoardRules, Race, Skill, Ward, heal,
};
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
    for seed in 0..20_000 {
        let mut dice = Dice::new(seed, Stream::named("test"));
        let mut below = |end| dice.index(end) as u32;
        let mut rules = OnBoardRules::defaults().crew;
        rules.coma.coma_health = [0, 10, 10, below(100)][below(4) as usize];
        let hours = [(); 4].map(|()| 1 + below([2, 30][seed as usize % 2]));
        let ward = Ward {
            rest_hours: &Per::new(|condition: Condition| hours[condition.index()]),
            treatment_per_skill: [0.0, 0.01, 0.02, 0.3][below(4) as usize],
            staff_skill: (below(5) == 0).then_some(below(200).into()),
        };
        let mut crew = Crew::of_one_race(Race::Human, Skill::Medicine, below(251), below(120));
        for berth in 0..6 {
            let harm = below(110) * below(3).min(1);
            crew.members[berth].rested_hours = below(40) * u32::from((1..100).contains(&harm));
            crew.wound(&rules.coma, berth, harm, &mut Silent);
        }
        let (mut stepped, hours) = (crew, below([4, 40, 900][seed as usize % 3]));
        let treated = heal(&rules, ward, &mut crew, hours, &mut Silent);
        let stepped_treated: u32 =
            (0..hours).map(|_| heal(&rules, ward, &mut stepped, 1, &mut Silent)).sum();
        assert_eq!(treated, stepped_treated, "seed {seed}");
        let state = |crew: Crew| {
            let chart = |member: Member| (member.health, member.rested_hours);
            (crew.members.map(chart), crew.officer(Skill::Medicine))
        };
        assert_eq!(state(crew), state(stepped), "seed {seed}");
    }
}
