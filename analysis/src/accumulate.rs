//! Streaming accumulation: the one loop that plays batches of runs and adds them to running sums.

use std::cell::RefCell;
use std::ops::Range;

use starbalance_sim::{Batch, Metric, Prepared};

use crate::RunError;
use crate::control::Control;
use crate::rare::Runs;
use crate::study::Study;
use crate::summary::{Accumulator, Tally};

/// A column of a batch to add up. Those after the model's metrics belong to its timeline.
pub(crate) struct Column<'a> {
    pub index: usize,
    pub metric: &'a Metric,
    /// Quantiles need this, and it takes longer.
    pub keeps_distribution: bool,
}

/// One setting of a study, and what to add up of its runs.
pub(crate) struct Accumulation<'a> {
    pub study: &'a Study,
    pub model: &'a dyn Prepared,
    /// Those of the timeline come last.
    pub columns: Vec<Column<'a>>,
    pub control: &'a Control,
}

thread_local! {
    static WORKSPACE: RefCell<(Runs, Vec<Tally>)> = RefCell::default();
}

impl Accumulation<'_> {
    /// Adds consecutive `batches` to `sums`, which has an entry for each column, and shows each to `inspect`.
    /// After a stop or a fault of the model, the sums hold the batches before it.
    pub fn add(
        &self,
        batches: impl Iterator<Item = Range<u64>>,
        sums: &mut [Accumulator],
        mut inspect: impl FnMut(&Batch),
    ) -> Result<(), RunError> {
        let Self { study, model, columns, control } = self;
        let metrics = columns.partition_point(|column| column.index < study.schema().metrics.len());
        let has_timeline = metrics < columns.len();
        // It is taken rather than borrowed, so that an error leaves no half-filled tallies behind.
        let (mut runs, mut tallies) = WORKSPACE.take();
        // A timeline has hundreds of columns, which take turns at one more tally.
        tallies.resize_with(tallies.len().max(metrics + 1), Tally::default);
        let (mut first_seed, mut outcome) = (None, Ok(()));
        for seeds in batches {
            first_seed.get_or_insert(seeds.start);
            outcome = runs.play(study, *model, seeds.clone(), has_timeline, control);
            if outcome.is_err() {
                break;
            }
            for (position, (column, sum)) in columns.iter().zip(&mut *sums).enumerate() {
                let tally = &mut tallies[position.min(metrics)];
                sum.add(
                    &runs,
                    column.index,
                    column.metric,
                    column.keeps_distribution.then_some(tally),
                )?;
                if position >= metrics {
                    sum.drain(&mut tallies[metrics], seeds.start);
                }
            }
            inspect(&runs.batch);
        }
        for (sum, tally) in sums[..metrics].iter_mut().zip(&mut tallies) {
            sum.drain(tally, first_seed.unwrap_or_default());
        }
        WORKSPACE.set((runs, tallies));
        outcome
    }
}
