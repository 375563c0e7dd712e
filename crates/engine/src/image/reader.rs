//! The texture unit for a unit that is no kernel.

use std::sync::Arc;

use warploom_ir::Type;
use warploom_ir::op::{Geometry, ImageOp, Level, Sample};

use super::{Image, ImageError, Named, Prepared, Request, Row, Sampler, View, Workspace, execute};
use crate::Machine;
use crate::vector::LANES;

/// Samples an image's first level, a row of places at a time.
pub struct Reader<'a> {
    machine: &'a Machine,
    named: Named,
    prepared: Option<Prepared>,
    room: Workspace,
    results: [Row; 4],
}

impl<'a> Reader<'a> {
    pub const LANES: usize = LANES;

    pub fn new(machine: &'a Machine, image: Image, sampler: Sampler) -> Self {
        let named = Named { view: Arc::new(View { image, sampler: None }), sampler: Some(sampler) };
        let (prepared, (room, results)) = (Prepared::new(&named, &machine.memory), Default::default());
        Self { machine, named, prepared, room, results }
    }

    /// Takes a row for each of one to three coordinates, and gives one for each channel.
    pub fn sample(&mut self, places: &[[f32; LANES]]) -> Result<[&[u32; LANES]; 4], ImageError> {
        let op = ImageOp::Sample(Sample {
            geometry: Geometry { dimensions: places.len() as u8, layered: false, cube: false },
            coordinate: Type::F32,
            result: Type::F32,
            level: Level::Base,
            offsets: false,
            gather: None,
            compare: false,
        });
        let mut rows = [Row::default(); 3];
        rows.iter_mut().zip(places).for_each(|(row, place)| row.0 = place.map(f32::to_bits));
        let request = Request { op, args: &rows.each_ref()[..places.len()], lanes: u32::MAX, together: u32::MAX };
        let done = self.prepared.as_ref().map_or(0, |prepared| {
            // SAFETY: the path and the memory are the machine's.
            unsafe { prepared.execute(self.machine.vector_path, &request, &mut self.room, &mut self.results) }
        });
        for lane in (0..LANES).filter(|lane| done >> lane & 1 == 0) {
            let (named, args) = ((&self.named.view.image, self.named.sampler.as_ref()), rows.map(|it| it[lane].into()));
            let channels = execute(op, named, &self.machine.memory, &args[..places.len()], 4, None)?;
            self.results.iter_mut().zip(channels).for_each(|(row, channel)| row[lane] = channel as u32);
        }
        Ok(self.results.each_ref().map(|row| &row.0))
    }
}
