//! Images as the graphics units address them: in tiles, so that neighbours on both axes share a sector.
//!
//! The engine keeps images in rows. Only the logical addresses that caches and DRAM see are tiled.

use std::collections::BTreeMap;
use std::ops::Range;

use strength_reduce::StrengthReducedU64;
use warploom_engine::image::{Images, Plane};

use crate::address::{LINE_BYTES, Region, SECTOR_BYTES};

pub(crate) const TILE_ROW_BYTES: u32 = 32;
pub(crate) const TILE_ROWS: u32 = 8;
pub(crate) const TILE_BYTES: u32 = TILE_ROW_BYTES * TILE_ROWS;
/// The sectors of a tile that is not compressed.
pub(crate) const RAW: u8 = 8;
/// Tiles lie in blocks of so many across and down, column by column. What the raster engines walk at about the same time
/// then lies in few of DRAM's rows.
const BLOCK: [u64; 2] = [32, 2];

/// One slice of one level of an image.
#[derive(Clone, Copy)]
pub(crate) struct Surface {
    /// The engine's address.
    pub start: u64,
    pitch: StrengthReducedU64,
    pub rows: u32,
    first_tile: u64,
}

impl Surface {
    pub fn row_pitch(&self) -> u64 {
        self.pitch.get()
    }

    fn end(&self) -> u64 {
        self.start + u64::from(self.rows) * self.row_pitch()
    }

    fn blocks_across(&self) -> u64 {
        self.row_pitch().div_ceil(u64::from(TILE_ROW_BYTES) * BLOCK[0])
    }

    pub fn tiles(&self) -> Range<u64> {
        let blocks = self.blocks_across() * u64::from(self.rows).div_ceil(u64::from(TILE_ROWS) * BLOCK[1]);
        self.first_tile..self.first_tile + blocks * BLOCK[0] * BLOCK[1]
    }

    /// The number of the tile that has a byte of a row.
    #[inline]
    pub fn tile(&self, byte: u32, row: u32) -> u64 {
        let (x, y) = (u64::from(byte / TILE_ROW_BYTES), u64::from(row / TILE_ROWS));
        let block = y / BLOCK[1] * self.blocks_across() + x / BLOCK[0];
        self.first_tile + (block * BLOCK[0] + x % BLOCK[0]) * BLOCK[1] + y % BLOCK[1]
    }

    /// Of the sector that has one of its addresses, unless its tile is compressed.
    #[inline]
    fn logical(&self, address: u64) -> u64 {
        let (row, byte) = StrengthReducedU64::div_rem(address - self.start, self.pitch);
        let (row, byte) = (row as u32, byte as u32);
        start_of(self.tile(byte, row), RAW).0 * LINE_BYTES + u64::from(sector_in_tile(byte, row)) * SECTOR_BYTES
    }
}

/// A sector has half of each of two rows of its tile.
#[inline]
pub(crate) fn sector_in_tile(byte: u32, row: u32) -> u32 {
    row % TILE_ROWS / 2 * 2 + byte % TILE_ROW_BYTES / (TILE_ROW_BYTES / 2)
}

/// The line and the sector at which a tile starts while it takes so many sectors. Tiles of one size lie side by side, so
/// compressed ones fill the L2's lines and DRAM's rows.
#[inline]
pub(crate) fn start_of(tile: u64, sectors: u8) -> (u64, u32) {
    let address = Region::Tiles.piece(sectors.ilog2().into()) + tile * u64::from(sectors) * SECTOR_BYTES;
    (address / LINE_BYTES, (address % LINE_BYTES / SECTOR_BYTES) as u32)
}

/// The tile that a sector is part of, with its size.
#[inline]
pub(crate) fn tile_of(line: u64, sector: u32) -> Option<(u64, u8)> {
    let (first, each) = (Region::Tiles.piece(0), Region::Tiles.piece(1) - Region::Tiles.piece(0));
    let offset = (line * LINE_BYTES).checked_sub(first)? + u64::from(sector) * SECTOR_BYTES;
    Some(((offset % each / SECTOR_BYTES) >> (offset / each), 1 << (offset / each)))
}

