//! The cliffs and dead zones of a sweep, in words and for programs.

use serde_json::{Value, json};
use starbalance_analysis::RunResult;
use starbalance_analysis::steps::{Feature, Shape};

use crate::document::Document;
use crate::numbers::{level, significant};
use crate::phrases::listed;
use crate::record::object;

const MOST_LINES: usize = 12;

pub(super) fn name_features(page: &mut Document, result: &RunResult) {
    let curves: Vec<&[Feature]> =
        result.features().chunk_by(|a, b| (a.axis, a.metric) == (b.axis, b.metric)).collect();
    if curves.is_empty() {
        return;
    }
    page.heading("Cliffs and dead zones");
    curves.iter().take(MOST_LINES).for_each(|curve| page.text(told(result, curve)));
    if curves.len() > MOST_LINES {
        page.text(format!("--format json has those of {} more curves.", curves.len() - MOST_LINES));
    }
}

/// The features of one metric along one axis.
fn told(result: &RunResult, features: &[Feature]) -> String {
    const MOST_NAMED: usize = 6;
    let study = &result.study;
    let (axis, metric) =
        (&study.axes()[features[0].axis], &study.schema().metrics[features[0].metric]);
    let (parameter, all) = (study.parameter(axis), study.points() / axis.values.len());
    let share = |feature: &Feature| {
        if feature.curves < all {
            format!(" (on {} of {all} curves)", feature.curves)
        } else {
            String::new()
        }
    };
    let of = |shape: Shape| features.iter().filter(move |feature| feature.shape == shape);
    let zone = |zone: &Feature| {
        format!(
            "from {} to {}{}",
            parameter.value(zone.from),
            parameter.value(zone.to),
            share(zone)
        )
    };
    let cliff = |cliff: &Feature| {
        let [before, after] = cliff.means;
        let [from, to] = cliff.means.map(|mean| level(metric, mean));
        let how = match significant(after / before, 2).as_str() {
            _ if all > 1 => String::new(),
            "0.5" => " (halves)".to_owned(),
            "2" => " (doubles)".to_owned(),
            _ => format!(" ({from} → {to})"),
        };
        let is_pinned = parameter.value_type.name() == "whole" && cliff.to - cliff.from == 1.0;
        let (from, to) = (parameter.value(cliff.from), parameter.value(cliff.to));
        let place = if is_pinned { format!("at {to}") } else { format!("between {from} and {to}") };
        format!("{place}{how}{}", share(cliff))
    };
    let zones =
        Some(listed(of(Shape::DeadZone).map(zone), MOST_NAMED)).filter(|zones| !zones.is_empty());
    let cliffs =
        Some(listed(of(Shape::Cliff).map(cliff), MOST_NAMED)).filter(|cliffs| !cliffs.is_empty());
    let parts: Vec<String> = zones
        .map(|zones| format!("is flat {zones}"))
        .into_iter()
        .chain(cliffs.map(|cliffs| format!("has a cliff {cliffs}")))
        .collect();
    format!("Along {}, {} {}.", parameter.name, metric.name, parts.join("; it "))
}

pub(crate) fn features_json(result: &RunResult) -> Value {
    let study = &result.study;
    let features = result.features();
    let record = |feature: &Feature| {
        let parameter = study.parameter(&study.axes()[feature.axis]);
        let [before, after] = feature.means;
        json!({
            "metric": study.schema().metrics[feature.metric].name,
            "parameter": parameter.name,
            "from": parameter.value(feature.from),
            "to": parameter.value(feature.to),
            "mean_from": before,
            "mean_to": after,
            "where": object(study.swept(feature.point).filter(|(name, _)| *name != parameter.name)),
            "curves": feature.curves,
        })
    };
    let of = |shape| {
        features.iter().filter(|feature| feature.shape == shape).map(record).collect::<Vec<_>>()
    };
    json!({ "cliffs": of(Shape::Cliff), "dead_zones": of(Shape::DeadZone) })
}
