//! The report as one page that needs no other file.

use super::{Report, Section, Topic, chart};
use crate::model::grouped;

const STYLE: &str = include_str!("style.css");

pub(super) fn escape(text: &str) -> String {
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
         Each verdict follows from the tests listed with it. Unless it says “theorem”, it is an observation on this board, not a proof.\n\
         <p class=note>To make this report again: <code>{}</code><br>The digest of the positions, as <code>chomptab info</code> prints it for a table: <code>{}</code>\n{notes}\
         <h2>Verdicts</h2>\n<table class=verdicts>\n{verdicts}</table>\n{}\
         <footer>Made by chomptab {}. Every number is also in results.json, or in the CSV file named under its figure.</footer>\n</html>\n",
        grouped(report.positions),
        escape(&report.command),
        report.digest,
        sections.collect::<String>(),
        env!("CARGO_PKG_VERSION"),
    )
}

fn evidence(topic: &Topic, section: &Section) -> String {
    let row = |finding: &super::Finding| {
        format!("<tr><td>{}</tr>\n", finding.0.each_ref().map(|cell| escape(cell)).join("<td>"))
    };
    let test = |&(test, has_passed): &(&str, bool)| {
        let mark = if has_passed { "passed" } else { "failed" };
        format!("<li><span class=\"verdict {mark}\">{mark}</span> {}\n", escape(test))
    };
    // Scaled down to a phone, the wide drawing's text would be too small to read.
    let figure = |figure: &super::Figure| {
        format!(
            "<figure><div class=wide>{}</div><div class=narrow><p>{}</p>{}</div>\
             <figcaption>{3}.svg, {3}.csv</figcaption></figure>\n",
            chart::svg(figure, false),
            escape(figure.title),
            chart::svg(figure, true),
            figure.name
        )
    };
    format!(
        "<ul class=tests>\n{}</ul>\n<p class=rule><b>Rule.</b> {}\n<table class=findings>\n\
         <thead><tr><th>Quantity<th>The paper<th>This board<th>Control or detail</thead>\n{}</table>\n{}",
        section.tests.iter().map(test).collect::<String>(),
        escape(topic.rule),
        section.findings.iter().map(row).collect::<String>(),
        section.figures.iter().map(figure).collect::<String>()
    )
}
