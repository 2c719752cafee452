use starbalance_sim::games::starflight::{Alien, Hazards, Position, Spheres};
use starbalance_sim::prelude::*;

use crate::support::{Runs, assert_mean, play_seeds};

/// 60 coordinates west with class 1 engines, and nothing in the way.
const EMPTY: &str = "to_x=65 to_y=100 engine_class=1 outfit.mass_fuel=0 voyage.launch_rate=0 galaxy.flux_chance=0 galaxy.nebula_chance=0 planets=0";
/// The whole way lies in the sphere of a race that is as fast as the player.
const SPEMIN: &str =
    "sphere.radius.spemin=999 sphere.radius.gazurtoid=0 voyage.alien_speed.spemin=1";

fn fly(settings: &str) -> Runs {
    play_seeds("voyage", &format!("{EMPTY} {settings}"), 10_000)
}

#[test]
fn fuel_and_time_follow_the_engines_and_an_empty_tank_strands() {
    fly("fuel=28.8")
        .assert_always("arrived", 1.0)
        .assert_always("fuel_used", 28.8)
        .assert_always("days", 5.0);
    fly("engine_class=5").assert_always("fuel_used", 9.6).assert_always("days", 4.0);
    fly("fuel=12").assert_always("stranded", 1.0).assert_always("distance", 25.0);
}

#[test]
fn engines_fail_once_at_the_start_and_may_stay_dead() {
    fly("engine_damage=40 mineral_stock=999")
        .assert_mean("engine_failures", 0.08)
        .assert_mean("stranded", 0.08 * 0.95_f64.powi(40));
}

#[test]
fn harmful_nebulae_wear_the_ship() {
    fly("galaxy.nebula_chance=1 galaxy.harmful_chance=0.5")
        .assert_mean("nebula_damage", 0.5 * 120.0 * 0.05 * 17.5);
}

#[test]
fn a_flux_is_seen_from_skill_200_or_with_the_ring() {
    let sight = |skill, ring| Hazards::defaults().sight(skill, ring);
    assert_eq!(
        [
            sight(199.9, false),
            sight(200.0, false),
            sight(225.0, false),
            sight(275.0, false),
            sight(0.0, true)
        ],
        [0.0, 1.0, 2.5, 4.0, 4.0]
    );
    let thick = "galaxy.flux_chance=1 voyage.flux_radius=1";
    assert!(fly(thick).assert_always("fluxes_seen", 0.0).mean("fluxes_entered") > 0.3);
    assert!(
        fly(&format!("{thick} ring_device=true"))
            .assert_always("fluxes_entered", 0.0)
            .mean("fluxes_seen")
            > 1.0
    );
}

#[test]
fn a_jump_costs_the_same_at_any_length() {
    fly("jump_pods=1 navigator_skill=250")
        .assert_always("fuel_used", 15.0)
        .assert_always("distance", 0.0);
}

#[test]
fn overlapping_spheres_share_the_same_number_of_fleets() {
    let per_voyage = 20.0 * (1.0 - (-6.0 * 2.0 * 0.012_f64).exp());
    let peaceful = format!(
        "{SPEMIN} voyage.launch_rate=2 diplomacy.grudge_chance=0 alien.keeps_peace.spemin=true"
    );
    fly(&peaceful).assert_mean("encounters", per_voyage);
    fly(&format!("{peaceful} sphere.radius.mechan=999 voyage.alien_speed.mechan=1"))
        .assert_mean("encounters", per_voyage);
    let ruler = |seed| {
        Spheres::defaults()
            .ruler(Position { x: 84.0, y: 98.0 }, &mut Dice::new(seed, Stream::named("test")))
    };
    assert_mean(
        &(0..10_000).map(|seed| f64::from(ruler(seed) == Some(Alien::Spemin))).collect::<Vec<_>>(),
        0.5,
        "Spemin",
    );
}

#[test]
fn hostile_fleets_pursue() {
    let hunted = format!(
        "{SPEMIN} voyage.launch_rate=2 alien.first_index.spemin=100 alien.nerve.spemin=999 alien.surrender_ratio.spemin=0 combat.hit_chance.laser=0 combat.hit_chance.missile=0"
    );
    let encounters = |pursuit| fly(&format!("{hunted} {pursuit}")).mean("encounters");
    assert!(
        encounters("voyage.shake_chance=1") < encounters("")
            && encounters("") < encounters("voyage.inescapable=1") / 2.0
    );
}

#[test]
fn a_blockade_must_be_beaten_and_an_endless_one_cannot_be() {
    let strong = format!(
        "{SPEMIN} planets=1 raids=true caution=0 shield_class=5 armor_class=5 laser_class=5 missile_class=5 voyage.patrol_chance.neutral=0 voyage.blockade_chance=0.5 fleet.weight.warships=0 fleet.weight.mixed=0"
    );
    fly(&strong).assert_mean("blocked", 0.5 * 0.3).assert_mean("encounters", 0.5);
}
