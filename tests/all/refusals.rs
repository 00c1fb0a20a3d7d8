//! A run that is refused changes nothing, and a checkpoint touches only its own files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Folder, output};

/// Everything under a folder: each file with its bytes, and each folder with none.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(contents(&path));
        }
        all.insert(path.clone(), fs::read(path).ok());
    }
    all
}

#[test]
fn every_kind_of_refused_run_leaves_the_folder_as_it_was() {
    let folder = Folder::new();
    for job in
        ["solve 90 -o t --checkpoint solved", "count 60 --checkpoint c", "analyze 20 -o report"]
    {
        folder.run(job).succeeds();
    }
    for (name, job) in [("orphans", "count 60"), ("locked", "count 60"), ("taken", "count 60")] {
        folder.run(&format!("{job} --checkpoint {name}")).succeeds();
    }
    fs::remove_file(folder.path("orphans/manifest")).unwrap();
    folder.write("locked/manifest.lock", "");
    folder.write("taken/stacks-2-0", "a user's file");
    let mut damaged = folder.read("t");
    damaged[2000] ^= 1;
    folder.write("damaged", &damaged);
    folder.write("cut.partial", &damaged[..damaged.len() - 3000]);
    folder.write("stale.partial", folder.read("t"));
    folder.write("text", "a user's file");
    folder.write("text.chomptab-tmp", "left by a kill");

    let refusals = [
        ("count 80 --checkpoint orphans", 1, "no manifest"),
        ("count 80 --checkpoint taken", 1, "someone else's"),
        ("layers 80 --checkpoint c -o new", 2, "another job"),
        ("layers 80 --checkpoint locked", 2, "another job"),
        ("count 12x12 --checkpoint new/folder", 2, "only Chomp's sieve"),
        ("count 7x9 --checkpoint new", 2, "--engine sieve would serve"),
        ("count 60000 --checkpoint new", 1, "needs an estimated"),
        ("solve 95 -o text --checkpoint new/folder", 1, "already exists"),
        ("solve 95 -o new --checkpoint solved", 1, "only to a = 0"),
        ("solve 95 -o cut --checkpoint solved", 1, "left as it is"),
        ("solve 95 -o text --force --checkpoint solved", 1, "left as it is"),
        ("solve 95 -o damaged --checkpoint solved", 1, "is damaged"),
        ("solve 95 -o damaged --resume", 1, "is damaged"),
        ("solve 95 -o text --resume", 1, "not a chomptab table"),
        ("solve 3x95 -o t --resume", 2, "cannot be resumed"),
        ("solve 3x95 -o stale --checkpoint new", 2, "cannot be resumed"),
        ("solve 95 -o stale", 1, "partial table"),
        ("solve 60000 -o new", 1, "needs an estimated"),
        ("export 9 -o text", 1, "already exists"),
        ("export t -o new --where a=1000", 2, "past the table"),
        ("export damaged -o text --force --format parquet --where z=1", 2, "the condition"),
        ("export damaged -o new", 1, "is damaged"),
        ("layers t -o t --force", 2, "being exported"),
        ("openings 9 -o text", 1, "already exists"),
        ("periods 9 --game wythoff:0 -o new", 2, "about Chomp"),
        ("values 9000 -o new", 1, "needs an estimated"),
        ("oeis A395126 --terms 1e15 -o new", 1, "past the limit"),
        ("plot 9 -o new.png", 2, "free rows"),
        ("analyze 20 -o report", 1, "already exists"),
        ("analyze damaged -o new/report", 1, "is damaged"),
    ];
    let before = contents(&folder.path(""));
    for (job, status, cause) in refusals {
        folder.run(job).fails(status, cause);
        let after = contents(&folder.path(""));
        assert!(after == before, "{job}: {:?}", after.keys());
    }
    folder.run("solve 3x95 -o stale --checkpoint new --force").succeeds();
}

#[test]
fn a_checkpoint_leaves_other_files_alone() {
    let folder = Folder::new();
    fs::create_dir(folder.path("u")).unwrap();
    let theirs = [
        "u/stacks-2024-05",
        "u/stacks-2024-11",
        "u/stacks-0-0",
        "u/stacks-01-0",
        "u/manifest.lock",
    ];
    theirs.iter().for_each(|name| folder.write(name, name));
    folder.run("count 100 --checkpoint u --checkpoint-every 0").succeeds();
    assert!(theirs.iter().all(|name| folder.read(name) == name.as_bytes()));
    assert_eq!(contents(&folder.path("u")).len(), theirs.len() + 2);
}

#[test]
fn a_run_goes_on_after_a_kill_in_its_first_save_and_from_a_tall_board() {
    let folder = Folder::new();
    folder.run("count 6x3 --checkpoint c").succeeds();
    fs::rename(folder.path("c/manifest"), folder.path("c/manifest.chomptab-tmp")).unwrap();
    folder.write("c/manifest.lock", "");
    for board in ["6x3", "6x20"] {
        let expected = output(&format!("count {board} --engine retrograde"));
        assert_eq!(folder.run(&format!("count {board} --checkpoint c")).succeeds(), expected);
        assert_eq!(contents(&folder.path("c")).len(), 2);
    }
}

#[test]
fn surveys_go_to_files_and_zstd_has_a_checksum() {
    let folder = Folder::new();
    for job in ["layers 30", "openings 5x9 --all", "periods 200,200,3"] {
        assert_eq!(folder.run(&format!("{job} -o x.zst --force")).succeeds(), "");
        let mut bytes = folder.read("x.zst");
        assert_eq!(zstd::decode_all(&bytes[..]).unwrap(), output(job).as_bytes());
        *bytes.last_mut().unwrap() ^= 1;
        assert!(zstd::decode_all(&bytes[..]).unwrap_err().to_string().contains("checksum"));
    }
}

#[test]
fn boards_beyond_any_machine_get_an_answer_in_words() {
    let folder = Folder::new();
    for board in ["2000x2000", "1000x1000000"] {
        folder.run(&format!("count {board}")).fails(1, "1e100 bytes or more");
    }
    folder.run("plan 300x300").fails(1, "no machine could solve");
    assert!(folder.run("plan 100x100").succeeds().contains("fits:      no"));
    for arguments in ["count 9 --threads \x1b[2J", "\x1b]0;x\x07", "count 9 --game \x1b[31m"] {
        let ran = folder.run(arguments);
        assert!(
            ran.status == Some(2) && ran.err.contains("\\u{1b}") && !ran.err.contains('\x1b'),
            "{ran:?}"
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn long_lines_of_play_are_answered_in_bounded_memory() {
    if crate::common::is_emulated() {
        return crate::common::skipped("limits on memory, which an emulator ignores");
    }
    let folder = Folder::new();
    // Each has a line of some 300,000 moves, and all the lines together would not fit.
    folder.write("in", "200000,150001\n".repeat(12));
    let query = "query --remoteness --threads 2 < in | cut -c 1-15";
    assert_eq!(folder.limited("-v 150000", query).succeeds(), "200000,150001 N\n".repeat(12));
}
