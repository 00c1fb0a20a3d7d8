//! Checkpoints: a folder that holds the sieve's state between two layers, as `docs/format.md`
//! specifies it.
//!
//! Each rank writes its stacks to a new file. The *manifest* names them, and replacing it is what
//! replaces the checkpoint; only then do the older files go.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::model::{Board, Commas, Error, Result};
use crate::stream::lock;
use crate::system::{Staged, sync, sync_folder};
use crate::tuning::checkpoints::LEVEL;

const MAGIC: [u8; 8] = *b"CHOMPCKP";
const VERSION: u32 = 1;
const MANIFEST: &str = "manifest";

/// The folder of a checkpoint.
pub(crate) struct Checkpoint(pub PathBuf);

/// What a checkpoint is for. Only a run with the same purpose, or more layers, may go on from it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Purpose {
    /// The operation, such as "count".
    pub task: String,
    pub game: String,
    pub board: Vec<u64>,
    /// The board that the sieve solves, which may be a part of `board` or its transpose.
    pub solved: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    #[serde(flatten)]
    pub purpose: Purpose,
    pub next_layer: u64,
    /// Tells this checkpoint's files from those of the one before.
    pub generation: usize,
    pub stacks: Vec<Saved>,
    /// A line for each finished layer.
    #[serde(skip)]
    pub results: Vec<u8>,
}

/// Where a stack is.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Saved {
    pub number: usize,
    pub rank: usize,
    pub offset: u64,
    pub length: u64,
    pub checksum: u32,
}

impl Purpose {
    /// Whether `later` is this job, or only adds layers to it.
    fn leads_to(&self, later: &Self) -> bool {
        let extends = |old: &[u64], new: &[u64]| {
            old.first()
                .is_some_and(|&a| new.iter().map(|&bound| bound.min(a)).eq(old.iter().copied()))
        };
        (&self.task, &self.game) == (&later.task, &later.game)
            && extends(&self.board, &later.board)
            && extends(&self.solved, &later.solved)
    }

    fn describe(&self) -> String {
        let board = Board::of_any_shape(&self.board);
        let board =
            board.map_or_else(|_| Commas(&self.board).to_string(), |board| board.to_string());
        format!("`{}` of {} on {board}", self.task, self.game)
    }
}

impl Checkpoint {
    /// Makes the folder, and keeps other runs out of it for as long as the result lives.
    pub fn lock(&self) -> Result<Staged> {
        fs::create_dir_all(&self.0).map_err(Error::io("create the folder", &self.0))?;
        Staged::lock(&self.0.join(MANIFEST), ".lock")
    }

    pub fn refusal(&self, cause: impl Into<String>) -> Error {
        Error::BadCheckpoint { path: self.0.clone(), cause: cause.into() }
    }

