//! From flags to a study.

use std::path::Path;
use std::sync::Arc;

use starbalance_analysis::derived::Derivation;
use starbalance_analysis::settings::Entry;
use starbalance_analysis::{BadInput, Settings, Study};
use starbalance_reports::invocation::Invocation;
use starbalance_sim::Schema;
use starbalance_store::Sheet;

use super::Session;
use super::args::{DesignArgs, JobArgs, StudyArgs};
use crate::{external, scenarios};

const DEFAULT_SAMPLES: &str = "256";

pub(super) fn entries(flag: &str, texts: &[String]) -> Result<Vec<Entry>, BadInput> {
    texts.iter().map(|text| Entry::from_flag(flag, text)).collect()
}

/// As [`entries`], where a name without a value is allowed.
pub(crate) fn names_or_entries(flag: &str, texts: &[String]) -> Result<Vec<Entry>, BadInput> {
    let read = |text: &String| match text.contains('=') {
        true => Entry::from_flag(flag, text),
        false => Ok(Entry::new(text.trim(), "", &format!("{flag} {text}"))),
    };
    texts.iter().map(read).collect()
}

pub(super) fn flag_entry(flag: &str, text: &Option<String>) -> Option<Entry> {
    text.as_ref().map(|text| Entry::new(flag, text, &format!("{flag} {text}")))
}

/// Each once, in the order given.
pub(crate) fn metrics(
    schema: &Schema,
    flag: &str,
    names: &[String],
) -> Result<Vec<usize>, BadInput> {
    let mut found = Vec::new();
    for name in names {
        let metric = schema
            .metric_index(name)
            .map_err(|why| BadInput::new(format!("{flag} {name}: {why}")))?;
        found.extend(Some(metric).filter(|metric| !found.contains(metric)));
    }
    Ok(found)
}

impl StudyArgs {
    /// `more` holds what the command's own flags add.
    pub(super) fn study(&self, session: &Session, more: Settings) -> Result<Study, BadInput> {
        self.study_of(session, &self.study, self.rules.as_deref(), more)
    }

    pub(super) fn study_of(
        &self,
        session: &Session,
        study: &Path,
        rules: Option<&Path>,
        more: Settings,
    ) -> Result<Study, BadInput> {
        let scenario = scenarios::find(session.catalog, study)?;
        let read_points = || self.points.as_deref().map(|path| Sheet::read(path).map(Arc::new));
        let overrides = Settings {
            points: session
                .points
                .clone()
                .map(Ok)
                .or_else(read_points)
                .transpose()?
                .map(|sheet| sheet as _),
            rules: rules.map(starbalance_store::read_rules).transpose()?.unwrap_or_default(),
            set: entries("--set", &self.set)?,
            sweep: [entries("--sweep", &self.sweep)?, more.sweep.clone()].concat(),
            derived: entries("--derive", &self.derive)?
                .iter()
                .map(Derivation::of)
                .collect::<Result<_, _>>()?,
            ..more
        };
        let allows_programs = self.allow_programs || external::is_program(&study.to_string_lossy());
        let study = Study::new(
            &external::with_external_models(session.catalog, allows_programs),
            &scenario,
            &overrides,
        )?;
        study.notes().iter().for_each(|note| (session.tell)(note));
        Ok(study)
    }

    pub(super) fn invocation(&self, session: &Session) -> Invocation {
        Invocation {
            line: session.command_line(),
            allows_programs: self.allow_programs,
            points: self.points.as_ref().map(|file| file.display().to_string()),
            study: self.study.display().to_string(),
            other: None,
            rules: self.rules.as_ref().map(|file| file.display().to_string()),
            set: self.set.clone(),
            sweep: self.sweep.clone(),
            derive: self.derive.clone(),
        }
    }
}

impl DesignArgs {
    pub(super) fn settings(&self) -> Result<Settings, BadInput> {
        let samples =
            self.samples.clone().or((!self.vary.is_empty()).then(|| DEFAULT_SAMPLES.to_owned()));
        Ok(Settings {
            vary: names_or_entries("--vary", &self.vary)?,
            samples: flag_entry("--samples", &samples),
            ..Settings::default()
        })
    }
}

impl JobArgs {
    pub(super) fn settings(&self, more: Settings) -> Settings {
        Settings { first_seed: flag_entry("--first-seed", &self.first_seed), ..more }
    }
}
