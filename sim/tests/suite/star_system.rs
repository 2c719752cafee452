use starbalance_sim::games::starflight::{
    Air, Climate, ColonyRules, Heat, Planet, StarClass, StarSystemRules, Stars, Surface,
};
use starbalance_sim::prelude::*;

use crate::support::{assert_mean, play};

fn planets() -> Vec<Planet> {
    let star_systems = StarSystemRules::defaults();
    (0..30_000)
        .flat_map(|seed| {
            star_systems.system(None, &mut Dice::new(seed, Stream::named("test"))).planets
        })
        .collect()
}

#[test]
fn a_quarter_of_eight_orbits_hold_planets_typed_by_the_ecosphere() {
    play("star_system", "")
        .assert_mean("binary", 0.1)
        .assert_mean("planets", 0.9 * 2.0 + 0.1 * 1.5);
    play("star_system", "star_class=g").assert_mean(
        "gas_giants",
        0.25 * (2.0 * 27.0 / 198.0 + 3.0 * 123.0 / 372.0 + 3.0 * 5.0 / 240.0),
    );
}

#[test]
fn a_binary_outshines_its_brighter_star() {
    use StarClass::*;
    let pair = |first, second| Stars::defaults().class_of_pair(first, second);
    assert_eq!([pair(K, G), pair(M, G), pair(B, B)], [A, F, O]);
}

#[test]
fn each_surface_keeps_its_constraints() {
    let planets = planets();
    for planet in &planets {
        assert!(
            planet.climate.index() <= planet.air.index() && planet.heat.low <= planet.heat.high
        );
        assert!(planet.life == 0.0 || planet.life > 0.05);
        assert!(planet.air != Air::None || !planet.has_oxygen);
        match planet.surface {
            Surface::Gas => assert!(
                planet.air == Air::VeryThick
                    && planet.climate >= Climate::Violent
                    && planet.life == 0.0
            ),
            Surface::Molten => {
                assert!(!planet.has_water && planet.life <= 0.125 && planet.gravity < 3.89 * 1.15)
            }
            Surface::Frozen => assert!(planet.life <= 0.5),
            Surface::Rock | Surface::Liquid => {
                assert!((0.48 * 0.85..8.9 * 1.15).contains(&planet.gravity))
            }
        }
    }
    for (surface, density) in [(Surface::Rock, 0.25), (Surface::Frozen, 0.5)] {
        let densities: Vec<f64> = planets
            .iter()
            .filter(|planet| planet.surface == surface)
            .map(|planet| planet.minerals)
            .collect();
        assert_mean(&densities, density, "minerals");
    }
    play("star_system", "star_class=g planet.surface_weight.near.gas=0 planet.surface_weight.ecosphere.gas=0 planet.surface_weight.far.gas=0").assert_mean("ruins", 2.0 * 0.24);
}

#[test]
fn a_colony_needs_every_criterion() {
    let rules = ColonyRules::defaults();
    let heat = Span { low: Heat::Temperate, high: Heat::Temperate };
    let eden = Planet {
        gravity: 1.0,
        climate: Climate::Calm,
        heat,
        has_oxygen: true,
        has_water: true,
        life: 1.0,
        minerals: 1.0,
        ..planets()[0]
    };
    assert_eq!(rules.reward(&eden), Some(55_000.0));
    assert_eq!(
        rules.reward(&Planet {
            gravity: 2.0,
            climate: Climate::Moderate,
            life: 0.0,
            minerals: 0.0,
            ..eden
        }),
        Some(30_000.0)
    );
    let searing = Span { low: Heat::Searing, high: Heat::Inferno };
    for flawed in [
        Planet { gravity: 2.01, ..eden },
        Planet { has_oxygen: false, ..eden },
        Planet { has_water: false, ..eden },
        Planet { climate: Climate::Violent, ..eden },
        Planet { heat: searing, ..eden },
    ] {
        assert_eq!(rules.reward(&flawed), None);
    }
}

#[test]
fn fines_grow_with_each_mistake_and_a_master_makes_none() {
    assert_eq!(
        [0, 1, 3, 20].map(|earlier| ColonyRules::defaults().fine(earlier)),
        [100.0, 10_000.0, 30_000.0, 80_000.0]
    );
    play("star_system", "science_skill=250").assert_always("fines", 0.0);
}
