//! Draws with stages that only pass their inputs on: a position, and a colour.

use std::sync::Arc;

use warploom_engine::image::{ChannelKind, DepthTest, Format, Plane, Swizzle};
use warploom_engine::matrix::Generation;
use warploom_engine::memory::Kind;
use warploom_engine::{Config, Fault, Machine};
use warploom_raster::stage::{Interpolation, Layout, Place, ROW_BYTES, Slot, Stage, Where, Word};
use warploom_raster::*;

pub const FLOATS: Format = Format::plain(ChannelKind::Float, 4, 4);
pub const ALWAYS: DepthTest = DepthTest { less: true, equal: true, greater: true };
pub const ONE: Factor = Factor { term: Term::Zero, is_inverted: true };
pub const ADD: Equation = Equation { source: ONE, destination: ONE, combine: Combine::Add };

/// A position in clip space, and a colour.
pub type Vertex = [[f32; 4]; 2];

pub struct Scene {
    machine: Arc<Machine>,
    rooms: Rooms,
    pub size: [u32; 2],
    pub draw: Draw,
    pub interpolation: Interpolation,
    pub tests_late: bool,
}

impl Scene {
    /// Colours are added to a target of floats.
    pub fn new(size: [u32; 2], samples: u32, threads: usize) -> Self {
        let config = Config {
            memory_bytes: 1 << 28,
            cards: 1,
            warp_width: 32,
            sm_count: 1,
            warps_per_sm: 64,
            clock_hz: 1,
            reserved_shared_bytes: 0,
            threads,
            spaced: false,
            matrix_generation: Generation::of(6, 1),
        };
        let machine = Arc::new(Machine::new(config).unwrap());
        let draw = Draw {
            source: Source {
                counts: Counts::Direct(Run::default()),
                indices: None,
                topology: Topology::Triangles,
                attributes: Vec::new(),
            },
            setup: Setup {
                discards: false,
                viewport: Viewport { corner: [0.0; 2], size: size.map(|it| it as f32), depths: [0.0, 1.0] },
                scissor: Area { from: [0; 2], to: size },
                front_is_clockwise: true,
                culls_front: false,
                culls_back: false,
                polygons: Polygons::Filled,
                clamps_depth: false,
                bias: None,
                line_width: 1.0,
            },
            sampling: Sampling {
                samples,
                mask: !0,
                shades_samples: false,
                alpha_to_coverage: false,
                alpha_to_one: false,
            },
            depth: None,
            stencil: None,
            colours: Vec::new(),
            blend_constants: [0.0; 4],
            logic: None,
            passed_samples: None,
            view: 0,
        };
        let (rooms, interpolation) = (Rooms::new(Arc::clone(&machine)), Interpolation::Perspective(Where::Centre));
        let mut scene = Self { machine, rooms, size, draw, interpolation, tests_late: false };
        scene.draw.colours =
            vec![Some(Colour { target: scene.target(FLOATS), blend: Some([ADD; 2]), writes: [true; 4] })];
        scene
    }

    pub fn upload<T: bytemuck::Pod>(&self, values: &[T]) -> u64 {
        let address = self.machine.memory.allocate(size_of_val(values) as u64, Kind::Device).unwrap();
        self.machine.memory.write(address, bytemuck::cast_slice(values)).unwrap();
        address
    }

    pub fn download<T: bytemuck::Pod>(&self, address: u64, count: usize) -> Vec<T> {
        let mut values = vec![T::zeroed(); count];
        self.machine.memory.read(address, bytemuck::cast_slice_mut(&mut values)).unwrap();
        values
    }

    /// All zeros.
    pub fn target(&self, format: Format) -> Target {
        let ([width, height], samples) = (self.size, self.draw.sampling.samples);
        let row_pitch = u64::from(width * format.texel_bytes());
        let slice_pitch = row_pitch * u64::from(height);
        let address = self.upload(&vec![0u8; slice_pitch as usize * samples as usize]);
        Target { plane: Plane { address, extent: [width, height, samples], row_pitch, slice_pitch }, format }
    }

