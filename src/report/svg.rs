//! Draws a figure. plotters makes the axes, lines and text; dots and rasters are written as a few
//! paths, since an element for each would make the report many megabytes.

use std::fmt::Write;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::colour::{SHADES, hex, shade, shade_of};
use super::figure::{Figure, Panel, Raster};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const WIDE: u32 = 900;
const NARROW: u32 = 400;
const TITLE: u32 = 36;
const LEGEND: u32 = 28;
const FONT: &str = "sans-serif";

/// Told apart with any colour vision (Okabe and Ito).
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(60, 60, 60)];

/// A narrow drawing has no title, and everything in one column.
pub(super) fn draw(figure: &Figure, is_narrow: bool) -> String {
    let count = figure.panels.len().max(1);
    let rasters = || figure.panels.iter().filter_map(|panel| panel.raster.as_ref());
    // Rasters stand side by side, and curves one above another.
    let (grid, height) = match rasters().next() {
        Some(_) if is_narrow => ((count, 1), 380 * count as u32),
        Some(_) => ((1, count), WIDE / count.max(2) as u32 + 50),
        None if count == 1 => ((1, 1), 420),
        None => ((count, 1), [330, 240][usize::from(count > 2)] * count as u32),
    };
    let values = || rasters().flat_map(Raster::cells).map(|(_, _, value)| value);
    let least = values().reduce(f64::min).unwrap_or(0.0);
    let scale = least..values().fold(least, f64::max);
    let lines = figure.panels.first().map_or(0, |panel| match &panel.raster {
        Some(_) => 3,
        None => panel.series.iter().filter(|series| !series.label.is_empty()).count() as u32,
    });
    let (width, title, legend) =
        if is_narrow { (NARROW, 0, LEGEND * lines) } else { (WIDE, TITLE, LEGEND) };
    let mut svg = String::new();
    let mut paths = String::new();
    let mut draw = || {
        let root = SVGBackend::with_string(&mut svg, (width, title + legend + height));
        let root = root.into_drawing_area();
        root.fill(&WHITE)?;
        if !is_narrow {
            root.draw(&Text::new(figure.title, (16, 12), (FONT, 21)))?;
        }
        let (legend, body) = root.margin(title, 0, 0, 0).split_vertically(legend);
        if let Some(panel) = figure.panels.first() {
            draw_legend(&legend, panel, &scale, is_narrow)?;
        }
        for (area, panel) in body.split_evenly(grid).iter().zip(&figure.panels) {
            draw_panel(area, panel, figure, &scale, &mut paths)?;
        }
        root.present()
    };
    draw().expect("drawing into a string");
    // Under the lines and text: straight after the background.
    let background = svg.find("/>").map_or(0, |end| end + 2);
    svg.insert_str(background, &paths);
    svg
}

fn draw_legend(area: &Area<'_>, panel: &Panel, scale: &Range<f64>, is_narrow: bool) -> Drawn {
    let text = |text: &str, (x, y): (i32, i32)| {
        let style = TextStyle::from((FONT, 17)).pos(Pos::new(HPos::Left, VPos::Center));
        let end = x + 8 * text.chars().count() as i32 + 8;
        area.draw(&Text::new(text, (x, y), style)).map(|()| (end, y))
    };
    let next = |(x, y): (i32, i32)| if is_narrow { (16, y + LEGEND as i32) } else { (x + 16, y) };
    let mut pen = (16, 14);
    if let Some(raster) = &panel.raster {
        area.draw(&Rectangle::new([(16, 7), (30, 21)], BLACK))?;
        pen = next(text("no P-position", (36, 14))?);
        let number = |value: f64| tick(&if scale.end > 10.0 { value.round() } else { value });
        let (mut x, y) = text(&number(scale.start), pen)?;
        for [red, green, blue] in (0..SHADES).map(shade) {
            area.draw(&Rectangle::new(
                [(x, y - 7), (x + 6, y + 7)],
                RGBColor(red, green, blue).filled(),
            ))?;
            x += 6;
        }
        pen = next(text(&number(scale.end), (x + 8, y))?);
        text(&format!("{}, over cells of {1} × {1}", raster.label, raster.side), pen)?;
    }
    for (series, colour) in
        panel.series.iter().zip(COLOURS).filter(|(series, _)| !series.label.is_empty())
    {
        let (x, y) = pen;
        match series.is_line {
            true => area.draw(&PathElement::new([(x, y), (x + 22, y)], colour.stroke_width(2)))?,
            false => area.draw(&Circle::new((x + 16, y), 3, colour.filled()))?,
        }
        pen = next(text(&series.label, (x + 28, y))?);
    }
    Ok(())
}

