//! The points of a study at which a target holds.

use super::Study;
use crate::target::Target;

impl Target {
    /// Whether a study has anything for it to judge.
    pub fn applies_to(&self, study: &Study) -> bool {
        let is_swept = |parameter| study.axes.iter().any(|axis| axis.parameter == parameter);
        self.form.parameter().is_none_or(is_swept) && !self.points(study).is_empty()
    }

    /// The points of a study at which it holds.
    pub fn points(&self, study: &Study) -> Vec<usize> {
        let holds = |point: usize, &(parameter, wanted): &(usize, f64)| {
            let axis = study.axes.iter().position(|axis| axis.parameter == parameter);
            let value = axis.map_or(study.base[parameter], |axis| study.coordinate(point, axis));
            value.total_cmp(&wanted).is_eq()
        };
        (0..study.points()).filter(|&point| self.at.iter().all(|at| holds(point, at))).collect()
    }
}
