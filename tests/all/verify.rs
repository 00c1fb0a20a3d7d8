//! `verify` on other people's files.

use std::io::Write;

use crate::common::{Folder, commas, plain};

fn right_list() -> Vec<Vec<u64>> {
    plain::solve("chomp", &[14; 4]).into_iter().collect()
}

fn csv(list: &[Vec<u64>]) -> String {
    list.iter().map(|rows| commas(rows) + "\n").collect()
}

/// The same list in each way that people save one.
fn forms(list: &[Vec<u64>]) -> Vec<Vec<u8>> {
    let each = |header: &str, line: &dyn Fn(usize, [u64; 4]) -> String| {
        let lines = list
            .iter()
            .enumerate()
            .map(|(index, rows)| line(index, rows[..].try_into().unwrap()) + "\n");
        header.to_owned() + &lines.collect::<String>()
    };
    let (bare, mut shuffled) = (csv(list), list.to_vec());
    fastrand::Rng::with_seed(7).shuffle(&mut shuffled);
    let clean = format!("a,b,c,d\n{bare}");
    let texts = [
        bare.clone(),
        clean.clone(),
        clean.trim_end().into(),
        csv(&shuffled),
        each("a,b,c,d,n\n", &|_, [a, b, c, d]| format!("{a},{b},{c},{d},{a}")),
        each("", &|_, [a, b, c, d]| format!("{a},{b},{c},{d},{a}")),
        each(",a,b,c,d\n", &|i, [a, b, c, d]| format!("{i},{a},{b},{c},{d}")),
        each(",0,1,2,3\n", &|i, [a, b, c, d]| format!("{i},{a},{b},{c},{d}")),
        each("", &|i, [a, b, c, d]| format!("{i},{a},{b},{c},{d},{a}")),
        each("\"a\" \"b\" \"c\" \"d\"\n", &|i, [a, b, c, d]| {
            format!("\"{}\" {a} {b} {c} {d}", i + 1)
        }),
        each("D,Note,B,A,C\n", &|_, [a, b, c, d]| format!("{d},\"P, checked\",{b},{a},{c}")),
        each("row1,row2,row3,row4\n", &|_, [a, b, c, d]| format!("\"{a}\", \"{b}\", {c} ,{d},,")),
        each("# d c b a\n", &|_, [a, b, c, d]| {
            format!("{d}.0e+00 {c}.0 {b}.000000000000000000e+00 {a}")
        }),
        each("sep=;\na;b;c;d\n", &|_, [a, b, c, d]| format!("{a},0;{b},00;{c};{d}")),
        each("", &|_, [a, b, c, d]| format!("({a}, {b}, {c}, {d})  # P")),
        each("", &|_, [a, b, c, d]| format!("{a:4}{b:4}{c:4}{d:4}")),
        clean.replace(',', "\t"),
        clean.replace('\n', "\r"),
        clean.replacen("2,2,1,0", "2,\"2,1,0", 1),
        format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n,,,\r\n")),
        format!("P-positions of 4 x 14 Chomp, 2026\n\n# made at home\n{clean}"),
        format!("Chomp,4,14\n{clean}"),
        format!("Chomp 4 x 14\n{}", clean.replace(',', " ")),
        format!("```csv\n{clean}```\n"),
        format!("A table of Chomp\n{bare}"),
        format!("a,b,c,d\n{}a,b,c,d\n{}", csv(&list[..9]), csv(&list[9..])),
    ];
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(clean.as_bytes()).unwrap();
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let binary = [gzip.finish().unwrap(), zstd::encode_all(clean.as_bytes(), 1).unwrap(), utf16];
    texts.into_iter().map(String::into_bytes).chain(binary).collect()
}

#[test]
fn every_form_gives_the_clean_files_verdict() {
    let (folder, mut wrong) = (Folder::new(), right_list());
    let removed = wrong.remove(40);
    for (list, status, verdict) in [
        (right_list(), 0, "values: right".into()),
        (wrong, 1, format!("missing {}:", commas(&removed))),
    ] {
        let clean = folder.feed("verify -", csv(&list));
        assert!(clean.out.contains("4x14 (inferred)") && clean.out.contains(&verdict), "{clean:?}");
        for form in forms(&list) {
            folder.write("list", &form);
            for ran in [folder.run("verify list"), folder.feed("verify -", &form)] {
                let start = String::from_utf8_lossy(&form[..80]);
                assert_eq!(
                    (ran.status, &ran.out),
                    (Some(status), &clean.out),
                    "{start:?}: {}",
                    ran.err
                );
            }
        }
    }
}

