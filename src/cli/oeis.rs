use super::Session;
use crate::{Extent, Result, Sequence, parse_number};

/// Regenerate an OEIS sequence as a b-file, or list those known
#[derive(clap::Args)]
pub(super) struct Oeis {
    /// Such as A395126
    id: Option<String>,
    /// Print this many terms [default: 100]
    #[arg(long, value_name = "T", value_parser = parse_number, requires = "id")]
    terms: Option<u64>,
    /// Print every term that this board settles; a bare number has the sequence's own rows
    #[arg(long, conflicts_with = "terms", requires = "id")]
    board: Option<String>,
}

impl Oeis {
    pub fn run(self, session: &Session) -> Result<()> {
        let Some(id) = &self.id else {
            return Sequence::all().iter().try_for_each(|sequence| session.print(sequence));
        };
        let sequence = Sequence::find(id)?;
        let extent = match &self.board {
            Some(text) => Extent::Board(sequence.parse_board(text)?),
            None => Extent::Terms(self.terms.unwrap_or(100)),
        };
        session.stream(|options, out| crate::write_b_file(sequence, &extent, options, out))
    }
}
