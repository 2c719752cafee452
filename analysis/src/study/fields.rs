//! Reading a study, and the few changes to it that cannot make it invalid.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use starbalance_sim::Simulator;

use super::{Axis, Study};
use crate::derived::Derivation;
use crate::target::Target;
use crate::varied::Varied;

impl Study {
    /// The question that its scenario asks.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The model, extended by the derived metrics.
    pub fn model(&self) -> &Arc<dyn Simulator> {
        &self.model
    }

    /// A value for each parameter of the model, before the axes apply.
    pub fn base(&self) -> &[f64] {
        &self.base
    }

    /// The swept parameters. The last axis changes fastest from point to point.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// Whether the sampled axes are the columns of a user's sheet.
    pub fn has_listed_points(&self) -> bool {
        self.has_listed_points
    }

    /// The label of each row of that sheet, if it has labels.
    pub fn labels(&self) -> Option<&[String]> {
        self.labels.as_deref().map(Vec::as_slice)
    }

    /// What `sensitivity` and `tune` move, and what a sampled design covers.
    pub fn varied(&self) -> &[Varied] {
        &self.varied
    }

    /// The seeds that every point plays.
    pub fn seeds(&self) -> Range<u64> {
        self.seeds.clone()
    }

    /// The derived metrics, which come last among the model's metrics.
    pub fn derived(&self) -> &[Derivation] {
        &self.derived
    }

    /// What the designer wants of it.
    pub fn targets(&self) -> &[Target] {
        &self.targets
    }

    /// Whether to summarise the model's timeline too, which takes longer.
    pub fn wants_timelines(&self) -> bool {
        self.wants_timelines
    }

    /// What the user should be told of how their files were read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Those of [`program_checksums`](crate::run::program_checksums), for a run that goes to a folder.
    pub fn program_checksums(&self) -> &BTreeMap<String, String> {
        &self.program_checksums
    }

    /// This study on other seeds, whose number no analysis may then choose.
    pub fn with_seeds(self, seeds: Range<u64>) -> Self {
        assert!(!seeds.is_empty(), "a study has at least one seed");
        Self { seeds, has_stated_seeds: true, ..self }
    }

    /// This study on as many seeds, from another one on.
    pub fn with_first_seed(self, first: u64) -> Self {
        Self { seeds: first..first + self.seed_count(), ..self }
    }

    /// This study, with or without summaries of the model's timeline.
    pub fn with_timelines(self, wants_timelines: bool) -> Self {
        Self { wants_timelines, ..self }
    }

    /// This study, marked with the version of its program.
    pub fn with_program_checksums(self, program_checksums: BTreeMap<String, String>) -> Self {
        Self { program_checksums, ..self }
    }

    /// This study with no range for `sensitivity` or `tune` to move in.
    pub fn without_ranges(self) -> Self {
        Self { varied: Vec::new(), ..self }
    }
}
