//! Sharding: a study in parts, for many machines. Parts end where batches do, so joining them changes no
//! digit.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use starbalance_sim::Catalog;

use super::progress::{Progress, job};
use super::{PointResult, RunResult};
use crate::BadInput;
use crate::RunError;
use crate::control::Control;
use crate::packed::{pack, unpack};
use crate::rows::{RowBuffer, RowSink, Rows};
use crate::settings::parse_whole;
use crate::study::Study;

/// The most parts that a study may be split into.
pub const MAX_SHARDS: u64 = 100_000;

/// One of some nearly equal, consecutive parts of a study.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part this is, from 1.
    pub index: u64,
    /// The number of parts.
    pub count: u64,
}

impl Shard {
    /// The whole study as one part.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Reads `I/N`, such as `2/8`.
    pub fn parse(typed: &str) -> Result<Self, String> {
        let (index, count) = typed.split_once('/').ok_or("write I/N, such as 2/8.")?;
        let count = parse_whole(count, 1, MAX_SHARDS).map_err(|why| format!("for N, {why}"))?;
        Ok(Self {
            index: parse_whole(index, 1, count).map_err(|why| format!("for I, {why}"))?,
            count,
        })
    }

    pub(super) fn batches(self, study: &Study) -> Range<u128> {
        let before =
            |index: u64| job(study, false).batches() * u128::from(index) / u128::from(self.count);
        before(self.index - 1)..before(self.index)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// Other machines, which each call [`play_shard`].
pub trait Cluster: Sync {
    /// Splits a study into at most `most_shards`, and hands the bytes of each to `take`, in order.
    fn play(
        &self,
        recipe: &[u8],
        keeps_rows: bool,
        most_shards: u64,
        take: &mut (dyn FnMut(&[u8]) -> Result<(), RunError> + Send),
    ) -> Result<(), RunError>;
}

type Played = (Progress, Vec<PointResult>, Vec<Rows>);

/// Plays one shard of a [recipe](Study::recipe), and packs its summaries, with its rows if it
/// `keeps_rows`.
pub fn play_shard(
    catalog: &Catalog,
    recipe: &[u8],
    shard: Shard,
    keeps_rows: bool,
    control: &Control,
) -> Result<Vec<u8>, RunError> {
    let study = Study::of_recipe(catalog, recipe)?;
    let (mut progress, mut frames) = (Progress::new(&study, shard), Vec::new());
    let mut rows = keeps_rows.then(|| RowBuffer::new(&study, &mut frames));
    progress.advance(&study, control, rows.as_mut(), |_, _| Ok(()))?;
    rows.map(RowBuffer::finish).transpose()?;
    if !progress.is_done() {
        return Err(RunError::Stopped);
    }
    let points = std::mem::take(&mut progress.points);
    Ok(pack(&(progress, points, frames)))
}

/// Plays a study on a cluster. The result is that of [`run_with`](super::run_with), to the last digit.
pub fn run_on(
    cluster: &dyn Cluster,
    study: &Study,
    rows: Option<&mut dyn RowSink>,
) -> Result<RunResult, RunError> {
    let mut progress = Progress::new(study, Shard::WHOLE);
    let mut rows = rows.map(|sink| RowBuffer::new(study, sink));
    let most_shards = job(study, false).batches().min(MAX_SHARDS.into()) as u64;
    cluster.play(&study.recipe(), rows.is_some(), most_shards, &mut |bytes| {
        let (mut later, points, frames): Played = unpack(bytes)
            .map_err(|why| BadInput::new(format!("cannot read a worker's shard: {why}.")))?;
        later.points = points;
        progress.append(study, later)?;
        rows.iter_mut().try_for_each(|rows| frames.iter().try_for_each(|frame| rows.add_all(frame)))
    })?;
    rows.map(RowBuffer::finish).transpose()?;
    Ok(progress.into_result(study))
}
