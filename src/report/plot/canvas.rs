//! Rectangles and text on whole pixels, as PNG or SVG. Text is drawn from a font in the program, so
//! a picture looks the same everywhere.

use std::fmt::Write;

use ab_glyph::{Font, FontRef, Glyph, OutlineCurve, Point, ScaleFont, point};

use crate::report::colour::{Colour, hex};

/// The height of a line of text.
pub(super) const TEXT: usize = 38;

#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
    pub colour: Colour,
}

pub(super) struct Canvas {
    pub width: usize,
    pub height: usize,
    /// From the lowest up, each with its name.
    pub layers: Vec<(&'static str, Vec<Rectangle>)>,
    /// Each with its left end and its middle height.
    pub texts: Vec<(String, usize, usize)>,
}

fn font() -> FontRef<'static> {
    FontRef::try_from_slice(dejavu::sans::regular()).expect("a valid font")
}

fn glyphs(text: &str, x: usize, y: usize) -> (Vec<Glyph>, f32) {
    let font = font().into_scaled(TEXT as f32);
    let mut pen = point(x as f32, (y + TEXT * 3 / 10) as f32);
    let place = |mark| {
        let glyph = font.glyph_id(mark).with_scale_and_position(TEXT as f32, pen);
        pen.x += font.h_advance(glyph.id);
        glyph
    };
    (text.chars().map(place).collect(), pen.x)
}

pub(super) fn width_of(text: &str) -> usize {
    glyphs(text, 0, 0).1.ceil() as usize
}

impl Canvas {
    pub fn png(&self) -> Vec<u8> {
        let mut pixels = vec![[255; 3]; self.width * self.height];
        for area in self.layers.iter().flat_map(|(_, rectangles)| rectangles) {
            for line in pixels.chunks_mut(self.width).skip(area.y).take(area.height) {
                line[area.x..][..area.width].fill(area.colour);
            }
        }
        let font = font();
        let glyphs = self.texts.iter().flat_map(|(text, x, y)| glyphs(text, *x, *y).0);
        for outline in glyphs.filter_map(|glyph| font.outline_glyph(glyph)) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, ink| {
                let place = (corner.y as usize + y as usize) * self.width + corner.x as usize;
                let pixel = &mut pixels[place + x as usize];
                *pixel = pixel.map(|light| (f32::from(light) * (1.0 - ink.min(1.0))) as u8);
            });
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        // Guessing a pixel from its neighbours only spoils the repeats of a few flat colours.
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_deflate_compression(png::DeflateCompression::Level(3));
        let written =
            encoder.write_header().and_then(|mut png| png.write_image_data(pixels.as_flattened()));
        written.expect("writing to memory");
        file
    }

    pub fn svg(&self) -> String {
        let Self { width, height, .. } = self;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" \
             viewBox=\"0 0 {width} {height}\">\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n",
            width / 2,
            height / 2
        );
        for (name, rectangles) in &self.layers {
            _ = writeln!(svg, r#"<g class="{name}" fill="none" shape-rendering="crispEdges">"#);
            // A rectangle is shortest to write as a stroke that is as thick as it is high.
            for alike in rectangles.chunk_by(|x, y| (x.colour, x.height) == (y.colour, y.height)) {
                let Rectangle { colour, height, .. } = alike[0];
                let stroke = |area: &Rectangle| format!("M{} {}h{}", area.x, area.y, area.width);
                _ = writeln!(
                    svg,
                    r#"<path stroke="{}" stroke-width="{height}" transform="translate(0 {})" d="{}"/>"#,
                    hex(colour),
                    height as f64 / 2.0,
                    alike.iter().map(stroke).collect::<String>()
                );
            }
            svg += "</g>\n";
        }
        for (text, x, y) in &self.texts {
            let outlines: String = glyphs(text, *x, *y).0.iter().map(outline).collect();
            _ = writeln!(
                svg,
                r#"<path aria-label="{}" d="{outlines}"/>"#,
                crate::report::html::escape(text)
            );
        }
        svg + "</svg>\n"
    }
}

/// A glyph as the data of a path.
fn outline(glyph: &Glyph) -> String {
    let font = font();
    let scale = font.as_scaled(glyph.scale).h_scale_factor();
    let at = |p: &Point| {
        format!("{:.1} {:.1} ", glyph.position.x + scale * p.x, glyph.position.y - scale * p.y)
    };
    let mut path = String::new();
    let mut pen = None;
    for curve in font.outline(glyph.id).into_iter().flat_map(|outline| outline.curves) {
        let (command, points) = match curve {
            OutlineCurve::Line(from, to) => ('L', vec![from, to]),
            OutlineCurve::Quad(from, control, to) => ('Q', vec![from, control, to]),
            OutlineCurve::Cubic(from, first, second, to) => ('C', vec![from, first, second, to]),
        };
        if pen != Some(points[0]) {
            _ = write!(path, "M{}", at(&points[0]));
        }
        path.push(command);
        path.extend(points[1..].iter().map(at));
        pen = points.last().copied();
    }
    path
}
