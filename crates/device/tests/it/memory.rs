use std::sync::Arc;

use warploom_device::image::{ChannelKind, Format};
use warploom_device::memory::{Kind, Physical};
use warploom_device::{
    Array, ArrayShape, Buffer, Command, Fill, Layout, Mapping, PhysicalMemory, Region, Reservation, Transfer,
};

use crate::Bench;

#[test]
fn a_pageable_source_is_free_once_the_copy_is_submitted() {
    let bench = Bench::new(2);
    let (gate, target, stream) = (bench.word(Kind::Pinned), bench.word(Kind::Device), bench.context.main_stream());
    stream.submit(bench.launch("await", gate.address(), 1));
    let mut value = 42u64;
    // SAFETY: `value` outlives the stream's work.
    let source = unsafe { Region::pageable(Layout::flat(&raw mut value as u64)) };
    let copy = Transfer::new(&bench.device, Region::allocated(Layout::flat(target.address())), source, [8, 1, 1]);
    stream.copy(copy.unwrap()).unwrap();
    *std::hint::black_box(&mut value) = 0;
    assert_eq!(bench.read(&target), 0);
    bench.write(&gate, 1);
    stream.synchronize().unwrap();
    assert_eq!(bench.read(&target), 42);
}

#[test]
fn fills_keep_to_their_rows_and_their_allocation() {
    let bench = Bench::new(1);
    let buffer = Buffer::new(&bench.device, 12, Kind::Managed).unwrap();
    let layout = Layout { row_pitch: 6, ..Layout::flat(buffer.address() + 2) };
    bench.context.main_stream().run(Command::Fill(Fill::new(&bench.device, layout, [2, 2], &[1, 2]).unwrap())).unwrap();
    let mut bytes = [9; 12];
    bench.device.memory().read(buffer.address(), &mut bytes).unwrap();
    assert_eq!(bytes, [0, 0, 1, 2, 1, 2, 0, 0, 1, 2, 1, 2]);
    let problem = |size, element: &[u8]| Fill::new(&bench.device, layout, size, element).unwrap_err().to_string();
    assert!(problem([3, 2], &[1, 2]).contains("past the end of the 12-byte allocation"));
    assert!(problem([1, 1], &[0; 4]).contains("not aligned"));
    assert!(problem([u64::MAX, 1], &[0]).contains("past the end"));
}

#[test]
fn mipmaps_halve_every_axis_but_the_layers() {
    let bench = Bench::new(1);
    let format = Format::plain(ChannelKind::Float, 4, 1);
    let shape = ArrayShape { format, extent: [5, 2, 3], layered: true, cube: false };
    let array = Array::new(&bench.device, shape, 99).unwrap();
    let extents: Vec<_> = array.image().levels.iter().map(|level| level.extent).collect();
    assert_eq!(extents, [[5, 2, 3], [2, 1, 3], [1, 1, 3]]);
    assert!(array.locate(1, [4, 0, 2], [4, 1, 1]).is_ok() && array.locate(1, [4, 0, 2], [5, 1, 1]).is_err());
    assert!(Array::new(&bench.device, ArrayShape { cube: true, ..shape }, 1).is_err());
    assert!(Array::new(&bench.device, ArrayShape { extent: [5, 2, 2049], ..shape }, 1).is_err());
}

#[test]
fn physical_memory_shows_at_every_address_that_it_is_mapped_at() {
    let bench = Bench::new(1);
    let (memory, page) = (bench.device.memory(), Physical::GRANULARITY);
    let free = memory.free_bytes();
    let reservation = Reservation::new(&bench.device, 2 * page, 0, 0).unwrap();
    let start = reservation.range().start;
    let physical = Arc::new(PhysicalMemory::new(&bench.device, page).unwrap());
    assert!(Mapping::new(start + 2 * page, Arc::clone(&physical)).is_err());
    let mut mappings = [start, start + page].map(|address| Mapping::new(address, Arc::clone(&physical)).unwrap());
    assert!(memory.write(start, &[1]).is_err());
    mappings.iter_mut().for_each(|mapping| mapping.set_open(true));
    memory.write(start, &[7]).unwrap();
    mappings[0].set_open(false);
    let mut byte = [0];
    memory.read(start + page, &mut byte).unwrap();
    assert_eq!((byte, memory.free_bytes()), ([7], free - page));
    drop((mappings, physical, reservation));
    assert_eq!((memory.find(start), memory.free_bytes()), (None, free));
}
