//! Laying the levels of settings over a model's defaults, and refusing what is wrong in them.

use std::sync::Arc;

use rayon::prelude::*;
use starbalance_sim::{Catalog, Simulator, names};

use super::{Axis, DEFAULT_SEEDS, LABEL, MAX_POINTS, SEED_LIMIT, STAGE_SEED_LIMIT, Study};
use crate::settings::sweep::{axis_values, levels, too_many};
use crate::settings::{
    Entry, PointSource, Points, Rules, Scenario, Seen, Settings, find_parameter, parse_whole,
};
use crate::text::one_line;
use crate::varied::{MAX_VARIED, Varied, sobol};
use crate::{BadInput, Origin, derived, grouped};

impl Study {
    /// From weakest to strongest: the defaults, the scenario's rules file, its settings, then the
    /// rules and the settings of `overrides`. A rules file never removes an axis.
    pub fn new(
        catalog: &Catalog,
        scenario: &Scenario,
        overrides: &Settings,
    ) -> Result<Self, BadInput> {
        Self::on(scenario.open_model(catalog)?, catalog, scenario, overrides)
    }

    /// As [`Self::new`], for a model that need not be in the catalog.
    pub fn on(
        model: Arc<dyn Simulator>,
        catalog: &Catalog,
        scenario: &Scenario,
        overrides: &Settings,
    ) -> Result<Self, BadInput> {
        let (levels, catalog) = ([&scenario.settings, overrides], &catalog.knowing(&model));
        let derived = [&scenario.settings.derived[..], &overrides.derived].concat();
        let model = derived::extended(model, &derived)?;
        let targets = if overrides.targets.is_empty() {
            &scenario.settings.targets
        } else {
            &overrides.targets
        };
        let targets = targets.iter().map(|target| target.resolve(catalog, model.schema()));
        let mut study = Self {
            title: scenario.title.as_deref().map(one_line).filter(|title| !title.is_empty()),
            seeds: seeds(&levels)?,
            has_stated_seeds: levels.iter().any(|level| level.seeds.is_some()),
            targets: targets.collect::<Result<_, _>>()?,
            derived,
            ..Self::of(model)
        };
        for level in levels {
            study.apply_rules(catalog, &level.rules)?;
            study.apply_settings(catalog, level)?;
        }
        if let Some((level, sheet)) =
            levels.iter().rev().find_map(|level| Some((level, level.points.as_ref()?)))
        {
            study.list(catalog, level, &**sheet)?;
        }
        if let Some(samples) = overrides.samples.as_ref().or(scenario.settings.samples.as_ref()) {
            if study.has_listed_points {
                return Err(samples
                    .origin
                    .fault("a study has samples or a sheet of points, not both."));
            }
            if levels.iter().all(|level| level.vary.is_empty()) {
                return Err(samples.origin.fault("there is nothing to sample.").with_hint(
                    "Give ranges with <vary NAME=LOW:HIGH>, or under a scenario's [vary].",
                ));
            }
            let model = study.model.clone();
            let is_given = |varied: &mut Varied| {
                let name = &model.schema().parameters[varied.parameter].name;
                overrides.keeps_samples
                    && overrides.samples.is_none()
                    && overrides.vary.iter().any(|entry| names::normalise(&entry.name) == *name)
            };
            let given: Vec<Varied> = study.varied.extract_if(.., is_given).collect();
            study.sample(samples, overrides.most_points.unwrap_or(MAX_POINTS))?;
            if !given.is_empty() {
                (study.has_listed_points, study.varied) = (!study.varied.is_empty(), given);
            }
        }
        study.checked(overrides.most_points)
    }

    /// This study with the values and axes of one more level.
    pub fn under(&self, catalog: &Catalog, level: &Settings) -> Result<Self, BadInput> {
        let mut study = self.clone();
        study.apply_settings(catalog, level)?;
        // The axes that move together stay last.
        study.axes.sort_by_key(|axis| axis.is_sampled);
        study.checked(level.most_points)
    }

    /// This study after some changes, at the same points.
    pub fn changed_by(&self, catalog: &Catalog, changes: &[Entry]) -> Result<Self, BadInput> {
        let mut study = self.clone();
        study
            .apply_settings(catalog, &Settings { set: changes.to_vec(), ..Settings::default() })?;
        let is_listed = |axis: &Axis| axis.is_sampled && self.has_listed_points;
        match self
            .axes
            .iter()
            .find(|axis| study.axes.iter().all(|kept| kept.parameter != axis.parameter))
        {
            Some(axis) => {
                let name = &self.parameter(axis).name;
                let fault = |what| {
                    BadInput::new(format!("`{name}` is {what}, so it has no one value to change."))
                };
                Err(match is_listed(axis) {
                    true => fault("a column of the points"),
                    false => fault("swept").with_hint(format!("Pin it with <set {name}=VALUE>.")),
                })
            }
            None => study.checked(None),
        }
    }

    fn checked(self, most_points: Option<usize>) -> Result<Self, BadInput> {
        if let Some(most) = most_points.filter(|&most| self.points() > most) {
            return Err(BadInput::new(too_many(&grouped(self.points()), most)));
        }
        // One point needs no threads, and a replay should not start any.
        let fault = match self.points() {
            1 => self.prepare(0).err(),
            points => (0..points).into_par_iter().find_map_first(|point| self.prepare(point).err()),
        };
        fault.map_or(Ok(self), Err)
    }

