//! A run that saves its progress as it goes. A finished shard is the last save of such a run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use starbalance_analysis::packed::{pack, unpack};
use starbalance_analysis::rows::{LooseRows, RowBuffer};
use starbalance_analysis::run::{Progress, Shard, fault_of};
use starbalance_analysis::{BadInput, Control, Origin, RunError, RunResult, Study};
use starbalance_sim::Fault;

use crate::appended::{Appended, Extent};
use crate::rows::{RawFormat, RowFile, RowMark};
use crate::whole::{WriteMode, write_whole};

/// The last save.
pub const PROGRESS: &str = "shard.progress";
/// A save that has reached the disk, and so outlasts a power cut.
pub const DURABLE: &str = "shard.durable";
/// The summaries of finished points.
pub const POINTS: &str = "shard.points";

const SAVE_EVERY: Duration = Duration::from_secs(1);
const SYNC_EVERY: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Save {
    /// The checksum of what the work is for.
    spec: u32,
    progress: Progress,
    points: Extent,
    rows: Option<(RowMark, LooseRows)>,
}

/// A save that was read back, with its points.
pub struct Checkpoint(Save);

impl Checkpoint {
    /// The latest save in `folder` that its points and its `rows` bear out. None if there is no save for this `spec`.
    pub fn read(folder: &Path, rows: Option<&Path>, spec: &str) -> Result<Option<Self>, BadInput> {
        let mut fault = None;
        for save in
            [PROGRESS, DURABLE].map(|file| folder.join(file)).iter().filter(|save| save.exists())
        {
            match Self::read_one(folder, save, rows) {
                Ok(found) => {
                    return Ok((found.0.spec == crc32fast::hash(spec.as_bytes())).then_some(found));
                }
                Err(why) => fault = fault.or(Some(why)),
            }
        }
        fault.map_or(Ok(None), Err)
    }

    /// How far it has got.
    pub fn progress(&self) -> &Progress {
        &self.0.progress
    }

    fn read_one(folder: &Path, save: &Path, rows: Option<&Path>) -> Result<Self, BadInput> {
        let bytes = fs::read(save).map_err(|error| unreadable(save, error.kind()))?;
        let mut found: Save = unpack(&bytes).map_err(|why| unreadable(save, why))?;
        let (journal, mut bytes) = (folder.join(POINTS), Vec::new());
        copy_checked(found.points, &journal, &mut bytes)?;
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let point;
            (point, rest) =
                postcard::take_from_bytes(rest).map_err(|error| unreadable(&journal, error))?;
            found.progress.points.push(point);
        }
        if let Some((path, (mark, _))) = rows.zip(found.rows.as_ref()) {
            copy_checked(mark.extent, path, io::sink())?;
        }
        Ok(Self(found))
    }
}

/// The fault of a file of saved work that cannot be used.
pub fn unreadable(path: &Path, why: impl std::fmt::Display) -> BadInput {
    Origin::of(path).fault(format!("cannot read the file: {why}."))
}

fn copy_checked(extent: Extent, from: &Path, to: impl Write) -> Result<(), BadInput> {
    match extent.copy(from, to) {
        Ok(true) => Ok(()),
        Ok(false) => Err(unreadable(from, "it is damaged")),
        Err(error) => Err(unreadable(from, error.kind())),
    }
}

/// Where a run keeps its work.
pub struct Workplace {
    /// Takes the saves.
    pub folder: PathBuf,
    /// Says what the work is for.
    pub spec: String,
    /// The file of single runs, if they are kept.
    pub rows: Option<(PathBuf, RawFormat)>,
}

/// A run that saves about once a second, and can start from an earlier save.
pub struct SavedRun<'a> {
    study: &'a Study,
    progress: Progress,
    rows: Option<RowBuffer<'a, RowFile>>,
    saver: Saver,
}

struct Saver {
    spec: u32,
    folder: PathBuf,
    points: Appended,
    saved_points: usize,
    next_save: Instant,
    next_sync: Instant,
}

impl<'a> SavedRun<'a> {
    /// With a `shard`, the rows are only of use to [`merge`].
    pub fn open(
        study: &'a Study,
        shard: Option<Shard>,
        place: Workplace,
        from: Option<Checkpoint>,
    ) -> Result<Self, RunError> {
        let journal = place.folder.join(POINTS);
        let (progress, points, rows) = match from {
            Some(Checkpoint(Save { progress, points, rows, .. })) => {
                let reopen = |((path, _), (mark, loose)): ((PathBuf, _), _)| {
                    Ok::<_, RunError>(RowBuffer::resume(
                        study,
                        RowFile::reopen(&path, mark)?,
                        loose,
                    ))
                };
                (
                    progress,
                    Appended::reopen(&journal, points)?,
                    place.rows.zip(rows).map(reopen).transpose()?,
                )
            }
            None => {
                let progress = Progress::new(study, shard.unwrap_or(Shard::WHOLE));
                let create = |(path, format)| {
                    let file = RowFile::new(File::create(path)?, format);
                    Ok::<_, io::Error>(match shard {
                        Some(_) => {
                            RowBuffer::from_row(study, file.bare(), progress.next_row(study))
                        }
                        None => RowBuffer::new(study, file),
                    })
                };
                let rows = place.rows.map(create).transpose()?;
                (progress, Appended::new(File::create(journal)?), rows)
            }
        };
        let now = Instant::now();
        let (next_save, next_sync) = (now + SAVE_EVERY, now + SYNC_EVERY);
        let saver = Saver {
            spec: crc32fast::hash(place.spec.as_bytes()),
            folder: place.folder,
            points,
            saved_points: progress.points.len(),
            next_save,
            next_sync,
        };
        Ok(Self { study, progress, rows, saver })
    }

