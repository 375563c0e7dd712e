//! The packets through which shaders get their inputs and give their outputs.

use std::sync::Arc;

use parking_lot::Mutex;
use warploom_engine::memory::Kind;
use warploom_engine::{Fault, FaultKind, Machine};
use warploom_ir::stage::{Layout, PACKET_LANES};

pub const LANES: usize = PACKET_LANES as usize;
const LEAST_ROOM_BYTES: u64 = 1 << 18;

pub fn row(packet: &[u32], number: u32) -> &[u32; LANES] {
    &packet.as_chunks().0[number as usize]
}

pub fn row_mut(packet: &mut [u32], number: u32) -> &mut [u32; LANES] {
    &mut packet.as_chunks_mut().0[number as usize]
}

/// Where a patch's record starts, in words.
pub fn record(layout: &Layout, patch: usize) -> usize {
    layout.rows as usize * LANES + patch * layout.record_bytes as usize / 4
}

struct Room {
    machine: Arc<Machine>,
    address: u64,
    bytes: u64,
    host: *mut u32,
}

// SAFETY: it owns the memory that it points to.
unsafe impl Send for Room {}

impl Drop for Room {
    fn drop(&mut self) {
        self.machine.memory.free(self.address).expect("a room owns its allocation");
    }
}

/// Device memory for packets. It is kept from draw to draw, as a frame may have thousands. Clones share it.
#[derive(Clone)]
pub struct Rooms {
    machine: Arc<Machine>,
    spare: Arc<Mutex<Vec<Room>>>,
}

impl Rooms {
    pub fn new(machine: Arc<Machine>) -> Self {
        Self { machine, spare: Arc::default() }
    }

    /// They hold whatever earlier ones left.
    pub fn packets(&self, layout: &Layout, count: usize) -> Result<Packets, Fault> {
        let words = layout.packet_bytes() as usize / 4;
        let bytes = ((4 * words * count) as u64).next_power_of_two().max(LEAST_ROOM_BYTES);
        let mut spare = self.spare.lock();
        let room = match spare.iter().rposition(|room| room.bytes == bytes) {
            Some(place) => spare.remove(place),
            None => self.allocate(bytes)?,
        };
        Ok(Packets { room: Some(room), home: Arc::clone(&self.spare), words, count })
    }

    fn allocate(&self, bytes: u64) -> Result<Room, Fault> {
        let memory = &self.machine.memory;
        let placed = memory.allocate(bytes, Kind::Device).and_then(|at| Ok((at, memory.translate(at, bytes, true)?)));
        let (address, host) = placed.map_err(|error| Fault {
            kind: FaultKind::IllegalAddress,
            message: format!("there is no room for what passes between a draw's stages: {error}"),
        })?;
        Ok(Room { machine: Arc::clone(&self.machine), address, bytes, host: host.cast() })
    }
}

/// An array of one stage's packets.
pub struct Packets {
    room: Option<Room>,
    home: Arc<Mutex<Vec<Room>>>,
    words: usize,
    count: usize,
}

impl Packets {
    fn room(&self) -> &Room {
        self.room.as_ref().expect("it is there until the drop")
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The stage's parameters, told where the packets are.
    pub fn parameters(&self, layout: &Layout, others: &[u8]) -> Vec<u8> {
        let mut parameters = others.to_vec();
        parameters[layout.address_parameter as usize..][..8].copy_from_slice(&self.room().address.to_le_bytes());
        parameters
    }

    /// No shader may be running on it.
    pub fn get(&mut self, number: usize) -> &mut [u32] {
        assert!(number < self.count);
        // SAFETY: the room is aligned, holds that many packets, and is borrowed whole.
        unsafe { std::slice::from_raw_parts_mut(self.room().host.add(number * self.words), self.words) }
    }
}

impl Drop for Packets {
    fn drop(&mut self) {
        self.home.lock().extend(self.room.take());
    }
}
