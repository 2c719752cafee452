//! What holds for every model in the catalog.

use std::collections::BTreeSet;
use std::fmt::Write;

use starbalance_sim::conformance::{check, draw, random_setting};
use starbalance_sim::prelude::*;
use starbalance_sim::{Catalog, Simulator};

use crate::support::columns;

fn bits(values: impl IntoIterator<Item = f64>) -> Vec<u64> {
    values.into_iter().map(f64::to_bits).collect()
}

#[test]
fn every_model_conforms() {
    for model in Catalog::shipped().models() {
        assert_eq!(check(&**model), Ok(()), "{}", model.schema().name);
    }
}

#[test]
fn a_constant_is_declared_once() {
    let catalog = Catalog::shipped();
    for constant in catalog.parameters().filter(|each| each.is_constant()) {
        let mut same_name = catalog.parameters().filter(|other| other.name == constant.name);
        assert!(same_name.all(|other| other.doc == constant.doc), "{}", constant.name);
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
