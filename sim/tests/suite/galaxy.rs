use std::collections::BTreeSet;

use starbalance_sim::games::outer_space::{
    Class, Conditions, Generator, Place, Planet,
    PlanetType::{self, *},
    Ranking, Setting, Size, Star, StarRules,
    Zone::{self, *},
    neighbourhoods,
};
use starbalance_sim::prelude::*;

use crate::support::{assert_mean, play_seeds, prepare};

fn dice() -> Dice {
    Dice::new(1, Stream::named("test"))
}

/// Every planet of 500 galaxies, with its star.
fn census() -> Vec<(Star, Planet)> {
    let setting = Setting::defaults();
    let systems = (0..500).flat_map(|seed| setting.generate(seed).0).map(|site| site.system);
    systems.flat_map(|system| system.planets.into_iter().map(move |p| (system.star, p))).collect()
}

fn sample(kind: PlanetType, zone: Zone) -> Vec<Planet> {
    let (conditions, mut dice) = (Conditions::defaults(), dice());
    (0..20_000).map(|_| conditions.planet(kind, zone, &mut dice)).collect()
}

/// Every whole number of the range is seen, and no other.
#[track_caller]
fn assert_fills(values: impl Iterator<Item = u32>, low: u32, high: u32) {
    assert_eq!(values.collect::<BTreeSet<_>>(), (low..=high).collect());
}

fn is_dim(star: Star) -> bool {
    !matches!(star, Star::Shining(Size::Supergiant | Size::Giant | Size::Standard, _))
}

#[test]
fn planet_types_pass_a_chi_squared_test_in_each_zone() {
    let census = census();
    let assert_fits = |zone: Zone, is_for: &dyn Fn(Star) -> bool, table: &[(PlanetType, u32)]| {
        let planets = census.iter().filter(|(star, planet)| planet.zone == zone && is_for(*star));
        let mut seen = [0.0; 8];
        planets.for_each(|(_, planet)| seen[planet.kind.index()] += 1.0);
        let total: f64 = seen.iter().sum();
        assert!(total > 3000.0);
        assert_eq!(table.iter().map(|(kind, _)| seen[kind.index()]).sum::<f64>(), total);
        let term = |&(kind, percent): &(PlanetType, u32)| {
            let expected = total * f64::from(percent) / 100.0;
            (seen[kind.index()] - expected).powi(2) / expected
        };
        let statistic: f64 = table.iter().map(term).sum();
        // The 99.9% points for 4, 5 and 6 degrees of freedom.
        assert!(statistic < [18.47, 20.52, 22.46][table.len() - 5], "{table:?}: {statistic}");
    };
    let is_fgk = |star| matches!(star, Star::Shining(_, Class::F | Class::G | Class::K));
    let inner = [(Asteroid, 5), (GasGiant, 5), (Rock, 50), (Desert, 10), (Hostile, 30)];
    assert_fits(Inner, &|_| true, &inner);
    let middle = [(Asteroid, 10), (GasGiant, 5), (Rock, 10), (Desert, 20)];
    let mild = [(Hostile, 25), (Marginal, 20), (Terrestrial, 10)];
    assert_fits(Middle, &is_fgk, &[&middle[..], &mild].concat());
    assert_fits(Middle, &|star| !is_fgk(star), &[&middle[..], &[(Hostile, 25 + 30)]].concat());
    let outer = [(Asteroid, 15), (GasGiant, 60), (Rock, 5), (Desert, 5)];
    assert_fits(Outer, &is_dim, &[&outer[..], &[(Cold, 15)]].concat());
    assert_fits(Outer, &|star| !is_dim(star), &[&outer[..], &[(Cold, 10), (Hostile, 5)]].concat());
}

