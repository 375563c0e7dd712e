//! Where launches' code lies.

use std::sync::{Arc, Weak};

use crate::Program;
use crate::address::Region;

/// The caches are taken to hold the code of no more than so many earlier kernels.
const REMEMBERED_PROGRAMS: usize = 256;

#[derive(Default)]
pub(crate) struct Programs {
    /// Those that have been launched, each with its logical address.
    known: Vec<(Weak<Program>, u64)>,
    placed: u64,
    serial: u64,
}

impl Programs {
    /// For when the caches are empty.
    pub fn forget(&mut self) {
        (self.known, self.placed) = (Vec::new(), 0);
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// Gives a launch its serial number, and the logical address of its code.
    pub fn start(&mut self, program: &Arc<Program>) -> (u64, u64) {
        let known = self.known.iter().find(|(other, _)| other.as_ptr() == Arc::as_ptr(program));
        let address = known.map(|&(_, address)| address).unwrap_or_else(|| {
            let address = Region::Code.piece(self.placed);
            self.placed += 1;
            self.known.insert(0, (Arc::downgrade(program), address));
            self.known.truncate(REMEMBERED_PROGRAMS);
            address
        });
        (self.next_serial(), address)
    }
}
