//! Everything that can go wrong, with its evidence.

use std::io;
use std::path::{Path, PathBuf};

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A board, game, position or option that makes no sense.
    #[error("{0}")]
    Invalid(String),

    /// A job past a stated limit, or one that would not fit in memory or on disk.
    #[error("{0}")]
    TooLarge(String),

    /// The system refused to read or write.
    #[error("cannot {action} {}: {source}{}", path.display(), way_out(source, path))]
    Io {
        /// What was being done, such as "read".
        action: &'static str,
        /// The file or stream.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },

    /// The file does not start as a table does.
    #[error("{} is not a chomptab table; `chomptab solve` writes one", .0.display())]
    NotATable(PathBuf),

    /// A table from a later release.
    #[error(
        "{} has format version {found}, newer than the version {supported} this release reads; \
         upgrade chomptab", path.display()
    )]
    NewerVersion {
        /// The table.
        path: PathBuf,
        /// Its format version.
        found: u32,
        /// The newest version that this release reads.
        supported: u32,
    },

    /// A table that is cut short or whose bytes have changed.
    #[error("{} is damaged: {cause}; copy it again, or solve its board anew", path.display())]
    Damaged {
        /// The table.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },

    /// A table whose solve has not ended.
    #[error(
        "{} is a partial table, left by a solve that has not ended; `chomptab info` says how far \
         it reaches, `solve --resume` finishes it and `solve --force` starts again", .0.display()
    )]
    Partial(PathBuf),

    /// A CSV or Parquet file that cannot be read as a list of positions.
    #[error("{}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and where.
        cause: String,
    },

    /// The output exists, and leave to overwrite it was not given.
    #[error("{} already exists; choose another name, or pass --force to replace it", .0.display())]
    Exists(PathBuf),

    /// Another run is writing the same output.
    #[error("another run is writing {}; wait for it, or choose another name", .0.display())]
    Busy(PathBuf),

    /// For a consumer of layers to return once it has seen enough.
    #[error("stopped before the last layer")]
    Stopped,
}

impl Error {
    /// For `map_err`: names the file and what was being done to it.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { action, path: path.into(), source }
    }
}

fn way_out(error: &io::Error, path: &Path) -> &'static str {
    use io::ErrorKind::*;
    match error.kind() {
        NotFound | NotADirectory => "; check the name, and that its folder exists",
        IsADirectory => "; name a file, not a folder",
        PermissionDenied | ReadOnlyFilesystem => "; check its permissions, or use another folder",
        AlreadyExists => "; choose another name",
        StorageFull | QuotaExceeded | FileTooLarge => match path.extension() {
            Some(extension) if extension == "partial" => {
                "; make room, and go on from the finished layers with `solve --resume`"
            }
            _ => "; make room and run again",
        },
        _ => "",
    }
}

/// Returns [`Error::Invalid`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { return Err($crate::Error::Invalid(format!($($message)*))) };
}
pub(crate) use invalid;
