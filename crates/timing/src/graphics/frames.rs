//! Keeps what has been drawn on each target since it was cleared, for the [`Picture`]s that a page shows.

use std::collections::BTreeMap;

use base64::Engine;
use warploom_engine::image::ChannelKind;
use warploom_engine::memory::Memory;
use warploom_raster::{Area, Draw, Target};

use super::Site;
use crate::profile::Picture;

/// A larger target is shown at a half, a quarter and so on.
const LONGEST_SIDE: u32 = 1280;
/// No picture is begun after so many, or once they have so many bytes.
const MOST_PICTURES: u32 = 64;
const MOST_BYTES: usize = 8 << 20;
/// One that keeps changing is given out so often, and then only once more when it is finished.
const MOST_EDITIONS: u32 = 4;
const NOTHING: Area = Area { from: [u32::MAX; 2], to: [0; 2] };

#[derive(Clone, Copy, Default)]
struct Cell {
    fragments: u32,
    lanes: u32,
    colour: [f32; 3],
    sectors: u8,
}

pub(super) struct Frame {
    number: u32,
    target: Target,
    is_depth: bool,
    shift: u32,
    size: [u32; 2],
    cells: Vec<Cell>,
    /// The pixels that may differ from the cells.
    stale: Area,
    has_news: bool,
    editions: u32,
}

#[derive(Default)]
pub(crate) struct Frames {
    pub is_wanted: bool,
    /// Each card numbers its own pictures.
    pub card: u32,
    /// By their targets' addresses.
    live: BTreeMap<u64, Frame>,
    made: Vec<Picture>,
    /// For each picture that has been begun, those of its last edition.
    bytes: Vec<usize>,
}

/// Also says whether it is one of depths.
pub(super) fn first_target(draw: &Draw) -> Option<(Target, bool)> {
    let colour = draw.colours.iter().flatten().map(|it| (it.target, false));
    colour.chain(draw.depth.map(|it| (it.target, true))).chain(draw.stencil.map(|it| (it.target, true))).next()
}

impl Frames {
    pub(super) fn open(&mut self, draw: &Draw) -> Option<Frame> {
        let (target, is_depth) = first_target(draw).filter(|_| self.is_wanted)?;
        if let Some(frame) = self.live.remove(&target.plane.address) {
            if (frame.target.plane.extent, frame.target.format) == (target.plane.extent, target.format) {
                return Some(frame);
            }
            self.give_out(frame);
        }
        let (number, sides) = (self.card * MOST_PICTURES + self.bytes.len() as u32, target.area().to);
        if self.bytes.len() >= MOST_PICTURES as usize || self.bytes.iter().sum::<usize>() >= MOST_BYTES {
            return None;
        }
        self.bytes.push(0);
        let shift = sides[0].max(sides[1]).div_ceil(LONGEST_SIDE).next_power_of_two().ilog2();
        let size = sides.map(|side| side.div_ceil(1 << shift));
        let cells = vec![Cell::default(); (size[0] * size[1]) as usize];
        Some(Frame { number, target, is_depth, shift, size, cells, stale: target.area(), has_news: true, editions: 0 })
    }

    /// Before a clear or a resolve. One of the whole target ends its picture.
    pub(super) fn note_overwritten(&mut self, target: &Target, area: Area) {
        if area == target.area() {
            self.end(target.plane.address);
        } else if let Some(frame) = self.live.get_mut(&target.plane.address) {
            frame.make_stale(area);
        }
    }

    /// Finishes the picture of the target at that address, if there is one.
    pub(super) fn end(&mut self, address: u64) {
        if let Some(frame) = self.live.remove(&address) {
            self.give_out(frame);
        }
    }

    fn give_out(&mut self, mut frame: Frame) -> Frame {
        if std::mem::take(&mut frame.has_news) {
            let picture = frame.picture();
            self.bytes[(frame.number % MOST_PICTURES) as usize] = picture.colours.len() + picture.heat.len();
            self.made.push(picture);
            frame.editions += 1;
        }
        frame
    }

    /// Those that are finished or have changed. `is_last` if nothing more will be drawn.
    pub fn take_pictures(&mut self, is_last: bool) -> Vec<Picture> {
        for (address, frame) in std::mem::take(&mut self.live) {
            let frame = if is_last || frame.editions < MOST_EDITIONS { self.give_out(frame) } else { frame };
            self.live.insert(address, frame);
        }
        std::mem::take(&mut self.made)
    }
}

