//! The few instructions that dynasm 5.1 refuses, or encodes wrongly.

use super::*;

/// The opcode map, the `W` bit with the implied prefix, and the opcode of an instruction on 256 bits.
pub struct Opcode(u8, u8, u8);

pub const VCMPPS: Opcode = Opcode(1, 0, 0xc2);
pub const VCMPPD: Opcode = Opcode(1, 1, 0xc2);
pub const VSHUFPS: Opcode = Opcode(1, 0, 0xc6);
pub const VPBLENDD: Opcode = Opcode(3, 1, 0x02);
pub const VFMADD231PD: Opcode = Opcode(2, 0x81, 0xb8);
pub const VMOVMSKPS: Opcode = Opcode(1, 0, 0x50);
pub const VMOVMSKPD: Opcode = Opcode(1, 1, 0x50);

impl Emitter<'_> {
    /// `a` is 0 for an instruction with one source.
    pub(super) fn encode(
        &mut self,
        Opcode(map, prefix, opcode): Opcode,
        to: u8,
        a: u8,
        b: Source,
        immediate: Option<u8>,
    ) {
        let (Source::Register(last) | Source::Memory(last, _)) = b;
        self.asm.extend([0xc4, !(to >> 3 << 7 | last >> 3 << 5) & 0xe0 | map, (!a & 15) << 3 | 4 | prefix, opcode]);
        match b {
            Source::Register(b) => self.asm.push(0xc0 | (to & 7) << 3 | b & 7),
            // A scale-index-base byte with no index serves every base alike.
            Source::Memory(base, offset) => {
                self.asm.extend([0x84 | (to & 7) << 3, 0x20 | base & 7]);
                self.asm.push_i32(offset);
            }
        }
        self.asm.extend(immediate);
    }
}
