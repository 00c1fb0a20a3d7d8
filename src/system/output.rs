//! Where data goes: standard output, or a file that appears only when it is whole.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::staged::Staged;
use crate::{Error, Result};

pub(crate) struct Output {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    staged: Option<Staged>,
}

impl Output {
    pub fn stdout() -> Self {
        Self::new(Path::new("standard output"), io::stdout(), None)
    }

    /// Prints all that a command has to say.
    pub fn print(text: impl Display) -> Result<()> {
        let mut out = Self::stdout();
        out.line(text)?;
        out.finish()
    }

    /// `-` is standard output. A device or a pipe is written to, never replaced.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        let failed = Error::io("create", path);
        if path == "-" {
            Ok(Self::stdout())
        } else if path.starts_with("/dev/fd")
            || path == "/dev/stdout"
            || path.metadata().is_ok_and(|found| !found.is_file())
        {
            Ok(Self::new(path, File::options().append(true).open(path).map_err(failed)?, None))
        } else {
            let staged = Staged::scratch(path, overwrite)?;
            Ok(Self::new(path, staged.file().try_clone().map_err(failed)?, Some(staged)))
        }
    }

    fn new(name: &Path, writer: impl Write + Send + 'static, staged: Option<Staged>) -> Self {
        Self {
            name: name.into(),
            writer: BufWriter::with_capacity(1 << 16, Box::new(writer)),
            staged,
        }
    }

    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Whether this takes room on a disk that we know of.
    pub fn is_file(&self) -> bool {
        self.staged.is_some()
    }

    pub fn writer(&mut self) -> &mut (impl Write + Send) {
        &mut self.writer
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.writer.write_all(bytes).map_err(Error::io("write", &self.name))
    }

    pub fn line(&mut self, line: impl Display) -> Result<()> {
        writeln!(self.writer, "{line}").map_err(Error::io("write", &self.name))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.writer.flush().map_err(Error::io("write", &self.name))
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.staged.map_or(Ok(()), Staged::publish)
    }
}
