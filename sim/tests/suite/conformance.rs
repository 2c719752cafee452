//! What holds for every model in the catalog.

use std::collections::BTreeSet;
use std::fmt::Write;

use starbalance_sim::prelude::*;
use starbalance_sim::{Catalog, MetricKind, Parameter, Schema, Simulator, ValueType};

use crate::support::columns;

fn draw(parameter: &Parameter, span: Span<f64>, dice: &mut Dice) -> f64 {
    match (dice.index(4), &parameter.value_type) {
        (0, _) if parameter.may_be_random => f64::NAN,
        (0, kind) if kind.is_numeric() => span.low,
        (1, kind) if kind.is_numeric() => span.high,
        (_, ValueType::Number) => dice.uniform(span),
        _ => dice.uniform(Span { high: span.high + 1.0, ..span }).floor(),
    }
}

/// Usual inputs, and a share of all parameters drawn from the range that `range_of` gives.
fn random_setting(
    schema: &Schema,
    share: f64,
    range_of: fn(&Parameter) -> Span<f64>,
    dice: &mut Dice,
) -> Vec<f64> {
    let value = |parameter: &Parameter| match dice.chance(share) {
        true => draw(parameter, range_of(parameter), dice),
        false if parameter.is_constant() => parameter.default,
        false => draw(parameter, parameter.usual, dice),
    };
    let mut values: Vec<f64> = schema.parameters.iter().map(value).collect();
    for (index, parameter) in schema.parameters.iter().enumerate() {
        if parameter.name.ends_with(".low") && values[index] > values[index + 1] {
            values.swap(index, index + 1);
        }
    }
    values
}

fn bits(values: impl IntoIterator<Item = f64>) -> Vec<u64> {
    values.into_iter().map(f64::to_bits).collect()
}

#[test]
fn declarations_are_sound() {
    let catalog = Catalog::shipped();
    for schema in catalog.schemas() {
        assert_eq!(
            schema.metrics.iter().filter(|metric| metric.headline).count(),
            1,
            "{}",
            schema.name
        );
        let fixed =
            "point seed metric n mean sd ci_low ci_high min p05 p25 p50 p75 p95 max".split(' ');
        let parameters = schema.parameters.iter().map(|parameter| parameter.name.as_str());
        let mut seen = BTreeSet::new();
        for name in
            fixed.chain(parameters).chain(schema.metrics.iter().map(|metric| metric.name.as_str()))
        {
            assert!(seen.insert(name), "{}: {name} names two columns", schema.name);
        }
    }
    for parameter in catalog.parameters() {
        let Parameter { name, legal, usual, .. } = parameter;
        assert_eq!(
            parameter.is_constant(),
            name.contains('.'),
            "{name}: constants, and only they, have a source"
        );
        assert!(
            legal.low <= usual.low && usual.low < usual.high && usual.high <= legal.high,
            "{name}"
        );
        let typed = parameter.value(parameter.default).to_string();
        assert_eq!(
            parameter.parse(&typed).map(f64::to_bits),
            Ok(parameter.default.to_bits()),
            "{name}"
        );
        let same_name =
            catalog.parameters().filter(|other| other.is_constant() && other.name == *name);
        assert!(
            same_name.into_iter().all(|other| other.doc == parameter.doc),
            "{name} is declared twice"
        );
    }
}

