//! The bytes of a table: the only place where a file is mapped.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Mutex;

use memmap2::Mmap;

use crate::layers::lock;

pub(super) enum Storage {
    Mapped(Mmap),
    /// For a partial table, which a resumed solve may shorten under us, and wherever mapping
    /// fails, as it does under a tight `ulimit -v`.
    Read(Mutex<File>),
}

impl Storage {
    /// Maps a finished table if the system allows.
    #[allow(unsafe_code)]
    pub fn mapped(self) -> Self {
        let Self::Read(file) = &self else { return self };
        // SAFETY: a mapped file must not change. This program never writes to a finished table:
        // it replaces one by renaming, which leaves the old bytes to those who have them open.
        let mapping = unsafe { Mmap::map(&*lock(file)) };
        mapping.map_or(self, Self::Mapped)
    }

    /// Asks for just these bytes from disk. Left to itself, the system reads far around each
    /// scattered look-up, and a query then loads most of a large table.
    pub fn prefetch(&self, range: Range<u64>) {
        match self {
            #[cfg(unix)]
            Self::Mapped(bytes) => {
                let (start, size) = (range.start as usize, (range.end - range.start) as usize);
                _ = bytes.advise_range(memmap2::Advice::WillNeed, start, size);
            }
            _ => _ = range,
        }
    }

    pub fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::Mapped(bytes) => {
                let bytes = bytes.get(range.start as usize..range.end as usize);
                bytes.map(Cow::Borrowed).ok_or(io::ErrorKind::UnexpectedEof.into())
            }
            Self::Read(file) => {
                let (mut file, mut bytes) =
                    (lock(file), vec![0; (range.end - range.start) as usize]);
                file.seek(SeekFrom::Start(range.start))?;
                file.read_exact(&mut bytes)?;
                Ok(Cow::Owned(bytes))
            }
        }
    }
}