    /// Plays what is left, or until `control` or a fault stops it.
    pub fn play(&mut self, control: &Control) -> Result<Option<Fault>, RunError> {
        let Self { study, progress, rows, saver } = self;
        let save_if_due = |progress: &Progress, rows: Option<&mut RowBuffer<RowFile>>| {
            if Instant::now() < saver.next_save { Ok(()) } else { saver.save(progress, rows) }
        };
        let start = Instant::now();
        let fault = fault_of(progress.advance(study, control, rows.as_mut(), save_if_due))?;
        // Writing the report may yet fail.
        if !progress.is_done() || start.elapsed() > SAVE_EVERY {
            self.save()?;
        }
        Ok(fault)
    }

    /// Whether every run has been played.
    pub fn is_done(&self) -> bool {
        self.progress.is_done()
    }

    /// Saves now, whether or not a save is due.
    pub fn save(&mut self) -> Result<(), RunError> {
        self.saver.save(&self.progress, self.rows.as_mut())
    }

    /// Ends the file of rows. Returns the result with its [late columns](RowFile::late_columns).
    pub fn finish(self) -> Result<(RunResult, Vec<String>), RunError> {
        let file = self.rows.map(RowBuffer::finish).transpose()?;
        let late_columns = file.map(|file| file.late_columns().to_vec()).unwrap_or_default();
        Ok((self.progress.into_result(self.study), late_columns))
    }
}

impl Saver {
    fn save(
        &mut self,
        progress: &Progress,
        mut rows: Option<&mut RowBuffer<RowFile>>,
    ) -> Result<(), RunError> {
        let start = Instant::now();
        let mut journal = io::BufWriter::with_capacity(1 << 16, &mut self.points);
        for point in &progress.points[self.saved_points..] {
            journal.write_all(&postcard::to_stdvec(point).map_err(io::Error::other)?)?;
        }
        journal.into_inner().map_err(io::IntoInnerError::into_error)?;
        self.saved_points = progress.points.len();
        let mark = rows
            .as_mut()
            .map(|rows| rows.flush().and_then(|()| Ok(rows.sink.mark()?)))
            .transpose()?;
        // The fields of a `Save`, without a copy of any.
        let bytes = pack(&(
            self.spec,
            progress,
            self.points.extent,
            mark.zip(rows.as_ref().map(|rows| &rows.loose)),
        ));
        write_whole(&self.folder.join(PROGRESS), &bytes, WriteMode::Replace)?;
        self.next_save = start + SAVE_EVERY.max(20 * start.elapsed());
        if start >= self.next_sync {
            self.points.sync()?;
            rows.iter().try_for_each(|rows| rows.sink.sync())?;
            write_whole(&self.folder.join(DURABLE), &bytes, WriteMode::ReplaceDurably)?;
            self.next_sync = Instant::now() + SYNC_EVERY;
        }
        Ok(())
    }
}

/// Joins all the finished shards of a study, given in order, each as its folder and its file of rows.
pub fn merge(
    study: &Study,
    shards: &[(PathBuf, PathBuf)],
    rows: Option<&mut RowFile>,
    control: &Control,
) -> Result<RunResult, RunError> {
    let mut progress = Progress::new(study, Shard::WHOLE);
    let mut rows = rows.map(|file| RowBuffer::new(study, file));
    for (folder, rows_file) in shards {
        control.go_on()?;
        let Checkpoint(save) = Checkpoint::read_one(folder, &folder.join(PROGRESS), None)?;
        progress.append(study, save.progress).map_err(|why| Origin::of(folder).fault(why))?;
        if let Some((rows, (mark, LooseRows { head, tail, .. }))) = rows.as_mut().zip(save.rows) {
            rows.add_all(&head)?;
            rows.flush()?;
            File::open(rows_file).map_err(|error| unreadable(rows_file, error.kind()))?;
            if !rows.sink.append(study, rows_file, mark)? {
                return Err(unreadable(rows_file, "it is damaged").into());
            }
            rows.add_all(&tail)?;
        }
    }
    rows.map(RowBuffer::finish).transpose()?;
    Ok(progress.into_result(study))
}