#[test]
fn random_legal_settings_give_finite_metrics_that_replay_repeats() {
    for model in Catalog::shipped().models() {
        let (schema, mut played) = (model.schema(), 0);
        let cases = schema.batch_seeds.clamp(60, 300);
        for case in 0..cases {
            let mut dice = Dice::new(case, Stream::named(&schema.name));
            let values = random_setting(
                schema,
                [0.03, 0.1, 0.5][case as usize % 3],
                |parameter| parameter.legal,
                &mut dice,
            );
            let Ok(prepared) = model.prepare(&values) else { continue };
            played += 1;
            let columns = columns(&*prepared, case..case + 3);
            for (metric, column) in schema.metrics.iter().zip(&columns) {
                let is_sound = |value: &f64| match metric.kind {
                    _ if value.is_nan() => metric.nullable,
                    MetricKind::Flag => *value == 0.0 || *value == 1.0,
                    MetricKind::Count | MetricKind::Amount => value.abs() < 1e100,
                };
                assert!(
                    column.iter().all(is_sound),
                    "{} case {case}: {} is {column:?}",
                    schema.name,
                    metric.name
                );
            }
            let row = columns.iter().map(|column| column[2]);
            assert_eq!(
                bits(prepared.replay(case + 2).metrics),
                bits(row),
                "{} case {case}",
                schema.name
            );
        }
        assert!(played > cases / 2, "{} refused most settings", schema.name);
    }
}

/// Takes out of `idle` the parameters that are seen to change some result of `model`.
fn strike_off_effective(model: &dyn Simulator, idle: &mut BTreeSet<String>) {
    let schema = model.schema();
    let runs = (schema.batch_seeds / 16).max(4);
    let outcome = |values: &[f64], case: u64| {
        Some(bits(columns(&*model.prepare(values).ok()?, case * runs..(case + 1) * runs).concat()))
    };
    for case in 0..3000 {
        let suspects: Vec<_> = schema
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, each)| idle.contains(&each.name))
            .collect();
        if suspects.is_empty() {
            return;
        }
        let mut dice = Dice::new(case, Stream::named(&schema.name));
        let values = random_setting(
            schema,
            [0.0, 0.3][case as usize % 2],
            |parameter| parameter.usual,
            &mut dice,
        );
        let Some(before) = outcome(&values, case) else { continue };
        for (index, parameter) in suspects {
            let mut changed = values.clone();
            // A cap on a loop matters only far below its usual range.
            let lowest = parameter.legal.low;
            changed[index] =
                if case % 5 == 4 { lowest } else { draw(parameter, parameter.usual, &mut dice) };
            if outcome(&changed, case).is_some_and(|after| after != before) {
                idle.remove(&parameter.name);
            }
        }
    }
}

#[test]
fn every_input_can_change_a_result_and_every_constant_can_in_some_model() {
    let catalog = Catalog::shipped();
    let mut idle: BTreeSet<String> = catalog
        .parameters()
        .filter(|each| each.is_constant())
        .map(|each| each.name.clone())
        .collect();
    for model in catalog.models() {
        let inputs = model.schema().parameters.iter().filter(|each| !each.is_constant());
        idle.extend(inputs.map(|each| each.name.clone()));
        strike_off_effective(&**model, &mut idle);
        let idle_inputs: Vec<_> = idle.iter().filter(|name| !name.contains('.')).collect();
        assert!(idle_inputs.is_empty(), "{}: {idle_inputs:?} change nothing", model.schema().name);
    }
    assert!(idle.is_empty(), "{idle:?} change nothing");
}

/// A change here changes users' results for the same seed, and belongs in the changelog.
#[test]
fn traces_match_their_golden_files() {
    for model in Catalog::shipped().models() {
        let schema = model.schema();
        let replay = model.prepare(&schema.defaults()).unwrap().replay(7);
        assert!(!replay.events.is_empty(), "{} tells no story", schema.name);
        let mut text = String::new();
        replay
            .events
            .iter()
            .for_each(|event| writeln!(text, "{}: {}", event.kind, event.text).unwrap());
        for (metric, value) in schema.metrics.iter().zip(replay.metrics) {
            writeln!(text, "{} = {value}", metric.name).unwrap();
        }
        let path = format!("{}/tests/golden/{}.txt", env!("CARGO_MANIFEST_DIR"), schema.name);
        snapbox::assert_data_eq!(text, snapbox::Data::read_from(path.as_ref(), None).raw());
    }
}
