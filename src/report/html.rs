//! The report as one page that needs no other file.

use super::{Report, Section, Topic, svg};
use crate::model::grouped;

const STYLE: &str = include_str!("style.css");

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

pub(super) fn page(report: &Report) -> String {
    let title = escape(&format!(
        "The P-positions of {} on {}",
        report.game.replace("chomp", "Chomp"),
        report.board
    ));
    let notes: String =
        report.notes.iter().map(|note| format!("<p class=note>{}</p>\n", escape(note))).collect();
    let verdict = |(topic, verdict, summary): (&Topic, &str, String)| {
        let key = topic.key;
        let class = verdict.replace(' ', "-");
        format!(
            "<tr><th><a href=\"#{key}\">{}</a><td><span class=\"verdict {class}\">{verdict}</span><td>{}\n",
            escape(topic.title),
            escape(&summary)
        )
    };
    let verdicts: String = report.verdicts().map(verdict).collect();
    let sections = report.sections.iter().zip(report.verdicts()).map(|((topic, section), (_, verdict, summary))| {
        format!(
            "<h2 id={}>{}</h2>\n<p><b>The paper.</b> {}\n<p><b>This board: {verdict}.</b> {}\n{}",
            topic.key,
            escape(topic.title),
            escape(topic.claim),
            escape(&summary),
            section.as_ref().map_or(String::new(), |section| evidence(topic, section))
        )
    });
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
         <title>{title}</title>\n<style>\n{STYLE}</style>\n<h1>{title}</h1>\n\
         <p>The conjectures of Arnav Garg's paper on 4 × n Chomp (arXiv:2604.25952), recomputed on {} P-positions. \
         A position is its row lengths a ≥ b ≥ c ≥ d, and a layer is all P-positions with one a. \
         Each verdict follows from the rule given with it, and is an observation on this board, not a proof.\n{notes}\
         <h2>Verdicts</h2>\n<table class=verdicts>\n{verdicts}</table>\n{}\
         <footer>Made by chomptab {}. Every number is also in results.json, or in the CSV file named under its figure.</footer>\n</html>\n",
        grouped(report.positions),
        sections.collect::<String>(),
        env!("CARGO_PKG_VERSION"),
    )
}

fn evidence(topic: &Topic, section: &Section) -> String {
    let row = |finding: &super::Finding| {
        format!("<tr><td>{}\n", finding.0.each_ref().map(|cell| escape(cell)).join("<td>"))
    };
    let figure = |figure| {
        format!(
            "<figure>{}<figcaption>{1}.svg, {1}.csv</figcaption></figure>\n",
            svg::draw(figure),
            figure.name
        )
    };
    format!(
        "<table class=findings>\n<tr><th>Quantity<th>The paper<th>This board<th>Control or detail\n{}</table>\n<p class=rule><b>Rule.</b> {}\n{}",
        section.findings.iter().map(row).collect::<String>(),
        escape(topic.rule),
        section.figures.iter().map(figure).collect::<String>()
    )
}
