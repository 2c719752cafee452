use starbalance_analysis::steps::Shape;
use starbalance_analysis::{Study, run};

use crate::support::{Toy, repeat, study, with};

fn features(study: &Study, metric: usize) -> Vec<(Shape, f64, f64)> {
    run(study)
        .unwrap()
        .find_features(&Default::default())
        .unwrap()
        .iter()
        .filter(|each| each.metric == metric)
        .map(|each| (each.shape, each.from, each.to))
        .collect()
}

#[test]
fn repair_time_is_flat_from_200_to_249_and_falls_at_250() {
    let found =
        features(&study("repair", with().sweep("engineer_skill", "190:250").seeds(2000)), 1);
    let (flat, cliff) = (Shape::DeadZone, Shape::Cliff);
    assert_eq!(
        found,
        [(flat, 190.0, 199.0), (cliff, 199.0, 200.0), (flat, 200.0, 249.0), (cliff, 249.0, 250.0)]
    );
}

#[test]
fn a_coarse_sweep_finds_the_exact_stair_and_no_cliff_on_a_steep_curve() {
    let stairs =
        features(&study("repair", with().sweep("engineer_skill", "200:250:25").seeds(2000)), 1);
    assert_eq!(stairs, [(Shape::DeadZone, 200.0, 249.0), (Shape::Cliff, 249.0, 250.0)]);
    for (model, name, values) in [
        ("repair", "mineral_stock", "0:200:50"),
        ("duel", "a_hull", "50:1050:100"),
        ("towing", "credits", "0:2000000:250000"),
    ] {
        assert_eq!(
            run(&study(model, with().sweep(name, values)))
                .unwrap()
                .find_features(&Default::default())
                .unwrap(),
            [],
            "{model}"
        );
    }
}

#[test]
fn a_cap_makes_a_dead_zone_without_a_cliff() {
    let capped = Toy::amount(1, |x, dice| x[0].min(5.0) + dice.roll().unit())
        .study(with().sweep("toy.x0", "0:10:1"));
    assert_eq!(features(&capped, 0), [(Shape::DeadZone, 5.0, 10.0)]);
}

#[test]
fn smooth_and_noisy_curves_have_none() {
    for (toy, values) in [
        (Toy::amount(1, |x, _| 1.0 / x[0]), "1:101:10"),
        (Toy::amount(1, |x, _| x[0].exp()), "0:20:2"),
        (Toy::amount(1, |x, _| x[0]), "0,1,2,3,100,101,102"),
        (Toy::amount(1, |x, dice| (dice.roll().unit() + 0.618 * x[0]).fract()), "0:100:1"),
        (Toy::coin(), "0:0.01:0.0001"),
        (Toy::amount(1, |x, dice| dice.chance(1.0 / (1.0 + (-x[0]).exp())).into()), "-20:20:1"),
    ] {
        let base = toy.study(with().sweep("toy.x0", values).seeds(500));
        (0..20).for_each(|index| assert_eq!(features(&repeat(&base, index), 0), [], "{values}"));
    }
}