fn draw_panel(
    area: &Area<'_>,
    panel: &Panel,
    figure: &Figure,
    colours: &Range<f64>,
    paths: &mut String,
) -> Drawn {
    let (xs, ys) = ranges(panel, figure);
    let mut builder = ChartBuilder::on(area);
    builder.margin(8).margin_right(24).x_label_area_size(44);
    builder.y_label_area_size(if panel.raster.is_some() { 58 } else { 78 });
    if !panel.title.is_empty() {
        builder.caption(&panel.title, (FONT, 18));
    }
    let mut chart = builder.build_cartesian_2d(xs, ys.clone())?;
    chart
        .configure_mesh()
        .x_labels(if area.dim_in_pixel().0 < WIDE { 5 } else { 12 })
        .y_labels(7)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style((FONT, 15))
        .axis_desc_style((FONT, 17))
        .x_label_formatter(&tick)
        .y_label_formatter(&tick)
        .x_desc(&panel.x)
        .y_desc(&panel.y)
        .draw()?;
    for &x in &panel.marks {
        chart.draw_series(DashedLineSeries::new(
            [(x, ys.start), (x, ys.end)],
            4,
            4,
            BLACK.mix(0.55).into(),
        ))?;
    }
    for (series, colour) in panel.series.iter().zip(COLOURS) {
        if series.is_line {
            chart.draw_series(LineSeries::new(
                series.points.iter().copied(),
                colour.stroke_width(2),
            ))?;
        } else {
            let dots = series
                .points
                .iter()
                .map(|point| chart.backend_coord(point))
                .map(|(x, y)| format!("M{x} {y}h0"));
            let d = dots.collect::<String>();
            let size = if series.points.len() > 1000 { 2.5 } else { 3.5 };
            _ = write!(
                paths,
                r#"<path stroke="{}" stroke-width="{size}" stroke-linecap="round" d="{d}"/>"#,
                hex([colour.0, colour.1, colour.2])
            );
        }
    }
    if let Some(raster) = &panel.raster {
        let span = (chart.x_range().end, ys.end);
        let origin = chart.backend_coord(&(0.0, 0.0));
        let corner = chart.backend_coord(&span);
        let scale =
            |from: i32, to: i32, span: f64| f64::from(to - from) * raster.side as f64 / span;
        let across = scale(origin.0, corner.0, span.0);
        let up = scale(origin.1, corner.1, span.1);
        _ = write!(
            paths,
            r#"<g shape-rendering="crispEdges" transform="matrix({across:.4} 0 0 {up:.4} {} {})">"#,
            origin.0, origin.1
        );
        draw_raster(raster, colours, paths);
        paths.push_str("</g>");
    }
    Ok(())
}

/// A path for each shade, in which a run of cells is one stroke, one cell thick.
fn draw_raster(raster: &Raster, colours: &Range<f64>, paths: &mut String) {
    let cells: Vec<_> = raster
        .cells()
        .map(|(x, y, value)| {
            (x, y, shade_of((value - colours.start) / (colours.end - colours.start)))
        })
        .collect();
    let mut strokes = vec![String::new(); SHADES];
    for run in cells.chunk_by(|left, right| (left.0 + 1, left.1, left.2) == *right) {
        let (x, y, shade) = run[0];
        _ = write!(strokes[shade], "M{x} {y}.5h{}", run.len());
    }
    for (level, d) in strokes.iter().enumerate().filter(|(_, d)| !d.is_empty()) {
        _ = write!(paths, r#"<path stroke="{}" d="{d}"/>"#, hex(shade(level)));
    }
}

/// Rasters share their axes across the figure, so that they can be compared.
fn ranges(panel: &Panel, figure: &Figure) -> (Range<f64>, Range<f64>) {
    if panel.raster.is_some() {
        let rasters = figure.panels.iter().filter_map(|panel| panel.raster.as_ref());
        let corners = rasters.flat_map(|raster| {
            raster.cells().map(|(x, y, _)| ((x + 1) * raster.side, (y + 1) * raster.side))
        });
        let (x, y) =
            corners.fold((1, 1), |most, corner| (most.0.max(corner.0), most.1.max(corner.1)));
        return (0.0..x as f64, 0.0..y as f64);
    }
    let points = || panel.series.iter().flat_map(|series| &series.points);
    let right = points().fold(1.0, |right, point| point.0.max(right));
    let (low, high) = points()
        .fold((f64::MAX, f64::MIN), |(low, high), point| (point.1.min(low), point.1.max(high)));
    let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
    let margin = (0.05 * (high - low)).max(1e-3);
    (0.0..right, low - margin..high + margin)
}

fn tick(value: &f64) -> String {
    let (scaled, unit) = match value.abs() {
        1e6.. => (value / 1e6, "M"),
        2e4.. => (value / 1e3, "k"),
        _ => (*value, ""),
    };
    format!("{}{unit}", (scaled * 1e3).round() / 1e3 + 0.0)
}
