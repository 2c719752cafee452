//! A file that only grows, and can be taken up again where it once stood.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The first bytes of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub length: u64,
    checksum: u32,
}

pub(crate) struct Appended<W = File> {
    out: W,
    pub extent: Extent,
}

impl<W: Write> Appended<W> {
    pub fn new(out: W) -> Self {
        Self { out, extent: Extent::default() }
    }
}

impl Appended {
    /// Drops whatever follows `extent`.
    pub fn reopen(path: &Path, extent: Extent) -> io::Result<Self> {
        let mut out = OpenOptions::new().write(true).open(path)?;
        out.set_len(extent.length)?;
        out.seek(SeekFrom::End(0))?;
        Ok(Self { out, extent })
    }

    pub fn sync(&self) -> io::Result<()> {
        self.out.sync_data()
    }
}

impl<W: Write> Write for Appended<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        let mut checksum = crc32fast::Hasher::new_with_initial(self.extent.checksum);
        checksum.update(&bytes[..written]);
        self.extent =
            Extent { length: self.extent.length + written as u64, checksum: checksum.finalize() };
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Extent {
    /// Tells whether the file still starts with these bytes.
    pub fn copy(self, from: &Path, to: impl Write) -> io::Result<bool> {
        let mut copy = Appended::new(to);
        io::copy(
            &mut BufReader::with_capacity(1 << 20, File::open(from)?.take(self.length)),
            &mut copy,
        )?;
        Ok(copy.extent == self)
    }
}