#[test]
fn each_star_has_its_range_of_planets_in_its_zones() {
    let (generator, mut dice) = (Generator::defaults(), dice());
    let sized = |&size| Class::ALL.iter().map(move |&class| Star::Shining(size, class));
    for star in Size::ALL.iter().flat_map(sized).chain([Star::Neutron, Star::BlackHole]) {
        let (low, high, shifts) = match star {
            Star::Shining(Size::Supergiant | Size::Giant, _) => (1, 3, false),
            Star::Shining(Size::Standard, Class::O | Class::B | Class::A) => (1, 5, false),
            Star::Shining(Size::Standard, Class::F | Class::G) => (2, 8, true),
            Star::Shining(Size::Standard, Class::K) => (1, 7, true),
            Star::Shining(Size::Standard, Class::M) => (1, 3, false),
            _ => (1, 1, false),
        };
        let systems: Vec<_> = (0..2000).map(|_| generator.planets(star, &mut dice)).collect();
        assert!(systems.iter().any(Vec::is_empty), "{star}");
        assert_fills(systems.iter().map(|all| all.len() as u32).filter(|&n| n > 0), low, high);
        let zones: BTreeSet<Zone> = systems.iter().flatten().map(|planet| planet.zone).collect();
        let expected = if is_dim(star) { vec![Outer] } else { vec![Inner, Middle, Outer] };
        assert_eq!(Vec::from_iter(zones), expected, "{star}");
        for planets in systems.iter().filter(|planets| shifts && !planets.is_empty()) {
            let outer = planets.iter().filter(|planet| planet.zone == Outer).count();
            assert_eq!(outer, [0, 1, 2, 2, 3, 3, 4, 5][planets.len() - 1]);
        }
    }
}

#[test]
fn stars_are_as_common_as_their_weights() {
    let (rules, mut dice) = (StarRules::defaults(), dice());
    let stars: Vec<Star> = (0..2_000_000).map(|_| rules.star(&mut dice)).collect();
    for (star, chance) in [
        (Star::BlackHole, 0.005 / 100.0),
        (Star::Neutron, 495e-6),
        (Star::Shining(Size::Standard, Class::M), 0.465),
        (Star::Shining(Size::Giant, Class::K), 0.0045),
        (Star::Shining(Size::Dwarf, Class::A), 0.02),
    ] {
        let hits: Vec<f64> = stars.iter().map(|&each| f64::from(each == star)).collect();
        assert_mean(&hits, chance, &star.to_string());
    }
}

#[test]
fn energy_fills_the_range_of_its_zone() {
    for (zone, low, high) in [(Inner, 100, 150), (Middle, 50, 100), (Outer, 0, 50)] {
        assert_fills(sample(Rock, zone).iter().map(|planet| planet.energy), low, high);
    }
}

#[test]
fn size_slots_and_environment_fill_the_ranges_of_their_type() {
    for (kind, diameter, slots, open_percent, environment) in [
        (Asteroid, (0, 0), (0, 0), 0, (0, 0)),
        (GasGiant, (30_000, 180_000), (3, 18), 0, (0, 0)),
        (Rock, (1000, 10_000), (1, 10), 75, (0, 7)),
        (Cold, (1000, 10_000), (1, 10), 75, (0, 7)),
        (Desert, (4000, 14_000), (4, 14), 75, (6, 13)),
        (Hostile, (4000, 19_000), (4, 19), 50, (12, 26)),
        (Marginal, (7000, 17_000), (7, 17), 50, (25, 51)),
        (Terrestrial, (14_000, 17_000), (14, 17), 0, (100, 100)),
    ] {
        let planets = sample(kind, Middle);
        assert_fills(planets.iter().map(|planet| planet.max_slots), slots.0, slots.1);
        assert_fills(planets.iter().map(|planet| planet.environment), environment.0, environment.1);
        let sizes = Ranking::new(planets.iter().map(|planet| planet.diameter as u32));
        assert_eq!((sizes.least(), sizes.most()), diameter);
        for planet in planets {
            let open = if kind == Terrestrial { 9 } else { planet.max_slots * open_percent / 100 };
            assert_eq!(planet.slots, open, "{planet:?}");
        }
    }
    let smallest: Vec<f64> =
        sample(Desert, Inner).iter().map(|planet| f64::from(planet.max_slots == 4)).collect();
    assert_mean(&smallest, 1.0 / 36.0, "two ones on 2d6");
}

