//! The bytes of a table: the only place where a file is mapped.

use std::fs::File;
use std::io;
use std::ops::Range;

use memmap2::Mmap;

use crate::system::Hazard;

pub(super) struct Storage {
    file: File,
    /// There is none for a partial table, which a resumed solve may shorten under us, or where
    /// mapping fails, as it does under a tight `ulimit -v`.
    mapping: Option<Mmap>,
}

impl Storage {
    pub fn new(file: File) -> Self {
        Self { file, mapping: None }
    }

    /// Maps a finished table if the system allows.
    #[allow(unsafe_code)]
    pub fn map(&mut self) {
        // SAFETY: a mapped file must not change. This program never writes to a finished table:
        // it replaces one by renaming, which leaves the old bytes to those who have them open.
        self.mapping = unsafe { Mmap::map(&self.file) }.ok();
    }

    /// A few bytes from anywhere, through the mapping while the file still has its size.
    pub fn look_up(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let size = self.file.metadata()?.len();
        let Some(mapping) = self.mapping.as_ref().filter(|bytes| bytes.len() as u64 == size) else {
            return self.read(range);
        };
        let range = range.start as usize..range.end as usize;
        Hazard::MappedTable.during(|| {
            // Left to itself, the system reads far around each scattered look-up, and a query then
            // loads most of a large table.
            #[cfg(unix)]
            let _ = mapping.advise_range(memmap2::Advice::WillNeed, range.start, range.len());
            mapping.get(range).map(Vec::from).ok_or(io::ErrorKind::UnexpectedEof.into())
        })
    }

    /// Bytes for a pass over the table. A pass is long enough for another program to cut the file
    /// meanwhile, which is an error here and would be a fatal signal in the mapping.
    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        #[cfg(unix)]
        std::os::unix::fs::FileExt::read_exact_at(&self.file, &mut bytes, range.start)?;
        #[cfg(windows)]
        if std::os::windows::fs::FileExt::seek_read(&self.file, &mut bytes, range.start)?
            < bytes.len()
        {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(bytes)
    }
}