#[test]
fn what_is_ambiguous_is_named_with_its_line() {
    let clean = format!("a,b,c,d\n{}", csv(&right_list()));
    let cases = [
        (clean.replace("2,2,1,0\n", "\n\n2,2,1\n"), "line 6: d is missing"),
        (clean.replace("2,2,1,0", "2,2,1,0,7"), "line 4: there are more than the 4 fields"),
        (clean.replace("2,2,1,0", "2,2,1.5,0"), "line 4: \"1.5\" is not a whole number"),
        (clean.replace("2,2,1,0", "2,2,-1,0"), "line 4: \"-1\" is negative"),
        (clean.replace("2,2,1,0", "2,1,2,0"), "line 4: the rows of 2,1,2,0 rise"),
        (
            clean.replace("2,2,1,0", "70000,2,1,0"),
            "line 4: a row of 70000 exceeds the limit of 65535",
        ),
        (clean.replace("2,2,1,0", &"2".repeat(70_000)), "line 4: the line is longer"),
        (clean.replace("1,0,0,0", "1,0,x,0"), "line 2: \"x\" is not a number"),
        (clean.replace("2,2,1,0", "#DIV/0!,2,1,0"), "line 4: \"#DIV/0!\" is not a number"),
        (clean.replace("d\n", "d\n0,1,2,3\n"), "line 2: the rows of 0,1,2,3 rise"),
        (clean.replace("d\n", "d\n7,x,y,z\n"), "line 2: \"x\" is not a number"),
        (clean.replace("d\n", "d\n7,,,\n"), "line 2: b is missing"),
        (clean.replace("a,b,c,d", "a,b,b,d"), "two columns are named b"),
        (clean.replace("a,b,c,d", "a,b,x,d"), "none named c"),
        ("a,b,c,d\n".into(), "no positions"),
    ];
    for (text, cause) in cases {
        Folder::new().feed("verify -", text).fails(1, cause);
    }
}

#[test]
fn rows_are_not_mistaken_for_headings_or_row_numbers() {
    // With two rows, a position is P exactly when a = b + 1.
    let two_rows = |line: fn(u64, u64) -> String| -> String {
        (1..=9).map(|a| line(a, a - 1) + "\n").collect()
    };
    let cases = [
        ("b,a\n".to_owned() + &two_rows(|a, b| format!("{b},{a}")), "", "2x9"),
        ("# b a\n".to_owned() + &two_rows(|a, b| format!("{b} {a}")), "", "2x9"),
        (two_rows(|a, b| format!("{a},{b},{a}")), "", "2x9"),
        (two_rows(|a, b| format!("{b},{a},{b}")), "", "2x9"),
        (two_rows(|a, b| format!("{a},{b},0,0")), "", "9,8,0,0"),
        (two_rows(|a, b| format!("{a},{b},0,0")), "--board 9,9,0,0", "9,9,0,0"),
        (csv(&Vec::from_iter(plain::solve("oooooob:a", &[10]))), "--game oooooob:a", "1x10"),
    ];
    for (text, options, board) in cases {
        let verdict = Folder::new().feed(&format!("verify - {options}"), &text).succeeds();
        assert!(verdict.contains(board) && verdict.contains("right"), "{text}: {verdict}");
    }
    let ran = Folder::new().feed("verify -", format!("7,,,\n{}", csv(&right_list())));
    assert!(ran.err.contains("took line 1 for a heading"), "{ran:?}");
}

#[test]
fn the_board_is_as_given_or_inferred_and_stated() {
    let (folder, list) = (Folder::new(), right_list());
    folder.feed("verify - --board 15", csv(&list)).finds("missing 15,");
    folder.feed("verify - --board 13", csv(&list)).finds("no position of the board");
    folder.feed("verify - --board 5x14", csv(&list)).fails(1, "the board has 5 rows");
    folder
        .feed("verify -", csv(&list) + "5,5,2,2\n")
        .finds("extra 5,5,2,2: it is listed more than once");
    folder.feed("verify -", csv(&list) + "0,0,0,0\n").finds("extra 0,0,0,0");

    let slice = csv(&Vec::from_iter(plain::solve("chomp", &[40, 40, 4, 3])));
    assert!(folder.feed("verify -", slice).succeeds().contains(",4,3 (inferred: the least slice"));
    // Without its longest last rows, a full board is a right slice; it must still be wrong.
    let longest = list.iter().map(|rows| rows[3]).max().unwrap();
    let shorn: Vec<_> = list.into_iter().filter(|rows| rows[3] < longest).collect();
    folder.feed("verify -", csv(&shorn)).finds("missing");
}

#[test]
fn parquet_carries_its_game_and_board() {
    let folder = Folder::new();
    for (job, said) in
        [("130", "chomp on 4x130"), ("70,60,5 --game slow-nim:2", "slow-nim:2 on 70,60,5")]
    {
        folder.run(&format!("export {job} -o list.parquet --force")).succeeds();
        let verdict = folder.run("verify list.parquet").succeeds();
        assert!(verdict.contains(said) && verdict.contains("values: right"), "{verdict}");
        assert_eq!(folder.feed("verify -", folder.read("list.parquet")).succeeds(), verdict);
    }
    // The estimate of disk space allows two bytes a position.
    folder.run("export 500 -o paper.parquet").succeeds();
    assert!(folder.read("paper.parquet").len() < 2 * 4_316_097);
    folder.run("verify list.parquet --game chomp").fails(2, "not chomp");
    folder.feed("verify -", &folder.read("list.parquet")[..200]).fails(1, "Parquet");
    folder.run("export 9 --where d=0..1 -o part.parquet").succeeds();
    let part = folder.run("verify part.parquet");
    part.finds("right for the part where d=0..1, and short of 4x9");
    part.finds("missing 5,5,2,2");
    part.fails(1, "exported where \"d=0..1\"");
}
