//! The settings of importance sampling: which outcomes are forced, and the record of a forced run.

use serde::{Deserialize, Serialize};
use starbalance_sim::dice::rare::Site;

/// Which outcomes of a study count as rare. Any choice gives true means; a good one needs fewer runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Weighing {
    /// An outcome is rare if a roll gives it less often than once in this many.
    pub(super) rarity: u64,
    /// Whether to go seed by seed at once, without first trying a whole batch in the hope that it rolls
    /// for nothing rare. It changes no result.
    pub(crate) expects_rare_rolls: bool,
    /// The metrics that plain runs measure better, where the rarity is low for the sake of others.
    pub(super) left_plain: Vec<String>,
}

/// The default rarity. The default seeds see any likelier outcome about twenty times or more.
pub(super) const USUAL_RARITY: u64 = 512;

impl Default for Weighing {
    fn default() -> Self {
        Self { rarity: USUAL_RARITY, expects_rare_rolls: false, left_plain: Vec::new() }
    }
}

impl Weighing {
    /// One weighing that serves two studies, which must treat each seed alike to stay paired.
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

/// A run in which a rare outcome was forced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RareRun {
    /// The seed that it played.
    pub seed: u64,
    /// What `replay --rare` takes to play it again.
    pub rarity: u64,
    /// The line of the rules that rolls for the outcome.
    pub site: Site,
    /// The chance of its rarest outcome, in one roll.
    pub chance: f64,
}
