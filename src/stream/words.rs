//! Memory that is aligned for any vector, and can be sent as it is.

use bytemuck::{Pod, Zeroable};

/// One cache line.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Words(pub [u32; 16]);

pub(crate) type Packet = Vec<Words>;

impl Words {
    pub const CLOSED: Self = Self([0; 16]);
    pub const OPEN: Self = Self([!0; 16]);

    /// The bits that are set in any of them.
    #[inline(always)]
    pub fn any(&self) -> u32 {
        self.0.iter().fold(0, |any, word| any | word)
    }

    /// A bit for each word, set if the word is not zero.
    pub fn nonzero_lanes(&self) -> u16 {
        self.0.iter().rev().fold(0, |lanes, &word| lanes << 1 | u16::from(word != 0))
    }

    /// A packet that holds some bytes, and then zeros.
    pub fn packet(bytes: &[u8]) -> Packet {
        let mut packet = vec![Self::CLOSED; bytes.len().div_ceil(size_of::<Self>())];
        bytemuck::cast_slice_mut(&mut packet)[..bytes.len()].copy_from_slice(bytes);
        packet
    }
}
