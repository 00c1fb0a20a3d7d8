//! The scratch file. It has no name, so the system removes it however the process ends.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use crate::model::{Error, Result, invalid};
use crate::stream::{Receipt, Shelf, lock};
use crate::system::NewFolders;

pub(crate) struct Scratch {
    file: RandomAccessFile,
    folder: PathBuf,
    places: Mutex<Places>,
    _made: NewFolders,
}

#[derive(Default)]
struct Places {
    /// The lowest is used first, so that the system can join the writes.
    free: BinaryHeap<Reverse<usize>>,
    end: usize,
}

impl Scratch {
    pub fn create(folder: &Path) -> Result<Self> {
        if folder.as_os_str().is_empty() {
            invalid!("the scratch folder needs a name; the current one is .");
        }
        let _made = NewFolders::make(folder)?;
        let file = tempfile::tempfile_in(folder).and_then(RandomAccessFile::try_new);
        let file = file.map_err(Error::io("make a scratch file in", folder))?;
        Ok(Self { file, folder: folder.into(), places: Mutex::default(), _made })
    }
}

impl Shelf for Scratch {
    fn put(&self, page: &[u8]) -> Result<Receipt> {
        let mut places = lock(&self.places);
        let place = places.free.pop().map_or(places.end, |Reverse(place)| place);
        places.end = places.end.max(place + 1);
        drop(places);
        let written = (&self.file).write_all_at(place as u64 * page.len() as u64, page);
        written.map_err(Error::io("write the scratch file in", &self.folder))?;
        Ok(Receipt { place, checksum: crc32fast::hash(page) })
    }

    fn get(&self, Receipt { place, checksum }: Receipt, page: &mut [u8]) -> Result<()> {
        let failed = Error::io("read the scratch file in", &self.folder);
        self.file.read_exact_at(place as u64 * page.len() as u64, page).map_err(&failed)?;
        if crc32fast::hash(page) != checksum {
            return Err(failed(io::Error::other(
                "the disk gave back other bytes than were written",
            )));
        }
        Ok(())
    }

    fn free(&self, receipt: Receipt) {
        lock(&self.places).free.push(Reverse(receipt.place));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_are_used_again_and_a_changed_page_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Scratch::create(folder.path()).unwrap();
        let [first, second] = [1, 2].map(|byte| scratch.put(&[byte; 8]).unwrap());
        scratch.free(first);
        assert_eq!(scratch.put(&[3; 8]).unwrap().place, first.place);
        let mut page = [0; 8];
        scratch.get(second, &mut page).unwrap();
        assert_eq!(page, [2; 8]);

        (&scratch.file).write_all_at(11, &[0]).unwrap();
        let error = scratch.get(second, &mut page).unwrap_err();
        assert!(error.to_string().contains("other bytes"), "{error}");
    }
}