    pub fn depth_target(&self, kind: ChannelKind, bits: u8) -> Target {
        self.target(Format::packed(kind, [bits, 0, 0, 0], Swizzle::R))
    }

    pub fn colour(&mut self) -> &mut Colour {
        self.draw.colours[0].as_mut().unwrap()
    }

    pub fn sweep(&self, sweep: Sweep) {
        sweep.perform(&self.machine).unwrap();
    }

    /// By sample, then row, then column.
    pub fn texels<T: bytemuck::Pod>(&self, target: Target) -> Vec<T> {
        self.download(target.plane.address, target.plane.extent.iter().product::<u32>() as usize)
    }

    /// Gives the first target's floats, and clears it.
    pub fn take(&mut self) -> Vec<[f32; 4]> {
        let target = self.colour().target;
        let texels = self.texels(target);
        self.sweep(Sweep::Clear { target, area: target.area(), bits: 0 });
        texels
    }

    /// A vertex at a place on the screen.
    pub fn at(&self, x: f32, y: f32, colour: f32) -> Vertex {
        [[2.0 * x / self.size[0] as f32 - 1.0, 2.0 * y / self.size[1] as f32 - 1.0, 0.5, 1.0], [colour; 4]]
    }

    pub fn draw(&mut self, vertices: &[Vertex]) {
        self.draw.source.counts =
            Counts::Direct(Run { vertices: vertices.len() as u32, instances: 1, ..Run::default() });
        self.draw_counted(vertices);
    }

    pub fn draw_counted(&mut self, vertices: &[Vertex]) {
        let (start, bytes) = (self.upload(vertices), size_of_val(vertices) as u64);
        let attribute = |location: u32| {
            let (offset, format) = (16 * u64::from(location), FLOATS);
            let (address, bytes) = (start + offset, bytes - offset);
            Attribute { location, format, is_scaled: false, address, bytes, stride: 32, divisor: None }
        };
        self.draw.source.attributes = vec![attribute(0), attribute(1)];
        let layouts = [Stage::Vertex, Stage::Fragment].map(|stage| Arc::new(self.layout(stage)));
        let pipeline = &Pipeline::new(&self.machine, &self.draw, layouts).unwrap();
        draw(&[Job { pipeline, rooms: &self.rooms, shaders: &Idle }]).unwrap();
    }

    /// Each output has the row of an input, so the stages need do nothing.
    fn layout(&self, stage: Stage) -> Layout {
        let user = |location| (0..4).map(move |component| Slot::User { location, component });
        let words = |slots: Vec<Slot>| -> Vec<_> {
            (1..)
                .zip(slots)
                .map(|(row, slot)| Word { slot, place: Place::Row(row), interpolation: self.interpolation })
                .collect()
        };
        let (inputs, outputs) = match stage {
            Stage::Vertex => (user(0).chain(user(1)).collect(), (0..4).map(Slot::Position).chain(user(1)).collect()),
            _ => (user(1).collect(), user(0).collect()),
        };
        Layout {
            stage,
            inputs: words(inputs),
            outputs: words(outputs),
            rows: 9,
            patches: 0,
            record_bytes: ROW_BYTES,
            address_parameter: 0,
            has_side_effects: self.tests_late,
            asks_for_early_tests: false,
            tessellation: Default::default(),
        }
    }
}

struct Idle;

impl Shaders for Idle {
    fn shade(&self, _: Stage, _: &Packets, _: Lanes) -> Result<(), Fault> {
        Ok(())
    }

    fn is_cancelled(&self) -> bool {
        false
    }
}

pub fn between(random: &mut fastrand::Rng, least: f32, most: f32) -> f32 {
    least + (most - least) * random.f32()
}
