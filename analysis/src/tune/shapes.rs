//! Targets on a trend or a spread. The search cannot aim at them, so `check` judges them before and after
//! it.

use crate::RunError;
use crate::check::{Case, CheckOptions, Status, check};
use crate::control::Control;
use crate::study::Study;
use crate::target::Target;

/// A target without a band, and the verdicts of `check` on it.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The trend or spread that is wanted.
    pub target: Target,
    /// The verdict under the old values.
    pub before: Status,
    /// The verdict under the tuned values.
    pub after: Status,
}

impl Shape {
    /// Whether the tuned values stop a gate, and do worse than the old ones.
    pub fn is_broken(&self) -> bool {
        self.after.stops_the_gate() && self.after > self.before
    }
}

/// A verdict for each target of the study, and the runs that they took.
pub(super) fn judge(
    study: Study,
    budget: u64,
    control: &Control,
) -> Result<(Vec<Status>, u64), RunError> {
    if study.targets.is_empty() {
        return Ok((Vec::new(), 0));
    }
    let (played, case) = (
        control.runs_played(),
        Case { path: String::new(), folder: String::new(), study: Ok(study) },
    );
    let options = CheckOptions { budget: Some(budget), skips_remedies: true, ..Default::default() };
    let suite = check(&[case], &options, control)?.unbroken()?;
    Ok((suite.judgements().map(|judgement| judgement.status).collect(), suite.runs - played))
}
