//! The fixed-size records of a table file. `docs/format.md` is their specification.
//!
//! ```text
//! | Header | BlockHead payload CRC | BlockHead payload CRC | ... | IndexEntry ... | Footer |
//! ```

use std::path::Path;

use bytemuck::{Pod, Zeroable, bytes_of};

use crate::model::{Board, Error, MAX_ROWS, Result, Ruleset};

pub(crate) const MAGIC: [u8; 8] = *b"CHOMPTAB";
pub(super) const END_MAGIC: [u8; 8] = *b"CTAB-END";
pub(crate) const VERSION: u32 = 1;

/// Little-endian integers that need no alignment, so any bytes of a file can be cast to them.
macro_rules! little_endian {
    ($($name:ident: $integer:ty),*) => {$(
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(transparent)]
        pub(super) struct $name([u8; size_of::<$integer>()]);

        impl $name {
            pub fn new(value: $integer) -> Self {
                Self(value.to_le_bytes())
            }

            pub fn get(self) -> $integer {
                <$integer>::from_le_bytes(self.0)
            }
        }
    )*};
}
little_endian!(Le32: u32, Le64: u64);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    magic: [u8; 8],
    version: Le32,
    /// Set last of all, which tells a partial table from a finished one that was cut short.
    complete: Le32,
    rows: Le32,
    bounds: [Le32; MAX_ROWS],
    game: [u8; 64],
    checksum: Le32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct BlockHead {
    /// The first position; in an empty block, (a, 0, 0, ...).
    pub first: Le64,
    pub count: Le32,
    pub payload: Le32,
    pub planes: u8,
    pub ends_layer: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct IndexEntry {
    pub first: Le64,
    pub offset: Le64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Footer {
    pub index_offset: Le64,
    pub positions: Le64,
    pub digest: [u8; 32],
    /// Of the index and the fields above.
    pub checksum: Le32,
    pub magic: [u8; 8],
}

pub(super) const HEADER_SIZE: u64 = size_of::<Header>() as u64;

impl Header {
    pub fn new(game: &Ruleset, board: &Board, complete: bool) -> Self {
        let mut header = Self {
            magic: MAGIC,
            version: Le32::new(VERSION),
            complete: Le32::new(complete.into()),
            rows: Le32::new(board.rows() as u32),
            ..Self::zeroed()
        };
        for (field, &bound) in header.bounds.iter_mut().zip(board.bounds()) {
            *field = Le32::new(bound as u32);
        }
        let name = game.to_string();
        header.game[..name.len()].copy_from_slice(name.as_bytes());
        header.checksum = Le32::new(header.sum());
        header
    }

    fn sum(&self) -> u32 {
        crc32fast::hash(&bytes_of(self)[..std::mem::offset_of!(Self, checksum)])
    }

    /// The game, the board, and whether the table is complete, from the first bytes of a file.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<(Ruleset, Board, bool)> {
        if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(&byte, magic)| byte == magic) {
            return Err(Error::NotATable(path.into()));
        }
        let version = bytes.get(8..12).map(|field| bytemuck::from_bytes::<Le32>(field).get());
        if let Some(found) = version.filter(|&found| found > VERSION) {
            return Err(Error::NewerVersion { path: path.into(), found, supported: VERSION });
        }
        let header: &Self = bytemuck::try_from_bytes(bytes)
            .map_err(|_| damaged(path, "it is cut short, inside its header"))?;
        if !passes(header.sum(), header.checksum.get()) {
            return Err(damaged(path, "its header fails its checksum"));
        }
        let fields = || {
            let bounds = header.bounds.get(..header.rows.get() as usize)?.iter();
            let board = Board::new(&bounds.map(|x| x.get().into()).collect::<Vec<_>>()).ok()?;
            let game: Ruleset =
                str::from_utf8(&header.game).ok()?.trim_end_matches('\0').parse().ok()?;
            game.check_rows(board.rows()).ok()?;
            (version == Some(VERSION)).then_some((game, board, header.complete.get() != 0))
        };
        fields().ok_or_else(|| damaged(path, "its header names no valid game and board"))
    }
}

impl Footer {
    pub fn sum(&self, index: &[IndexEntry]) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        sum.update(bytemuck::cast_slice(index));
        sum.update(&bytes_of(self)[..std::mem::offset_of!(Self, checksum)]);
        sum.finalize()
    }
}

impl BlockHead {
    /// The bytes of the whole block: head, payload and checksum.
    pub fn block_size(&self) -> u64 {
        (size_of::<Self>() + size_of::<Le32>()) as u64 + u64::from(self.payload.get())
    }

    /// Splits a block into head and payload, if it is whole and passes its checksum.
    pub fn parse(block: &[u8]) -> Option<(&Self, &[u8])> {
        let (body, checksum) = block.split_last_chunk()?;
        let (head, payload) = body.split_at_checked(size_of::<Self>())?;
        let head: &Self = bytemuck::from_bytes(head);
        (head.block_size() == block.len() as u64
            && passes(crc32fast::hash(body), u32::from_le_bytes(*checksum)))
        .then_some((head, payload))
    }
}

/// A fuzzer would never get past the checksums to the code behind them.
pub(super) fn passes(computed: u32, stored: u32) -> bool {
    computed == stored || cfg!(fuzzing)
}

pub(super) fn damaged(path: &Path, cause: impl Into<String>) -> Error {
    Error::Damaged { path: path.into(), cause: cause.into() }
}
