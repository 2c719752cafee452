//! Pairwise summation on a fixed tree, so that no digit depends on how the work was shared out.

use serde::{Deserialize, Serialize};

/// Sums over some runs, which those of the runs that follow can be added to.
pub trait Merge: Clone + Default {
    /// The sums over these runs and the `later` ones.
    fn merge(self, later: Self) -> Self;
}

/// Merges consecutive batches pairwise, as a binary counter carries. However the batches are shared
/// out among trees, appending those gives the very same digits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tree<T> {
    next_batch: u64,
    /// Each with its height.
    subtrees: Vec<(u32, T)>,
}

impl<T: Merge> Tree<T> {
    /// An empty tree that starts at batch number `first`. The default tree does as well if `first` is a
    /// multiple of a power of two that is at least the number of its batches.
    pub fn from_batch(first: u64) -> Self {
        Self { next_batch: first, subtrees: Vec::new() }
    }

    /// Adds the sums of the next batch.
    pub fn push(&mut self, batch: T) {
        self.graft(0, batch);
    }

    /// Adds a tree whose batches follow these.
    pub fn append(&mut self, later: Self) {
        later.subtrees.into_iter().for_each(|(height, sums)| self.graft(height, sums));
    }

    fn graft(&mut self, mut height: u32, mut sums: T) {
        let first = self.next_batch;
        self.next_batch += 1 << height;
        while let Some((_, sibling)) =
            self.subtrees.pop_if(|(last, _)| *last == height && first >> height & 1 == 1)
        {
            sums = sibling.merge(sums);
            height += 1;
        }
        self.subtrees.push((height, sums));
    }

    /// The sums over all batches.
    pub fn total(self) -> T {
        let latest_first = self.subtrees.into_iter().rev().map(|(_, sums)| sums);
        latest_first.reduce(|later, earlier| earlier.merge(later)).unwrap_or_default()
    }
}
