use starbalance_sim::games::starflight::{
    CombatRules, Crew, DamageRules, Loadout, Race, Ship, Skill, System, take_hit,
};
use starbalance_sim::prelude::*;

use crate::support::{Runs, assert_mean, play_seeds, story};

const SURE_HITS: &str = "combat.hit_chance.laser=1 combat.hit_chance.missile=1 combat.unskilled_aim=1 combat.dodge_per_class=0";

fn fight(settings: &str) -> Runs {
    play_seeds("combat", settings, 20_000)
}

fn ship(shields: u32, armor: u32) -> Ship {
    let mut ship = Ship::new(Loadout { engines: 1, shields, armor, missiles: 0, lasers: 2 });
    ship.shields_up = true;
    ship
}

fn after_hit(mut ship: Ship, hit: f64, seed: u64) -> (Ship, Crew) {
    let mut crew = Crew::of_one_race(Race::Human, Skill::Navigation, 0, 0);
    let mut dice = Dice::new(seed, Stream::named("test"));
    take_hit(&DamageRules::defaults(), (&mut ship, &mut crew), hit, &mut dice, &mut Silent);
    (ship, crew)
}

#[test]
fn damage_goes_to_shields_then_armor() {
    let lost = |ship, hit| {
        let (ship, _) = after_hit(ship, hit, 0);
        assert!(System::ALL.iter().all(|&system| ship[system].damage == 0));
        [ship.shields_lost, ship.armor_lost]
    };
    assert_eq!(lost(ship(1, 1), 300.0), [300.0, 0.0]);
    assert_eq!(lost(ship(1, 1), 1000.0), [500.0, 500.0]);
    // Class 2 shields turn a fifth aside, so their 1,000 points stop 1,250.
    assert_eq!(lost(ship(2, 1), 1300.0), [1000.0, 50.0]);
    let mut lowered = ship(1, 1);
    lowered.shields_up = false;
    assert_eq!(lost(lowered, 300.0), [0.0, 300.0]);
}

#[test]
fn the_rest_falls_evenly_on_the_parts_that_the_ship_has_and_the_crew() {
    // 100 points are four blows of 10%, on five parts and the crew.
    let wrecks: Vec<_> = (0..20_000).map(|seed| after_hit(ship(0, 0), 100.0, seed)).collect();
    for &system in System::ALL {
        let is_fitted = ![System::Shields, System::Missiles].contains(&system);
        let damage: Vec<f64> = wrecks.iter().map(|(ship, _)| ship[system].damage.into()).collect();
        assert_mean(&damage, if is_fitted { 40.0 / 6.0 } else { 0.0 }, &system.to_string());
    }
    let harm: Vec<f64> = wrecks
        .iter()
        .map(|(_, crew)| crew.members.iter().map(|member| f64::from(100 - member.health)).sum())
        .collect();
    assert_mean(&harm, 4.0 * 25.0 / 6.0, "harm to the crew");
    assert!(after_hit(ship(0, 0), 1e6, 0).0.is_destroyed());
}

#[test]
fn a_damaged_part_may_fail_when_used_and_a_destroyed_one_is_out() {
    let rules = CombatRules::defaults();
    let fails = |system, damage, seed| {
        let mut ship = ship(1, 1);
        ship[system].damage = damage;
        f64::from(!rules.damage.failure.operate(
            &mut ship,
            system,
            &mut Dice::new(seed, Stream::named("test")),
            &mut Silent,
        ))
    };
    for (system, damage, chance) in
        [(System::Engines, 40, 0.08), (System::Lasers, 30, 0.3), (System::Engines, 100, 1.0)]
    {
        assert_mean(
            &(0..20_000).map(|seed| fails(system, damage, seed)).collect::<Vec<_>>(),
            chance,
            "failures",
        );
    }
}

#[test]
fn strength_counts_shields_armor_and_the_best_working_weapon() {
    let rules = CombatRules::defaults();
    let mut ship = Ship::new(Loadout { engines: 1, shields: 1, armor: 2, missiles: 3, lasers: 2 });
    assert_eq!(rules.player_strength(&ship, false), 500.0 + 750.0 + 700.0);
    ship[System::Missiles].has_failed = true;
    assert_eq!(rules.player_strength(&ship, true), 750.0 + 210.0);
}