    /// Adds an axis for each varied parameter. They fill their space evenly, and are the same
    /// whatever the seeds.
    fn sample(&mut self, samples: &Entry, most: usize) -> Result<(), BadInput> {
        let count = samples.parse(|typed| parse_whole(typed, 1, MAX_POINTS as u64))? as usize;
        if self.points() * count > most {
            return Err(samples.origin.fault(too_many(&grouped(self.points() * count), most)));
        }
        for (dimension, varied) in self.varied.iter().enumerate() {
            let values = (0..count)
                .map(|index| varied.levels.short_at(sobol(index, dimension, 0)))
                .collect();
            self.axes.push(Axis { parameter: varied.parameter, values, is_sampled: true });
        }
        Ok(())
    }

    fn apply_rules(&mut self, catalog: &Catalog, rules: &Rules) -> Result<(), BadInput> {
        for (constant, value) in rules.values(catalog)? {
            if let Some(index) = self.schema().parameter_index(&constant.name) {
                self.base[index] = value;
            }
        }
        Ok(())
    }

    /// Adds an axis for each column. They move together.
    fn list(
        &mut self,
        catalog: &Catalog,
        level: &Settings,
        sheet: &dyn PointSource,
    ) -> Result<(), BadInput> {
        let Points { columns, labels, notes } = sheet.read(catalog, self.schema())?;
        self.notes.extend(notes);
        let (mut seen, origin) = (Seen::default(), Origin(sheet.name().to_owned()));
        for (entries, verb) in
            [(&level.set, "set"), (&level.sweep, "swept"), (&level.vary, "varied")]
        {
            seen.0
                .extend(entries.iter().map(|entry| (names::normalise(&entry.name), (entry, verb))));
        }
        for (heading, listed, _) in &columns {
            seen.once(heading, "listed")?;
            self.axes.retain(|axis| axis.parameter != *listed);
            self.varied.retain(|varied| varied.parameter != *listed);
        }
        if labels.is_some() && self.schema().metric_index(LABEL).is_ok() {
            return Err(
                origin.fault("the column `label` has the name of a metric. Rename the metric.")
            );
        }
        let axis = |(_, parameter, values)| Axis { parameter, values, is_sampled: true };
        self.axes.extend(columns.into_iter().map(axis));
        if self.points() > MAX_POINTS {
            return Err(origin.fault(format!(
                "with these rows {}",
                too_many(&grouped(self.points()), MAX_POINTS)
            )));
        }
        (self.has_listed_points, self.labels) = (true, labels.map(Arc::new));
        Ok(())
    }

    fn apply_settings(&mut self, catalog: &Catalog, level: &Settings) -> Result<(), BadInput> {
        let model = self.model.clone();
        let (schema, most) = (model.schema(), level.most_points.unwrap_or(MAX_POINTS));
        let mut seen = Seen::default();
        for entry in &level.set {
            let index = find_parameter(catalog, schema, entry)?;
            seen.once(entry, "set")?;
            self.base[index] = entry.parse(|typed| schema.parameters[index].parse(typed))?;
            self.axes.retain(|axis| axis.parameter != index);
            self.varied.retain(|varied| varied.parameter != index);
        }
        // A varied parameter may be set too, as the value that `tune` starts from.
        let mut ranged = Seen::default();
        for entry in &level.vary {
            let parameter = find_parameter(catalog, schema, entry)?;
            ranged.once(entry, "varied")?;
            if level.samples.is_some() {
                seen.once(entry, "varied")?;
            }
            let levels = levels(&schema.parameters[parameter], &entry.value, most)
                .map_err(|why| entry.origin.fault(why))?;
            self.axes.retain(|axis| axis.parameter != parameter);
            self.varied.retain(|varied| varied.parameter != parameter);
            self.varied.push(Varied { parameter, levels });
            if self.varied.len() > MAX_VARIED {
                return Err(entry
                    .origin
                    .fault(format!("a study varies at most {MAX_VARIED} parameters.")));
            }
        }
        for entry in &level.sweep {
            let parameter = find_parameter(catalog, schema, entry)?;
            seen.once(entry, "swept")?;
            ranged.once(entry, "swept")?;
            self.varied.retain(|varied| varied.parameter != parameter);
            let values = axis_values(&schema.parameters[parameter], &entry.value, most)
                .map_err(|why| entry.origin.fault(why))?;
            match self.axes.iter_mut().find(|axis| axis.parameter == parameter) {
                Some(axis) => axis.values = values,
                None => self.axes.push(Axis { parameter, values, is_sampled: false }),
            }
            if self.points() > most {
                return Err(entry
                    .origin
                    .fault(format!("with this axis {}", too_many(&grouped(self.points()), most))));
            }
        }
        Ok(())
    }
}

/// Reads the seed of a replay, which may be one that a pilot or a search played.
pub fn parse_seed(typed: &str) -> Result<u64, String> {
    parse_whole(typed, 0, STAGE_SEED_LIMIT - 1)
}

fn seeds(levels: &[&Settings]) -> Result<std::ops::Range<u64>, BadInput> {
    let (mut first, mut count) = (0, DEFAULT_SEEDS);
    for level in levels {
        if let Some(entry) = &level.first_seed {
            first = entry.parse(|typed| parse_whole(typed, 0, SEED_LIMIT - 1))?;
        }
        if let Some(entry) = &level.seeds {
            count = entry.parse(|typed| {
                parse_whole(typed, 1, SEED_LIMIT).map_err(|why| format!("for `seeds`, {why}"))
            })?;
        }
    }
    if first + count > SEED_LIMIT {
        return Err(BadInput::new(format!(
            "{} seeds from {} pass the limit: the last seed is {}.",
            grouped(count),
            grouped(first),
            grouped(SEED_LIMIT - 1),
        )));
    }
    Ok(first..first + count)
}
