//! The scale of colours for a value.

pub(super) type Colour = [u8; 3];

pub(super) const SHADES: usize = 32;

/// The shade of a value that is this share of the way from the least to the greatest.
pub(super) fn shade_of(share: f64) -> usize {
    (share * (SHADES - 1) as f64).round() as usize
}

/// From yellow through green to dark blue. It only ever darkens, so it reads with any colour vision.
pub(super) fn shade(shade: usize) -> Colour {
    const STOPS: [[f64; 3]; 4] =
        [[245.0, 210.0, 40.0], [80.0, 185.0, 120.0], [40.0, 115.0, 145.0], [55.0, 15.0, 90.0]];
    let place = shade as f64 / SHADES as f64 * 3.0;
    let [from, to] = [STOPS[place as usize], STOPS[place as usize + 1]];
    [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * place.fract()) as u8)
}

pub(super) fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
