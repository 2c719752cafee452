//! A study as bytes, for a machine that has none of the files that it was read from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use starbalance_sim::Catalog;

use crate::BadInput;
use crate::derived::{self, Derivation};
use crate::packed::{pack, unpack};
use crate::settings::Entry;
use crate::study::{Axis, Study};
use crate::target::Target;
use crate::varied::Varied;

#[derive(Serialize, Deserialize)]
struct Recipe {
    title: Option<String>,
    model: String,
    source: Option<String>,
    base: Vec<f64>,
    axes: Vec<Axis>,
    has_listed_points: bool,
    labels: Option<Vec<String>>,
    varied: Vec<Varied>,
    seeds: Range<u64>,
    has_stated_seeds: bool,
    derived: Vec<Derived>,
    targets: Vec<Target>,
    wants_timelines: bool,
    program_checksums: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Derived {
    name: String,
    formula: String,
    when: Option<String>,
    unit: String,
    doc: Option<String>,
    better: Option<String>,
}

impl Study {
    /// Packs the study, with the source of its model if that is not built in.
    pub fn recipe(&self) -> Vec<u8> {
        let Self {
            title,
            model,
            base,
            axes,
            has_listed_points,
            labels,
            varied,
            seeds,
            has_stated_seeds,
            derived,
            targets,
            wants_timelines,
            program_checksums,
            notes: _,
            weighing: _,
        } = self.clone();
        let plain = |Derivation { name, formula, when, unit, doc, better, .. }| Derived {
            name,
            formula,
            when,
            unit,
            doc,
            better: better.and_then(|entry| entry.text().ok()),
        };
        pack(&Recipe {
            model: model.schema().name.clone(),
            source: model.source().map(str::to_owned),
            labels: labels.map(Arc::unwrap_or_clone),
            derived: derived.into_iter().map(plain).collect(),
            title,
            base,
            axes,
            has_listed_points,
            varied,
            seeds,
            has_stated_seeds,
            targets,
            wants_timelines,
            program_checksums,
        })
    }

    /// Unpacks what [`Self::recipe`] wrote.
    pub fn of_recipe(catalog: &Catalog, recipe: &[u8]) -> Result<Self, BadInput> {
        let unreadable = |why| BadInput::new(format!("cannot read the study: {why}."));
        let Recipe {
            source,
            title,
            model,
            base,
            axes,
            has_listed_points,
            labels,
            varied,
            seeds,
            has_stated_seeds,
            derived,
            targets,
            wants_timelines,
            program_checksums,
        } = unpack(recipe).map_err(unreadable)?;
        let derivation = |Derived { name, formula, when, unit, doc, better }| {
            let better = better.map(|text| Entry::new("better", text, ""));
            Derivation { name, formula, when, unit, doc, better, ..Derivation::default() }
        };
        let derived: Vec<_> = derived.into_iter().map(derivation).collect();
        let model = derived::extended(
            catalog.restore(&model, source.as_deref()).map_err(BadInput::new)?,
            &derived,
        )?;
        if base.len() != model.schema().parameters.len() {
            return Err(unreadable("its model has other parameters".to_owned()));
        }
        Ok(Self {
            labels: labels.map(Arc::new),
            notes: Vec::new(),
            weighing: None,
            title,
            model,
            base,
            axes,
            has_listed_points,
            varied,
            seeds,
            has_stated_seeds,
            derived,
            targets,
            wants_timelines,
            program_checksums,
        })
    }
}
