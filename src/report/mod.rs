//! An analysis as files: `results.json`, each figure as SVG and CSV, and `report.html`.

mod figure;
mod html;
mod svg;

pub(crate) use figure::{Figure, Panel, Raster};
use serde_json::{Value, json};

use crate::model::Board;

pub(crate) struct Report {
    pub game: String,
    pub board: Board,
    pub positions: u64,
    /// About the source. These may hold users' text.
    pub notes: Vec<String>,
    /// A section for each topic, or why it is left out.
    pub sections: Vec<(Topic, Result<Section, String>)>,
}

/// What does not depend on the data.
pub(crate) struct Topic {
    /// In `results.json`.
    pub key: &'static str,
    pub title: &'static str,
    pub claim: &'static str,
    /// How the verdict is reached.
    pub rule: &'static str,
    /// The names of its figures.
    pub figures: &'static [&'static str],
}

pub(crate) struct Section {
    pub verdict: Verdict,
    pub summary: String,
    pub findings: Vec<Finding>,
    pub figures: Vec<Figure>,
    pub results: Value,
}

/// A quantity; what the paper says of it; what it is here; and its control or detail.
pub(crate) struct Finding([String; 4]);

impl Finding {
    pub fn new(
        quantity: impl Into<String>,
        paper: &str,
        here: impl Into<String>,
        control: impl Into<String>,
    ) -> Self {
        Self([quantity.into(), paper.into(), here.into(), control.into()])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Supported,
    InPart,
    NotSupported,
}

impl Verdict {
    pub fn of(tests: &[bool]) -> Self {
        match (tests.contains(&true), tests.contains(&false)) {
            (true, false) => Self::Supported,
            (true, true) => Self::InPart,
            (false, _) => Self::NotSupported,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Supported => "supported",
            Self::InPart => "supported in part",
            Self::NotSupported => "not supported",
        }
    }
}

/// A number for prose, which may not exist.
pub(crate) fn digits(value: Option<f64>, places: usize) -> String {
    value.map_or("undefined".into(), |value| format!("{value:.places$}"))
}

const RESULTS: &str = "results.json";
pub(crate) const PAGE: &str = "report.html";

/// Every file that a report on these topics may have.
pub(crate) fn file_names(topics: &[Topic]) -> Vec<String> {
    let figures = topics
        .iter()
        .flat_map(|topic| topic.figures)
        .flat_map(|name| [format!("{name}.svg"), format!("{name}.csv")]);
    figures.chain([RESULTS.into(), PAGE.into()]).collect()
}

impl Report {
    /// The name and text of each file.
    pub fn files(&self) -> Vec<(String, String)> {
        let figures = self
            .sections
            .iter()
            .flat_map(|(_, section)| section)
            .flat_map(|section| &section.figures);
        let files = figures.flat_map(|figure| {
            [
                (format!("{}.svg", figure.name), svg::draw(figure)),
                (format!("{}.csv", figure.name), figure.csv()),
            ]
        });
        files
            .chain([
                (RESULTS.into(), format!("{:#}\n", self.results())),
                (PAGE.into(), html::page(self)),
            ])
            .collect()
    }

    /// A topic that is left out is null, and `left_out` says why.
    pub fn results(&self) -> Value {
        let mut results = json!({"game": self.game, "board": self.board.bounds(), "positions": self.positions, "notes": self.notes, "left_out": {}});
        for (topic, section) in &self.sections {
            match section {
                Ok(section) => {
                    results[topic.key] = section.results.clone();
                    results[topic.key]["verdict"] = section.verdict.words().into();
                    results[topic.key]["rule"] = topic.rule.into();
                }
                Err(why) => {
                    (results[topic.key], results["left_out"][topic.key]) =
                        (Value::Null, why.as_str().into())
                }
            }
        }
        results
    }

    /// The title, verdict and summary of each topic.
    pub fn verdicts(&self) -> impl Iterator<Item = (&Topic, &'static str, String)> {
        self.sections.iter().map(|(topic, section)| match section {
            Ok(section) => (topic, section.verdict.words(), section.summary.clone()),
            Err(why) => (topic, "left out", format!("Left out because {why}.")),
        })
    }
}
