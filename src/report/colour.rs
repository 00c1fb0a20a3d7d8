//! The scale of colours for a value.

pub(super) type Colour = [u8; 3];

pub(super) const BLACK: Colour = [0; 3];

/// The steps of the scale. Cells of one shade are drawn together, so fewer make a smaller file.
pub(super) const SHADES: usize = 32;

/// The shade that is this share of the way along the scale. That is viridis from yellow to dark blue,
/// which only ever darkens, and so reads with any colour vision.
pub(super) fn shade(share: f64) -> Colour {
    let steps = (SHADES - 1) as f64;
    colorous::VIRIDIS
        .eval_continuous(1.0 - (share.clamp(0.0, 1.0) * steps).round() / steps)
        .into_array()
}