#[test]
fn a_battle_without_luck_goes_as_worked_by_hand() {
    // The scout has 400 + 400 points and takes 210 + 400 a round. It fires only its first strike,
    // 660 less a fifth: after one round it is outmatched, and cannot get away.
    let settings = format!("{SURE_HITS} alien_ships=1 combat.alien_escape_chance=0");
    fight(&settings)
        .assert_always("won", 1.0)
        .assert_always("rounds", 2.0)
        .assert_always("salvage", 2000.0)
        .assert_always("repair_cost", 0.0);
    let armor_bill = 3100.0 * (528.0 / 750.0) * 1.25;
    fight(&format!("{settings} shields_up=false"))
        .assert_always("repair_cost", armor_bill)
        .assert_always("rounds", 2.0);
    // In a nebula neither side has shields.
    fight(&format!("{settings} in_nebula=true"))
        .assert_always("repair_cost", armor_bill)
        .assert_always("rounds", 1.0);
}

#[test]
fn relative_strength_decides_fight_flight_and_surrender() {
    let spemin = "alien=spemin alien_ships=1";
    assert!(
        story("combat", &format!("{spemin} shield_class=0 armor_class=0"), 0)
            .contains("strike first")
    );
    fight(spemin).assert_always("won", 1.0).assert_always("repair_cost", 0.0);
    fight(&format!("{spemin} shield_class=5"))
        .assert_always("surrendered", 1.0)
        .assert_always("rounds", 0.0);
    // An unarmed player watches them flee: a quarter get away each round, and after five they give up.
    fight(&format!("{spemin} laser_class=0 missile_class=0"))
        .assert_mean("surrendered", 0.75_f64.powi(5));
}

#[test]
fn an_outmatched_fleet_may_call_for_help() {
    let settings = "alien=gazurtoid alien_ships=1 shield_class=5 armor_class=5 missile_class=5 laser_class=1 alien.nerve.gazurtoid=1";
    assert!(
        story("combat", &format!("{settings} alien.help_chance.gazurtoid=1"), 0)
            .contains("Help arrives: 2 more ships")
    );
    fight(&format!("{settings} alien.help_chance.gazurtoid=0"))
        .assert_always("won", 1.0)
        .assert_always("repair_cost", 0.0);
}

#[test]
fn flight_takes_a_geometric_number_of_rounds() {
    let harmless = "combat.hit_chance.laser=0";
    fight(&format!("{harmless} flee_at=100 engine_class=5"))
        .assert_always("escaped", 1.0)
        .assert_mean("rounds", 1.0 / 0.9);
    fight(&format!("{harmless} flee_at=0 alien=gazurtoid laser_class=0 missile_class=5"))
        .assert_always("unfinished", 1.0)
        .assert_always("kills", 0.0);
}

#[test]
fn aim_follows_the_navigator_and_the_captain() {
    // One hit ends it. Skill 100 + 250 / 10 is half way from 0.6 to 1.
    let settings =
        "alien=mechan alien_ships=1 laser_class=5 missile_class=0 combat.hit_chance.missile=0";
    fight(&format!("{settings} navigator_skill=100 crew_skill=250"))
        .assert_mean("rounds", 1.0 / (0.8 * 0.8));
}

#[test]
fn aliens_fire_as_their_delay_allows() {
    // Fifteen rounds of 4 ticks hold 12 delays of 5, after the first strike.
    let told = story(
        "combat",
        "alien_ships=1 combat.hit_chance.laser=0 missile_class=0 combat.max_rounds=15",
        0,
    );
    assert_eq!(told.matches("scout's laser misses").count(), 13);
}

#[test]
fn exactly_one_verdict_holds_and_a_lost_ship_has_no_bill() {
    for settings in [
        "",
        "alien=uhlek alien_type=warship",
        "race=elowan shield_class=0 flee_at=0",
        "alien=veloxi combat.max_rounds=4",
    ] {
        let runs = fight(settings);
        for run in 0..runs.column("won").len() {
            let value = |metric| runs.column(metric)[run];
            assert_eq!(
                ["won", "destroyed", "escaped", "unfinished"].map(value).iter().sum::<f64>(),
                1.0
            );
            assert_eq!(value("repair_cost").is_nan(), value("destroyed") == 1.0);
            assert_eq!(value("casualties") == 6.0, value("destroyed") == 1.0);
            assert!(value("salvage") == 0.0 || value("won") == 1.0);
        }
    }
}

#[test]
fn better_equipment_wins_more() {
    let base = fight("").mean("won");
    for upgrade in
        ["shield_class=4", "armor_class=4", "laser_class=4", "missile_class=4", "alien_ships=1"]
    {
        assert!(fight(upgrade).mean("won") > base + 0.05, "{upgrade}");
    }
}
