//! Solves, queries, verifies and exports, through the library alone.
//!
//! `cargo run --release --example tour`

use chomptab::{Board, Export, Options, Query, Solve, Source, Verify};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let options = Options::default();

    let mut how = Solve::default();
    how.path = Some(folder.path().join("chomp.ctab"));
    let solved = chomptab::solve(&Board::rectangle(4, 100)?, &how, &options)?;
    println!("{solved}");

    let mut how = Query::default();
    how.table = Some(&solved.table);
    for evaluation in chomptab::query(&[[5, 5, 5, 5], [10, 7, 5, 2]], &how, &options)? {
        println!("{}", evaluation?);
    }

    let verification = chomptab::verify(&solved.path, &Verify::default(), &options)?;
    println!("{verification}");
    assert!(verification.is_right());

    let mut what = Export::default();
    what.conditions.push("a=1..4".into());
    chomptab::export(&Source::from(solved.table), &what, &options, std::io::stdout())?;
    Ok(())
}
