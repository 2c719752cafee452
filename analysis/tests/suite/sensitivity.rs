use std::f64::consts::PI;

use starbalance_analysis::sensitivity::{Influences, Response, SensitivityOptions, sensitivity};
use starbalance_analysis::{Control, Settings, Study};

use crate::support::{Toy, study, with};

fn influences(study: &Study, metric: usize, budget: u64) -> Influences {
    let options = SensitivityOptions { metrics: vec![metric], budget: Some(budget), around: None };
    let mut found = sensitivity(study, &options, &Control::default()).unwrap();
    assert!(found.runs <= budget, "{} runs", found.runs);
    found.metrics.remove(0)
}

/// `exact` has the first-order and total index of each parameter, in the schema's order.
#[track_caller]
fn assert_indices(found: &Influences, exact: &[[f64; 2]], within: f64) {
    let mut parameters = found.parameters.clone();
    parameters.sort_by_key(|each| each.varied.parameter);
    assert_eq!(parameters.len(), exact.len());
    let errors = parameters.iter().zip(exact).flat_map(|(each, exact)| {
        [each.first_order.unwrap().value - exact[0], each.total.unwrap().value - exact[1]]
    });
    let worst = errors.map(f64::abs).fold(0.0, f64::max);
    println!("worst error: {worst}");
    assert!(worst <= within, "{parameters:?}");
}

fn all(count: usize, range: &str) -> Settings {
    (0..count).fold(with(), |settings, at| settings.vary(&format!("toy.x{at}"), range))
}

fn ishigami(x: &[f64]) -> f64 {
    x[0].sin() * (1.0 + 0.1 * x[2].powi(4)) + 7.0 * x[1].sin().powi(2)
}

#[test]
fn ishigamis_indices_come_out_with_and_without_noise() {
    let exact = [[0.3139, 0.5576], [0.4424, 0.4424], [0.0, 0.2437]];
    // Noise that changes with every setting, so that common seeds cannot cancel it. Its variance is 12.
    let noisy = Toy::amount(3, |x, dice| {
        ishigami(x)
            + 12.0 * ((dice.roll().unit() + 1e3 * (x[0] + x[1] + x[2] + 10.0)).fract() - 0.5)
    });
    for (toy, luck) in [(Toy::amount(3, |x, _| ishigami(x)), 0.0), (noisy, 12.0 / (12.0 + 13.8446))]
    {
        let found = influences(&toy.study(all(3, &format!("-{PI}:{PI}"))), 0, 1_000_000);
        assert_indices(&found, &exact, 0.01);
        assert!((found.luck_share.unwrap() - luck).abs() < 0.005);
    }
}

#[test]
fn many_parameters_share_a_sum_by_their_squared_weights() {
    let toy = Toy::amount(9, |x, dice| {
        (0..9).map(|at| at as f64 * x[at]).sum::<f64>() + dice.roll().unit()
    });
    let exact: Vec<_> = (0..9).map(|at| [f64::from(at * at) / 204.0; 2]).collect();
    assert_indices(&influences(&toy.study(all(9, "0:1")), 0, 400_000), &exact, 0.005);
}

#[test]
fn whole_numbers_count_evenly_with_both_ends() {
    // Completed is 0.5^damage or 1, with equal odds for each damage from 1 to 3.
    let settings = with()
        .set("mineral_stock", 0)
        .set("engineer_skill", 0)
        .vary("damage", "1:3")
        .vary("repair.mineral_chance", "0,0.5");
    let variance = |values: &[f64]| {
        let mean = |power| {
            values.iter().map(|value: &f64| value.powi(power)).sum::<f64>() / values.len() as f64
        };
        mean(2) - mean(1).powi(2)
    };
    let whole = variance(&[1.0, 1.0, 1.0, 0.5, 0.25, 0.125]);
    let [damage, chance] =
        [variance(&[0.75, 0.625, 0.5625]) / whole, variance(&[1.0, 0.875 / 3.0]) / whole];
    assert_indices(
        &influences(&study("repair", settings), 0, 500_000),
        &[[damage, 1.0 - chance], [chance, 1.0 - damage]],
        0.005,
    );
}

#[test]
fn luck_is_credited_to_no_parameter() {
    let toy = Toy::amount(2, |x, dice| {
        (dice.roll().unit() + x[0]).fract() + x[1] * (dice.roll().unit() - 0.5)
    });
    let found = influences(&toy.study(all(2, "0:1")), 0, 200_000);
    assert_eq!(found.response, Response::Flat);
    assert!(
        found.luck_share.unwrap() > 0.99
            && found.parameters.iter().all(|each| each.total.is_none())
    );
}

#[test]
fn too_few_runs_are_not_taken_for_a_flat_outcome() {
    assert_eq!(influences(&study("repair", with()), 0, 2500).response, Response::Unclear);
}

#[test]
fn a_metric_that_is_null_in_part_of_the_space_has_no_shares() {
    let found = influences(&Toy::amount(1, |x, _| x[0].sqrt()).study(all(1, "-1:1")), 0, 100_000);
    assert!(matches!(found.response, Response::Missing(_)) && found.parameters[0].total.is_none());
}

#[test]
fn screening_finds_the_few_that_matter_among_many() {
    let toy = Toy::amount(300, |x, dice| {
        30.0 * x[7] - 20.0 * x[150] + 10.0 * x[299] + 20.0 * dice.roll().unit()
    });
    // The smaller budget needs the rough first round.
    for budget in [40_000, 400_000] {
        let found = influences(&toy.study(with()), 0, budget);
        for (each, (constant, weight)) in
            found.parameters.iter().zip([(7, 30.0), (150, -20.0), (299, 10.0)])
        {
            let [lower, higher] = each.swing.unwrap();
            assert_eq!((each.varied.parameter, lower.value, higher.value), (constant, 0.8, 1.2));
            assert!((higher.change.unwrap().value - 0.2 * weight).abs() < 1e-9);
            assert!(
                (each.total.unwrap().value - weight * weight / 1400.0).abs() < 0.05,
                "{budget}: {each:?}"
            );
        }
        assert_eq!(found.parameters.len(), 300);
    }
}