impl Site<'_> {
    /// At a pass's end, while its target is sure to be there. Gives the picture's number.
    pub(super) fn close_frame(&mut self, mut frame: Frame) -> u32 {
        let Frame { target, shift, number, .. } = frame;
        let Area { from, to } = std::mem::replace(&mut frame.stale, NOTHING).within(target.area());
        let (surface, bytes) = (self.surfaces.of(&target.plane, 0), target.format.texel_bytes());
        let cells = |axis: usize| from[axis] >> shift..to[axis].div_ceil(1 << shift);
        for (x, y) in cells(1).flat_map(|y| cells(0).map(move |x| (x, y))) {
            let (cell, pixel) = (&mut frame.cells[(y * frame.size[0] + x) as usize], [x << shift, y << shift]);
            cell.colour = self.graphics.machine.as_ref().map_or([0.0; 3], |it| colour_at(&it.memory, &target, pixel));
            cell.sectors = self.memory.tag(surface.tile(pixel[0] * bytes, pixel[1])).sectors;
        }
        frame.has_news = true;
        self.graphics.frames.live.insert(target.plane.address, frame);
        number
    }
}

/// The mean of its samples, as a screen would be given it.
fn colour_at(memory: &Memory, target: &Target, pixel: [u32; 2]) -> [f32; 3] {
    let is_encoded = target.format.kind == ChannelKind::Srgb;
    let format = if is_encoded { target.format.of_kind(ChannelKind::UnsignedNormalized) } else { target.format };
    let value = |word: u32| if format.is_float() { f32::from_bits(word) } else { word as i32 as f32 / 255.0 };
    (0..target.samples()).fold([0.0; 3], |sum, sample| {
        let mut bytes = [0; 16];
        _ = memory.read(target.address(pixel, sample), &mut bytes[..format.texel_bytes() as usize]);
        let texel = format.decode(u128::from_le_bytes(bytes));
        [0, 1, 2].map(|channel| sum[channel] + value(texel[channel]) / target.samples() as f32)
    })
}

impl Frame {
    /// For a quad with a mask of its pixels that have passed any early tests.
    pub fn note(&mut self, [x, y]: [u32; 2], pixels: u16) {
        for pixel in (0..4).filter(|_| pixels != 0) {
            let [x, y] = [x + pixel % 2, y + pixel / 2].map(|it| it >> self.shift);
            if x < self.size[0] && y < self.size[1] {
                let cell = &mut self.cells[(y * self.size[0] + x) as usize];
                cell.fragments = cell.fragments.saturating_add((pixels >> pixel & 1).into());
                cell.lanes = cell.lanes.saturating_add(1);
            }
        }
        self.make_stale(Area { from: [x, y], to: [x + 2, y + 2] });
    }

    /// With the rest of its tiles, whose sizes change.
    fn make_stale(&mut self, Area { from, to }: Area) {
        const WIDEST_TILE: u32 = crate::tiles::TILE_ROW_BYTES;
        self.stale.from = [0, 1].map(|axis| self.stale.from[axis].min(from[axis] / WIDEST_TILE * WIDEST_TILE));
        self.stale.to = [0, 1].map(|axis| self.stale.to[axis].max(to[axis].next_multiple_of(WIDEST_TILE)));
    }

    fn picture(&self) -> Picture {
        let byte = |share: f32| (255.0 * share + 0.5) as u8;
        let depths = || self.cells.iter().map(|cell| cell.colour[0]);
        let (nearest, furthest) = (depths().fold(f32::MAX, f32::min), depths().fold(f32::MIN, f32::max));
        let grey = |cell: &Cell| [byte((furthest - cell.colour[0]) / (furthest - nearest)); 3];
        let heat = |x: usize, y: usize| {
            let (width, cell) = (self.size[0] as usize, &self.cells[y * self.size[0] as usize + x]);
            // At full size a cell is a pixel, and the use of its quad is that of four cells.
            let side = if self.shift == 0 { 2 } else { 1 };
            let rows = self.cells.chunks(width).skip(y / side * side).take(side);
            let quad = rows.flat_map(|row| row.iter().skip(x / side * side).take(side));
            let (used, lanes) = quad.fold((0.0, 0.0), |sum, it| (sum.0 + it.fragments as f32, sum.1 + it.lanes as f32));
            let eighths = (8 * u64::from(cell.fragments)).div_ceil(1 << (2 * self.shift));
            [eighths.min(255) as u8, byte(used / lanes), cell.sectors]
        };
        let places = (0..self.size[1] as usize).flat_map(|y| (0..self.size[0] as usize).map(move |x| (x, y)));
        Picture {
            number: self.number,
            size: self.target.area().to,
            scale: 1 << self.shift,
            is_depth: self.is_depth,
            colours: self.png(self.cells.iter().map(|it| if self.is_depth { grey(it) } else { it.colour.map(byte) })),
            heat: self.png(places.map(|(x, y)| heat(x, y))),
        }
    }

    fn png(&self, pixels: impl Iterator<Item = [u8; 3]>) -> String {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        let written =
            encoder.write_header().and_then(|mut it| it.write_image_data(Vec::from_iter(pixels).as_flattened()));
        written.expect("it has a pixel for each cell, and goes to memory");
        base64::prelude::BASE64_STANDARD.encode(file)
    }
}