/// Each gets its tiles when it is first used.
#[derive(Default)]
pub(crate) struct Surfaces {
    /// By their starts, each with the last pass in which it was known to be in use.
    known: BTreeMap<u64, (Surface, u64)>,
    tiles: u64,
    pass: u64,
    /// Those of all the views that there are in this pass, by their addresses.
    planes: Option<Vec<Plane>>,
    /// A filter may go back and forth between two levels.
    recent: [Option<Surface>; 2],
}

impl Surfaces {
    /// Images may have come and gone since the last.
    pub fn begin_pass(&mut self) {
        (self.pass, self.planes, self.recent) = (self.pass + 1, None, [None; 2]);
    }

    pub fn of(&mut self, plane: &Plane, slice: u64) -> Surface {
        // The rows of a format in blocks are fewer than its extent says.
        let most_rows = if plane.slice_pitch == 0 { u64::MAX } else { plane.slice_pitch / plane.row_pitch.max(1) };
        let (start, rows) = (plane.address + slice * plane.slice_pitch, most_rows.clamp(1, plane.extent[1].into()));
        let pitch = StrengthReducedU64::new(plane.row_pitch.max(1));
        let new = Surface { start, pitch, rows: rows as u32, first_tile: self.tiles };
        let is_same = |known: &Surface| (known.row_pitch(), known.rows) == (new.row_pitch(), new.rows);
        if let Some((known, pass)) = self.known.get_mut(&start).filter(|(known, _)| is_same(known)) {
            *pass = self.pass;
            return *known;
        }
        Vec::from_iter(self.within(start..new.end())).iter().for_each(|old| _ = self.known.remove(&old.start));
        self.known.insert(start, (new, self.pass));
        self.tiles = new.tiles().end;
        new
    }

    /// Those that have any of these addresses.
    pub fn within(&self, addresses: Range<u64>) -> impl Iterator<Item = Surface> {
        let before = self.known.range(..addresses.end).rev().map(|(_, &(surface, _))| surface);
        before.take_while(move |surface| surface.end() > addresses.start)
    }

    /// `None` for a texel of an image with one row, which gains nothing from tiles.
    #[inline]
    pub fn logical(&mut self, images: &Images, address: u64) -> Option<u64> {
        let holds = |surface: &&Surface| (surface.start..surface.end()).contains(&address);
        let surface = match self.recent.iter().flatten().find(holds) {
            Some(&surface) => surface,
            None => {
                let surface = self.around(images, address)?;
                self.recent = [Some(surface), self.recent[0]];
                surface
            }
        };
        (surface.rows > 1).then(|| surface.logical(address))
    }

    fn around(&mut self, images: &Images, address: u64) -> Option<Surface> {
        if let Some((_, &(surface, pass))) = self.known.range(..=address).next_back()
            && pass == self.pass
            && address < surface.end()
        {
            return Some(surface);
        }
        let planes = self.planes.get_or_insert_with(|| {
            let mut planes = images.planes();
            planes.sort_unstable_by_key(|plane| (plane.address, plane.row_pitch, plane.extent, plane.slice_pitch));
            planes
        });
        let before = &planes[..planes.partition_point(|plane| plane.address <= address)];
        let (plane, slice) = before.iter().rev().find_map(|plane| {
            let slice = (address - plane.address).checked_div(plane.slice_pitch).unwrap_or(0);
            let row = (address - plane.address - slice * plane.slice_pitch).checked_div(plane.row_pitch)?;
            (slice < plane.extent[2].into() && row < plane.extent[1].into()).then_some((*plane, slice))
        })?;
        Some(self.of(&plane, slice))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sector_of_a_surface_has_its_own_32_bytes() {
        let plane = Plane { address: 4096, extent: [152, 70, 2], row_pitch: 608, slice_pitch: 608 * 70 };
        let (mut surfaces, mut bytes_in) = (Surfaces::default(), BTreeMap::new());
        for surface in [0, 1, 0].map(|slice| surfaces.of(&plane, slice)).iter().skip(1) {
            (surface.start..surface.end())
                .for_each(|address| *bytes_in.entry(surface.logical(address)).or_insert(0) += 1);
        }
        assert_eq!(bytes_in.len(), 2 * 608 * 70 / 32);
        assert!(bytes_in.values().all(|&bytes| bytes == 32));
        assert_eq!(surfaces.of(&plane, 0).first_tile, 0);
    }
}
