//! A file that is written under another name, and takes its own only when it is whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use same_file::Handle;

use crate::error::invalid;
use crate::{Error, Result};

/// The pause before a run first pushes what it has written to the disk, and the longest that the
/// pause grows to.
const FIRST_SYNC: Duration = Duration::from_millis(20);
const SYNC_EVERY: Duration = Duration::from_millis(250);

pub(crate) struct Staged {
    target: PathBuf,
    path: PathBuf,
    /// Locked for as long as it is open, which the system ends with the process.
    file: File,
    /// Whether the file is worth keeping if the run fails.
    keep: bool,
}

/// `path` with `suffix` added. A symbolic link is followed, so that it is the file which is
/// replaced and not the link.
pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let real = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
    let mut name = real.unwrap_or(path.into()).into_os_string();
    name.push(suffix);
    name.into()
}

impl Staged {
    /// Opens and locks `target` + `suffix`, with whatever an earlier run left in it. It stays if
    /// this run fails, unless it is empty.
    pub fn lock(target: &Path, suffix: &str) -> Result<Self> {
        if target.file_name().is_none() || target.metadata().is_ok_and(|found| !found.is_file()) {
            invalid!("{} is a folder or a device; name an ordinary file", target.display());
        }
        let (path, failed) = (beside(target, suffix), Error::io("create", target));
        loop {
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file = file.map_err(&failed)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Err(Error::Busy(target.into())),
                // Some network file systems have no locks; that is no reason to refuse.
                Err(TryLockError::Error(error)) if error.kind() != ErrorKind::Unsupported => {
                    return Err(failed(error));
                }
                _ => (),
            }
            // The run that held the lock may have renamed this very file in the meantime.
            let ours = file.try_clone().and_then(Handle::from_file).map_err(&failed)?;
            if Handle::from_path(&path).is_ok_and(|named| named == ours) {
                return Ok(Self { target: beside(target, ""), path, file, keep: true });
            }
        }
    }

    /// An empty file that is to become `target`, and that is removed if the run fails.
    pub fn scratch(target: &Path, overwrite: bool) -> Result<Self> {
        let mut staged = Self::lock(target, ".chomptab-tmp")?;
        staged.keep = false;
        if !overwrite && target.exists() {
            return Err(Error::Exists(target.into()));
        }
        staged.file.set_len(0).map_err(Error::io("write", target))?;
        Ok(staged)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn size(&self) -> u64 {
        self.file.metadata().map_or(0, |found| found.len())
    }

    /// Runs `work` while another thread syncs the file now and then. A power cut then loses
    /// little, and the last sync has little to wait for.
    pub fn syncing(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let (running, ended) = channel::<()>();
        std::thread::scope(|scope| {
            let syncer = std::thread::Builder::new().spawn_scoped(scope, move || {
                let mut pause = FIRST_SYNC;
                while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                    self.file.sync_data()?;
                    pause = SYNC_EVERY.min(pause + pause / 4);
                }
                io::Result::Ok(())
            });
            let worked = work();
            drop(running);
            let synced = syncer.map_or(Ok(()), |thread| thread.join().unwrap_or(Ok(())));
            worked.and(synced.map_err(Error::io("write", &self.path)))
        })
    }

    /// Gives the file its name, replacing any file that has it.
    pub fn publish(mut self) -> Result<()> {
        self.file.sync_all().map_err(Error::io("write", &self.path))?;
        fs::rename(&self.path, &self.target).map_err(Error::io("replace", &self.target))?;
        self.path.clear();
        Ok(())
    }

    pub fn discard(mut self) {
        self.keep = false;
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if !self.keep || self.size() == 0 {
            _ = fs::remove_file(&self.path);
        }
    }
}