    /// The manifest, if there is one. It must be one that a run with this purpose can go on from.
    pub fn read(&self, purpose: &Purpose) -> Result<Option<Manifest>> {
        let path = self.0.join(MANIFEST);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::io("read", &path))?,
        };
        let damaged = || self.refusal("its manifest is damaged, or is no checkpoint's");
        let (body, checksum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let after_magic = body.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk);
        let (version, frame) = after_magic.ok_or_else(damaged)?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        let found = u32::from_le_bytes(*version);
        if found > VERSION {
            return Err(Error::NewerVersion { path, found, supported: VERSION });
        }
        let text = zstd::decode_all(frame).map_err(|_| damaged())?;
        let end = memchr::memchr(b'\n', &text).ok_or_else(damaged)?;
        let manifest: Manifest = serde_json::from_slice(&text[..end]).map_err(|_| damaged())?;
        if !manifest.purpose.leads_to(purpose) {
            let holds = manifest.purpose.describe();
            return Err(Error::OtherJob { path: self.0.clone(), holds, asked: purpose.describe() });
        }
        let results = text[end + 1..].to_vec();
        if memchr::memchr_iter(b'\n', &results).count() as u64 + 1 != manifest.next_layer {
            return Err(damaged());
        }
        Ok(Some(Manifest { results, ..manifest }))
    }

    fn stacks_path(&self, generation: usize, rank: usize) -> PathBuf {
        self.0.join(format!("stacks-{generation}-{rank}"))
    }

    pub fn read_stack(&self, manifest: &Manifest, saved: Saved) -> Result<Vec<u8>> {
        let path = self.stacks_path(manifest.generation, saved.rank);
        let fault = |what| self.refusal(format!("its file {} {what}", name(&path)));
        let mut frame = Vec::new();
        let read = File::open(&path).and_then(|mut file| {
            file.seek(SeekFrom::Start(saved.offset))?;
            file.take(saved.length).read_to_end(&mut frame)
        });
        match read {
            Err(error) if error.kind() == ErrorKind::NotFound => Err(fault("is missing")),
            Err(error) => Err(Error::io("read", &path)(error)),
            Ok(length) if length as u64 != saved.length => Err(fault("is cut short")),
            Ok(_) if crc32fast::hash(&frame) != saved.checksum => Err(fault("fails its checksum")),
            Ok(_) => zstd::decode_all(&frame[..]).map_err(|_| fault("is damaged")),
        }
    }

    /// Writes the stacks of one rank, which `each` gives to a function by number, from any thread.
    pub fn write_stacks(
        &self,
        generation: usize,
        rank: usize,
        each: impl FnOnce(&(dyn Fn(usize, &[u8]) -> Result<()> + Sync)) -> Result<()>,
    ) -> Result<Vec<Saved>> {
        let path = self.stacks_path(generation, rank);
        let failed = Error::io("write", &path);
        let file = File::create(&path).map_err(&failed)?;
        let written = Mutex::new(Vec::<Saved>::new());
        each(&|number, bytes| {
            let frame = zstd::bulk::compress(bytes, LEVEL).map_err(&failed)?;
            let checksum = crc32fast::hash(&frame);
            let mut written = lock(&written);
            let offset = written.last().map_or(0, |last| last.offset + last.length);
            written.push(Saved { number, rank, offset, length: frame.len() as u64, checksum });
            (&file).write_all(&frame).map_err(&failed)
        })?;
        sync(&file).map_err(&failed)?;
        Ok(std::mem::take(&mut lock(&written)))
    }

    /// Frees the room that a rank took for a save that has failed.
    pub fn abandon(&self, generation: usize, rank: usize) {
        _ = fs::remove_file(self.stacks_path(generation, rank));
    }

    /// Makes `manifest` the checkpoint. After an error, the one before still is.
    pub fn publish(&self, manifest: &Manifest, ranks: usize) -> Result<()> {
        let paths = (0..ranks).map(|rank| self.stacks_path(manifest.generation, rank));
        let paths: Vec<_> = paths.collect();
        if !paths.iter().all(|path| path.exists()) {
            return Err(self.refusal(UNSHARED));
        }
        let path = self.0.join(MANIFEST);
        let failed = Error::io("write", &path);
        let mut text = serde_json::to_vec(manifest).expect("numbers and text");
        text.push(b'\n');
        text.extend(&manifest.results);
        let frame = zstd::bulk::compress(&text, LEVEL).map_err(&failed)?;
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &frame].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let staged = Staged::scratch(&path, true)?;
        staged.file().write_all(&bytes).map_err(&failed)?;
        staged.publish()?;

        // Unless the new name is known to be on the disk, a power cut could bring the old one back.
        if sync_folder(&self.0).is_ok() {
            let all = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|file| file.path());
            for stale in all.filter(|path| is_stacks(&name(path)) && !paths.contains(path)) {
                _ = fs::remove_file(stale);
            }
        }
        Ok(())
    }
}

pub(crate) const UNSHARED: &str = "the ranks see different folders, and must share a file system";

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn is_stacks(name: &str) -> bool {
    let numbers = name.strip_prefix("stacks-").and_then(|rest| rest.split_once('-'));
    numbers.is_some_and(|(x, y)| x.parse::<u64>().is_ok() && y.parse::<u64>().is_ok())
}
