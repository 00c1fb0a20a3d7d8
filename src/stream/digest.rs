//! Digests of the positions themselves, which no compressor can change.

use std::fmt;

use sha2::{Digest as _, Sha256};

use super::{Draft, Planes};
use crate::model::Position;

/// The SHA-256 digest of a table's positions, as `docs/format.md` defines it. It displays as
/// 64 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(pub(crate) [u8; 32]);

impl Digest {
    /// The digest of a table before its first layer.
    pub(crate) const START: Self = Self([0; 32]);

    pub(crate) fn of_layer<'a>(layer: impl Into<Draft<'a>>) -> Self {
        Self::by_blocks(layer.into(), &mut |_, _, _| ())
    }

    /// Digests a layer, and shows `visit` [each block](Draft::each_block) on the way.
    pub(crate) fn by_blocks(
        layer: Draft<'_>,
        visit: &mut dyn FnMut(Position, usize, &Planes),
    ) -> Self {
        let mut hasher = Sha256::new_with_prefix(layer.a.to_le_bytes());
        layer.each_block(&mut |first, count, planes| {
            hasher.update(first.0.to_le_bytes());
            hasher.update((count as u32).to_le_bytes());
            hasher.update([planes.count]);
            hasher.update(&planes.bytes);
            visit(first, count, planes);
        });
        Self(hasher.finalize().into())
    }

    /// Reads the digits that a digest displays as.
    pub(crate) fn parse(digits: &str) -> Option<Self> {
        let byte = |index: usize| u8::from_str_radix(digits.get(2 * index..)?.get(..2)?, 16).ok();
        (0..32).map(byte).collect::<Option<Vec<_>>>()?.try_into().ok().map(Self)
    }

    /// The digest of a table after one more layer.
    pub(crate) fn then(self, layer: Self) -> Self {
        Self(Sha256::new_with_prefix(self.0).chain_update(layer.0).finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
