use starbalance_sim::games::starflight::{
    Climate, Crew, CrewRules, Medicine, Pattern, Race, Site, Skill, Temperature, VehicleCare, Ward,
    WeatherRules, heal,
};
use starbalance_sim::prelude::*;

use crate::support::{assert_shortcuts_change_nothing, play, play_seeds, prepare};

#[test]
fn the_worked_examples_give_35() {
    let water = Site {
        climate: Climate::Violent,
        temperature: Temperature::Warm,
        gravity: 1.0,
        terrain_efficiency: 14.0,
    };
    let damage =
        |base| WeatherRules::defaults().hit_damage(&water, Pattern::ElectricalStorm, base, 6.0);
    assert_eq!([damage(150), damage(147), damage(146)], [35, 35, 34]);
    for base in 0..2000 {
        assert_eq!(damage(base), base * 20 / 84);
    }
}

/// Each damaging storm's weight out of 99, and the ends of its base damage.
type Storms = &'static [(f64, [u32; 2])];
const ELECTRICAL: [u32; 2] = [100, 200];
const QUAKE: [u32; 2] = [100, 250];
const COLD: Storms = &[(16.0, ELECTRICAL), (15.0, [50, 120]), (15.0, [30, 80]), (38.0, [40, 100])];
const WARM: Storms = &[(16.0, ELECTRICAL), (15.0, [50, 120]), (15.0, [40, 100])];
const HOT: Storms = &[(26.0, ELECTRICAL), (25.0, [50, 120]), (48.0, QUAKE)];

/// Over so few hours, or on such terrain, that the crew never runs out of members to hit.
#[test]
fn means_agree_with_the_markov_chain() {
    for (
        settings,
        hours,
        storms,
        storm_chance,
        quake_chance,
        shift,
        efficiency,
        durability,
        starts_electrical,
    ) in [
        ("hours=12", 12, WARM, 0.6, 0.0, 0.1, 14, 6, false),
        (
            "terrain_efficiency=52 temperature=hot climate=very_violent gravity=2",
            48,
            HOT,
            0.85,
            0.0,
            0.1,
            52,
            6,
            false,
        ),
        (
            "terrain_efficiency=34 temperature=cold climate=calm gravity=2.1 race=velox",
            48,
            COLD,
            0.2,
            0.05,
            0.1,
            34,
            8,
            false,
        ),
        (
            "hours=10 pattern=electrical_storm climate=none weather.shift_chance=0.3",
            10,
            WARM,
            0.0,
            0.0,
            0.3,
            14,
            6,
            true,
        ),
    ] {
        let mean_hit = |[low, high]: [u32; 2]| {
            (low..=high).map(|base| f64::from(base * 20 / (efficiency * durability))).sum::<f64>()
                / f64::from(high - low + 1)
        };
        let odds = storms
            .iter()
            .map(|&(weight, base)| ((1.0 - quake_chance) * storm_chance * weight / 99.0, base));
        let odds: Vec<_> = odds.chain([(quake_chance, QUAKE)]).collect();
        // The weather is either still the first hour's, or a fresh roll.
        let first_hours = if starts_electrical {
            (0..hours).map(|hour| (1.0_f64 - shift).powi(hour)).sum()
        } else {
            0.0
        };
        let rolled_hours = f64::from(hours) - first_hours;
        let storm_hours =
            first_hours + rolled_hours * odds.iter().map(|(chance, _)| chance).sum::<f64>();
        let rolled_hit: f64 = odds.iter().map(|&(chance, base)| chance * mean_hit(base)).sum();
        play("weather", settings)
            .assert_mean("storm_hours", storm_hours)
            .assert_mean("injuries", 0.4 * storm_hours)
            .assert_mean(
                "damage",
                0.4 * (first_hours * mean_hit(ELECTRICAL) + rolled_hours * rolled_hit),
            );
    }
}

