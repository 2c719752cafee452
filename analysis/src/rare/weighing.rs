//! The choice of which outcomes are played on purpose, and the record of such a run.

use serde::{Deserialize, Serialize};
use starbalance_sim::dice::rare::Site;

/// Which outcomes of a study count as rare. Any choice gives true means; a good one needs fewer runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Weighing {
    /// An outcome is rare if a roll gives it less often than once in this many.
    pub(super) rarity: u64,
    /// Whether to spare the attempt to play a whole batch without meeting any. It changes no result.
    pub(crate) expects_rare_rolls: bool,
    /// The metrics that plain runs measure better, where the rarity is low for the sake of others.
    pub(super) left_plain: Vec<String>,
}

/// The default seeds see a likelier outcome about twenty times or more.
pub(super) const USUAL_RARITY: u64 = 512;

impl Default for Weighing {
    fn default() -> Self {
        Self { rarity: USUAL_RARITY, expects_rare_rolls: false, left_plain: Vec::new() }
    }
}

impl Weighing {
    /// For two studies that must treat each seed alike.
    pub(crate) fn shared(self, other: Self) -> Self {
        let [mut wider, narrower] =
            if self.rarity <= other.rarity { [self, other] } else { [other, self] };
        if narrower.expects_rare_rolls {
            wider.expects_rare_rolls = true;
            wider.left_plain.retain(|metric| narrower.left_plain.contains(metric));
        }
        wider
    }
}

/// A run in which a rare outcome was made to come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RareRun {
    pub seed: u64,
    /// What `replay --rare` takes to play it again.
    pub rarity: u64,
    pub site: Site,
    /// Of its rarest outcome, in one roll.
    pub chance: f64,
}