#[test]
fn minerals_follow_slots_within_80_and_never_fall_below_0() {
    for kind in [Rock, Desert, Hostile, Marginal, Asteroid, GasGiant] {
        let luck = |planet: &Planet| planet.minerals + 80 - (planet.max_slots * 4 + 60);
        // With no slots, luck of -60 or worse leaves nothing.
        let lowest = if kind == Asteroid { 20 } else { 0 };
        assert_fills(sample(kind, Middle).iter().map(luck), lowest, 160);
    }
    assert_fills(sample(Cold, Outer).iter().map(|planet| planet.minerals), 0, 0);
    assert_fills(sample(Terrestrial, Middle).iter().map(|planet| planet.minerals), 100, 100);
}

#[test]
fn empty_systems_are_rolled_again_up_to_a_cap() {
    // Giants, O and B, A, F to M, dwarfs and remnants, with their chances of no planets.
    let empty = 0.00999 * 0.75 + 0.02 * 0.75 + 0.01 * 0.25 + 0.89 * 0.05 + 0.0695 * 0.525 + 0.00053;
    play_seeds("galaxy", "", 1000)
        .assert_always("unfinished", 0.0)
        .assert_mean("barren_stars", 200.0 * empty / (1.0 - empty));
    play_seeds("galaxy", "stellar.black_hole_chance=1 accretion.chance.remnant=0", 4)
        .assert_always("unfinished", 1.0)
        .assert_always("barren_stars", 200.0 * 50.0)
        .assert_always("resource_systems", 0.0)
        .assert_always("stray_black_holes", 0.0)
        .assert_always("energy", f64::NAN);
}

#[test]
fn special_systems_are_where_they_belong() {
    let setting = Setting::defaults();
    for seed in 0..100 {
        let (sites, homes) = setting.generate(seed);
        assert_eq!(homes.len(), 12);
        for home in &homes {
            assert!(matches!(home.planets.map(|p| p.kind), [Terrestrial, Hostile, Cold | Rock]));
            assert!((home.place.distance_to(Place::CENTRE) - 18.75).abs() < 1e-9);
        }
        for site in &sites {
            assert!((2.5..=25.0).contains(&site.place.distance_to(Place::CENTRE)));
            let can_sicken = |planet: &Planet| matches!(planet.kind, Marginal | Terrestrial);
            assert!(site.disease.is_none() || site.system.planets.iter().any(can_sicken));
        }
        assert_fills(sites.iter().filter_map(|site| site.disease), 0, 7);
        assert_fills(sites.iter().filter_map(|site| site.resource), 0, 7);
        assert_eq!(sites.iter().filter(|site| site.resource.is_some()).count(), 24);
        let shared_out = neighbourhoods(&homes, &sites, 100.0);
        assert_eq!(shared_out.iter().map(|start| start.systems).sum::<u32>(), 200);
    }
}

#[test]
fn inequality_matches_a_worked_example_and_is_0_between_equals() {
    let ranking = Ranking::new([40, 10, 30, 20].into_iter());
    assert_eq!((ranking.gap(), ranking.gini()), (0.75, 0.25));
    play_seeds("galaxy", "homeworld.identical=true reach=0", 20)
        .assert_always("start_gap", 0.0)
        .assert_always("start_gini", 0.0)
        .assert_always("without_resource", 1.0);
}

#[test]
fn one_setting_leaves_the_luck_of_the_rest_alone() {
    let [before, after] = ["", "players=5 strategic.copies=1 conditions.size_dice.rock=4"]
        .map(|settings| play_seeds("galaxy", settings, 20));
    for metric in ["planets", "rock_share", "energy", "environment"] {
        assert_eq!(before.column(metric), after.column(metric));
    }
}

#[test]
fn a_table_without_weights_is_refused() {
    let settings = ["asteroid", "gas_giant", "rock", "desert", "hostile"]
        .map(|kind| format!("formation.weight.inner.{kind}=0"));
    let conflict = prepare("galaxy", &settings.join(" ")).err().unwrap();
    assert!(conflict.0.contains("`formation.weight.inner`"));
}