#[test]
fn two_hits_fall_on_different_members_and_100_damage_kills() {
    // An Elowan takes base × 5 / 7, which is 100 or more for 61 of the 101 bases.
    play("weather", "hours=1 pattern=electrical_storm race=elowan")
        .assert_mean("deaths", 0.4 * 61.0 / 101.0);
    let deadly = "pattern=electrical_storm weather.shift_chance=0 terrain_efficiency=1 weather.one_hit_chance=0 weather.two_hit_chance=1";
    play_seeds("weather", &format!("{deadly} hours=2"), 500).assert_always("deaths", 4.0);
    play_seeds("weather", deadly, 500)
        .assert_always("injuries", 6.0)
        .assert_always("storm_hours", 48.0);
}

#[test]
fn storms_cost_fuel() {
    let fuel = |pattern, expected| {
        play_seeds("weather", &format!("hours=1 terrain_efficiency=10 pattern={pattern}"), 9)
            .assert_always("fuel_per_square", expected);
    };
    fuel("clear", 1.0);
    fuel("rain", 4.0 / 3.0);
    fuel("hail", 2.0);
}

#[test]
fn a_doctor_of_210_heals_2_an_hour_in_the_vehicle_and_rest_1_in_12() {
    let (rules, care) = (CrewRules::defaults(), VehicleCare::defaults());
    let mut crew = Crew::of_one_race(Race::Human, Skill::Medicine, 210, 0);
    crew.wound(&rules.coma, 1, 50, &mut Silent);
    crew.wound(&rules.coma, 2, 26, &mut Silent);
    heal(&rules, Ward::vehicle(&Medicine::defaults(), &care), &mut crew, 12, &mut Silent);
    assert_eq!([crew.members[1].health, crew.members[2].health], [50 + 24 + 1, 74 + 1]);
}

#[test]
fn the_next_most_skilled_takes_the_post_of_the_dead_or_comatose() {
    let rules = CrewRules::defaults();
    let mut crew = Crew::of_one_race(Race::Human, Skill::Medicine, 200, 10);
    crew.members[3].skills[Skill::Medicine.index()] = 90;
    crew.members[2].skills[Skill::Medicine.index()] = 60;
    crew.wound(&rules.coma, 5, 89, &mut Silent);
    assert_eq!(crew.officer(Skill::Medicine), Some(5));
    crew.wound(&rules.coma, 5, 1, &mut Silent);
    assert_eq!(crew.skill(&rules.command, Skill::Medicine), Some(91.0));
    crew.wound(&rules.coma, 3, 100, &mut Silent);
    assert_eq!(crew.officer(Skill::Medicine), Some(2));
    let care = VehicleCare::defaults();
    heal(&rules, Ward::vehicle(&Medicine::defaults(), &care), &mut crew, 48, &mut Silent);
    assert_eq!(crew.officer(Skill::Medicine), Some(5), "a doctor who wakes takes the post back");
}

#[test]
fn hit_chances_cannot_pass_1() {
    assert!(prepare("weather", "weather.one_hit_chance=0.9").is_ok());
    assert!(prepare("weather", "weather.one_hit_chance=0.91").is_err());
}

#[test]
fn skipping_to_the_next_hit_equals_going_hour_by_hour() {
    for crew in [
        "",
        "doctor_skill=90 crew_skill=90",
        "doctor_skill=91 crew_skill=91",
        "doctor_skill=210",
        "doctor_skill=120 crew_skill=250 crew.coma_health=60",
        "race=elowan healing.vehicle_rest_hours.critical=1 healing.vehicle_rest_hours.fair=2",
    ] {
        for place in [
            "",
            "hours=64 climate=very_violent temperature=hot gravity=3",
            "hours=65 weather.shift_chance=1 weather.two_hit_chance=0.8",
            "hours=700 terrain_efficiency=40",
        ] {
            assert_shortcuts_change_nothing("weather", &format!("{crew} {place}"), 300);
        }
    }
}

#[test]
fn a_spell_lasts_from_one_block_of_hours_to_the_next() {
    let settings = "hours=200 pattern=hail climate=none weather.shift_chance=0.01";
    play("weather", settings).assert_mean("storm_hours", (1.0 - 0.99_f64.powi(200)) / 0.01);
}
