//! What can be learned from the layers, each in one pass over them.

pub(crate) mod census;
pub(crate) mod histogram;
pub(crate) mod openings;
pub(crate) mod paper;
pub(crate) mod periods;
