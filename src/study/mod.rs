//! What can be learned from the layers.

pub(crate) mod census;
pub(crate) mod claims;
mod histogram;
#[cfg(feature = "report")]
pub(crate) mod instant_winners;
pub(crate) mod oeis;
pub(crate) mod openings;
#[cfg(feature = "report")]
pub(crate) mod paper;
pub(crate) mod periods;
mod record;
pub(crate) mod wins;
