//! What must hold for any model. Call [`check`] from a test of your own.

use crate::metric::LARGEST_AMOUNT;
use crate::prelude::*;
use crate::{Batch, MetricKind, Parameter, Schema, Simulator, ValueType};

/// The columns of our tables.
const FIXED_COLUMNS: &str =
    "point seed label metric n mean sd ci_low ci_high min p05 p25 p50 p75 p95 max mean_of_runs";

/// Refuses a name that is taken, since parameters and metrics share the columns of result tables.
pub fn check_name_is_free(schema: &Schema, name: &str) -> Result<(), String> {
    let is_taken = FIXED_COLUMNS.split(' ').any(|fixed| fixed == name)
        || schema.parameter_index(name).is_some()
        || schema.metrics.iter().any(|metric| metric.name == name);
    if is_taken {
        Err(format!(
            "the name `{name}` is taken, by another declaration or by a column of the result tables. Choose another."
        ))
    } else {
        Ok(())
    }
}

/// Checks that a parameter's name fits its role, that its ranges are in order, and that its default
/// can be typed.
pub fn check_parameter(parameter: &Parameter) -> Result<(), String> {
    let Parameter { name, legal, usual, default, .. } = parameter;
    if parameter.is_constant() != name.contains('.') {
        return Err(format!(
            "`{name}`: constants, and only they, have a source and a dotted name."
        ));
    }
    if !(legal.low <= usual.low && usual.low < usual.high && usual.high <= legal.high) {
        return Err(format!(
            "the ranges of `{name}` must go from low to high, the usual one within the legal one."
        ));
    }
    match parameter.parse(&parameter.value(*default).to_string())? {
        read if read.to_bits() == default.to_bits() => Ok(()),
        _ => Err(format!("the default of `{name}` cannot be typed.")),
    }
}

fn check_declarations(schema: &Schema) -> Result<(), String> {
    if schema.metrics.iter().filter(|metric| metric.headline).count() != 1 {
        return Err("one metric must be the headline.".to_owned());
    }
    let mut so_far = Schema { parameters: Vec::new(), metrics: Vec::new(), ..schema.clone() };
    for parameter in &schema.parameters {
        check_parameter(parameter).and(check_name_is_free(&so_far, &parameter.name))?;
        so_far.parameters.push(parameter.clone());
    }
    for metric in &schema.metrics {
        check_name_is_free(&so_far, &metric.name)?;
        so_far.metrics.push(metric.clone());
    }
    Ok(())
}

/// A value in `span`, and often one of its ends.
pub fn draw(parameter: &Parameter, span: Span<f64>, dice: &mut Dice) -> f64 {
    match (dice.index(4), &parameter.value_type) {
        (0, _) if parameter.may_be_random => f64::NAN,
        (0, kind) if kind.is_numeric() => span.low,
        (1, kind) if kind.is_numeric() => span.high,
        (_, ValueType::Number) => dice.uniform(span),
        _ => dice.uniform(Span { high: span.high + 1.0, ..span }).floor(),
    }
}

/// Usual inputs, and a share of all parameters drawn from the range that `range_of` gives.
pub fn random_setting(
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
        let high = parameter
            .name
            .strip_suffix(".low")
            .and_then(|stem| schema.parameter_index(&format!("{stem}.high")));
        if let Some(high) = high.filter(|&high| values[index] > values[high]) {
            values.swap(index, high);
        }
    }
    values
}

/// Checks a model's declarations. Then plays it at random legal settings, and checks that each
/// metric has a legal value and that a replay gives the same one.
pub fn check(model: &dyn Simulator) -> Result<(), String> {
    let (schema, mut played, mut batch) = (model.schema(), 0, Batch::default());
    check_declarations(schema)?;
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
        prepared.play(case..case + 3, &mut batch);
        let replay = prepared.replay(case + 2);
        if let Some(fault) = batch.fault.take().or(replay.fault) {
            return Err(fault.message);
        }
        for ((metric, column), again) in
            schema.metrics.iter().zip(batch.columns()).zip(replay.metrics)
        {
            let is_sound = |value: &f64| match metric.kind {
                _ if value.is_nan() => metric.nullable,
                MetricKind::Flag => *value == 0.0 || *value == 1.0,
                MetricKind::Count | MetricKind::Amount => value.abs() < LARGEST_AMOUNT,
            };
            if !column.iter().all(is_sound) || column[2].to_bits() != again.to_bits() {
                let name = &metric.name;
                return Err(format!(
                    "from seed {case}, `{name}` is {column:?}, and the last is {again} in its replay. The setting: {values:?}"
                ));
            }
        }
    }
    if played > cases / 2 { Ok(()) } else { Err("it refuses most legal settings.".to_owned()) }
}
