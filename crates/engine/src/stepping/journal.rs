//! What a launch has overwritten in global memory, so that it can be run again from the same state.

use rustc_hash::FxHashMap;

use crate::memory::Memory;

const PIECE_BYTES: usize = 64;

/// It keeps single bytes, since their neighbours may belong to the host or to another launch.
#[derive(Default)]
pub struct Journal {
    /// By the host's address over [`PIECE_BYTES`].
    pieces: FxHashMap<usize, Piece>,
}

struct Piece {
    /// A bit for each byte.
    kept: u64,
    bytes: [u8; PIECE_BYTES],
}

impl Journal {
    /// To be called ahead of a write.
    ///
    /// # Safety
    /// The bytes must be readable and writable for as long as the journal is used.
    pub(crate) unsafe fn note(&mut self, host: *mut u8, size: u64) {
        let (start, end) = (host as usize, host as usize + size as usize);
        for number in (start / PIECE_BYTES..end.div_ceil(PIECE_BYTES)).filter(|_| size > 0) {
            let piece = self.pieces.entry(number).or_insert(Piece { kept: 0, bytes: [0; PIECE_BYTES] });
            let (first, last) = (start.max(number * PIECE_BYTES), end.min((number + 1) * PIECE_BYTES) - 1);
            let bytes = u64::MAX << (first % PIECE_BYTES) & u64::MAX >> (PIECE_BYTES - 1 - last % PIECE_BYTES);
            for place in crate::execute::each(bytes & !piece.kept).map(|place| place as usize) {
                // SAFETY: the caller's promise.
                piece.bytes[place] = unsafe { ((number * PIECE_BYTES + place) as *const u8).read_volatile() };
            }
            piece.kept |= bytes;
        }
    }

    /// Whether it has bytes of pinned or managed memory, which the host has at the same address.
    pub fn reaches_host(&self, memory: &Memory) -> bool {
        let mut firsts =
            self.pieces.iter().map(|(number, piece)| number * PIECE_BYTES + piece.kept.trailing_zeros() as usize);
        firsts.any(|address| memory.find(address as u64).is_some_and(|allocation| allocation.kind.is_on_host()))
    }

    /// Exchanges what it keeps with what memory holds. Once undoes the launch's writes; twice makes them again.
    ///
    /// # Safety
    /// The launch must still count as running, so that the memory which it could reach is still there.
    pub unsafe fn exchange(&mut self) {
        for (number, piece) in &mut self.pieces {
            for place in crate::execute::each(piece.kept).map(|place| place as usize) {
                let host = (number * PIECE_BYTES + place) as *mut u8;
                // SAFETY: the launch wrote this byte, and the caller's promise.
                unsafe {
                    let present = host.read_volatile();
                    host.write_volatile(std::mem::replace(&mut piece.bytes[place], present));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_undoes_and_redoes_only_the_bytes_that_were_written() {
        let (mut memory, mut journal) = (vec![1u8; 300], Journal::default());
        let host = memory.as_mut_ptr();
        // SAFETY: all ranges lie in the vector, which outlives the journal's use.
        unsafe {
            for (start, size, value) in [(3, 200, 2), (100, 150, 3)] {
                journal.note(host.add(start), size as u64);
                host.add(start).write_bytes(value, size);
            }
            host.add(2).write(9);
            let written = std::slice::from_raw_parts(host, 300).to_vec();
            journal.exchange();
            assert!((0..300).all(|place| host.add(place).read() == if place == 2 { 9 } else { 1 }));
            journal.exchange();
            assert_eq!(memory, written);
        }
    }
}
