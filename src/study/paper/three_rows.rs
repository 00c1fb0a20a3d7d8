//! Friedman and Landsberg's constants for three rows ("Nonlinear dynamics in combinatorial games:
//! Renormalizing Chomp", Chaos 17, 2007). In their terms x = c, y = b - c and z = a - b, and a
//! *sheet* is the positions with one x.

use std::f64::consts::{FRAC_1_SQRT_2 as ALPHA, SQRT_2};
use std::ops::RangeInclusive;

use serde_json::{Map, json};

use super::Outcome;
use super::fit::ratio;
use crate::report::{Figure, Finding, Panel, Section, Topic};
use crate::stream::Layer;

pub(super) const TOPIC: Topic = Topic {
    key: "three_rows",
    title: "Friedman and Landsberg's constants",
    claim: "By a renormalization argument (Chaos 17, 023117, 2007), which is not a proof, the P-positions with one c lie near two lines that start at a − b = αc where b = c, and for a share γ of the values of c they go on without end. All the constants are simple in √2.",
    rule: "The sheets with c in the upper half of the range up to n/2, or up to 2000, count. The lines are fitted through the sheet's own start, over c/10 ≤ b − c ≤ c/3, and a position is on the lower one if it lies below the slope −1. Each estimate passes if it is within 0.02 of the exact value.",
    is_theorem: false,
    figures: &["sheet"],
};

const LEAST_LENGTH: u64 = 200;
const LAST_SHEET: u64 = 2000;

fn sheets(n: u64) -> RangeInclusive<u64> {
    let last = (n / 2).min(LAST_SHEET);
    last / 2 + 1..=last
}

/// The x, y and z of a layer's positions that count. Past y = x a sheet has ended, or is flat.
pub(super) fn part(layer: Layer<'_>, n: u64) -> Vec<[u32; 3]> {
    let point = |&position| {
        let [b, c] = [1, 2].map(|row| layer.packing.row(position, row));
        (sheets(n).contains(&c) && b <= 2 * c).then(|| [c, b - c, layer.a - b].map(|x| x as u32))
    };
    layer.positions.iter().filter_map(point).collect()
}

pub(super) fn finish(n: u64, mut points: Vec<[u32; 3]>) -> Outcome {
    if n < LEAST_LENGTH {
        return Err(format!("the estimates need a board of length {LEAST_LENGTH} or more"));
    }
    points.sort_unstable();
    let sheets: Vec<_> = points.chunk_by(|p, q| p[0] == q[0]).collect();
    // For the lower line and the upper: its positions, and the sums of their y and their fall in z.
    let mut lines = [[0.0; 3]; 2];
    for sheet in &sheets {
        let [x, _, start] = sheet[0].map(f64::from);
        for [_, y, z] in sheet.iter().map(|point| point.map(f64::from)) {
            if (x / 10.0..=x / 3.0).contains(&y) {
                let [count, run, fall] = &mut lines[usize::from(start - z < y)];
                *count += 1.0;
                *run += y;
                *fall += start - z;
            }
        }
    }
    let sum = |coordinate: usize| sheets.iter().map(|sheet| f64::from(sheet[0][coordinate])).sum();
    // A P-position with a = b is one bite from all later ones.
    let endless = sheets.iter().filter(|sheet| sheet.iter().all(|point| point[2] > 0)).count();
    let [lower, upper] = lines;
    let constants = [
        ("alpha", "α: (a − b)/c where b = c", "1/√2", ALPHA, ratio(sum(2), sum(0))),
        (
            "lower_slope",
            "Slope of the lower line",
            "−(1 + 1/√2)",
            -1.0 - ALPHA,
            ratio(-lower[2], lower[1]),
        ),
        (
            "upper_slope",
            "Slope of the upper line",
            "−(1 − 1/√2)",
            ALPHA - 1.0,
            ratio(-upper[2], upper[1]),
        ),
        (
            "lower_density",
            "Share on the lower line",
            "1 − 1/√2",
            1.0 - ALPHA,
            ratio(lower[0], lower[0] + upper[0]),
        ),
        (
            "upper_density",
            "Share on the upper line",
            "1/√2",
            ALPHA,
            ratio(upper[0], lower[0] + upper[0]),
        ),
        (
            "gamma",
            "γ: share of endless sheets",
            "√2 − 1",
            SQRT_2 - 1.0,
            ratio(endless as f64, sheets.len() as f64),
        ),
    ];
    let mut tests = Vec::new();
    let mut findings = Vec::new();
    let mut results = Map::new();
    let mut worst: f64 = 0.0;
    for (key, name, formula, exact, estimate) in constants {
        let estimate = estimate.ok_or("the sheets have no such lines")?;
        let error = estimate - exact;
        worst = worst.max(error.abs());
        tests.push((name, error.abs() <= 0.02));
        let paper = format!("{formula} = {exact:.5}");
        findings.push(Finding::new(
            name,
            &paper,
            format!("{estimate:.5}"),
            format!("off by {error:+.5}"),
        ));
        results.insert(key.into(), json!({"estimate": estimate, "exact": exact}));
    }

    let (first_c, last_c) = self::sheets(n).into_inner();
    results.insert("sheets".into(), json!({"first_c": first_c, "last_c": last_c}));
    let cut = if last_c < n / 2 { " Later sheets are left out, to bound the memory." } else { "" };

    let last = sheets[sheets.len() - 1];
    let x = f64::from(last[0][0]);
    let line = |slope: f64| [0.0, (SQRT_2 - 1.0) * x].map(|y| (y, ALPHA * x + slope * y));
    let panel = Panel::new("b − c", "a − b")
        .dots(
            format!("P-positions with c = {x}"),
            last.iter().map(|&[_, y, z]| (y.into(), z.into())),
        )
        .line("the lower line", line(-1.0 - ALPHA))
        .line("the upper line", line(ALPHA - 1.0));
    Ok(Section {
        tests,
        summary: format!(
            "Over {} sheets, c = {first_c} to {last_c}, the six estimates are within {worst:.4} of \
             the exact values.{cut}",
            sheets.len()
        ),
        findings,
        figures: vec![Figure {
            name: "sheet",
            title: "One sheet, with the exact lines",
            panels: vec![panel],
        }],
        results: results.into(),
    })
}
