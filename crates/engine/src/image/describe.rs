//! How texels lie in memory, and how they are sampled.

/// What a handle stands for.
#[derive(Clone, Debug)]
pub struct View {
    pub image: Image,
    /// `None` for a surface.
    pub sampler: Option<Sampler>,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub format: Format,
    /// The mipmap, largest first. There is at least one level.
    pub levels: Vec<Plane>,
    /// The third extent counts layers, or for a cube its faces, six to a layer.
    pub layered: bool,
    pub cube: bool,
    /// Plain linear memory: it is fetched by index, and gives zero outside.
    pub buffer: bool,
}

/// Texels in rows, in device memory.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub address: u64,
    /// At least 1 on each axis.
    pub extent: [u32; 3],
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub kind: ChannelKind,
    /// 1, 2 or 4; floats have 2 or 4.
    pub channel_bytes: u8,
    /// 1, 2 or 4.
    pub channels: u8,
}

impl Format {
    pub fn texel_bytes(self) -> u32 {
        u32::from(self.channel_bytes) * u32::from(self.channels)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelKind {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// Without normalized coordinates, `Wrap` and `Mirror` act as `Clamp`.
    pub addressing: [Addressing; 3],
    pub filter: Filter,
    pub normalized_coordinates: bool,
    /// 8- and 16-bit integers are read as floats in [0, 1] or [-1, 1].
    pub normalized_values: bool,
    pub srgb: bool,
    pub border: [f32; 4],
    pub level_filter: Filter,
    pub level_bias: f32,
    pub min_level: f32,
    pub max_level: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Addressing {
    Wrap,
    #[default]
    Clamp,
    Mirror,
    Border,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Nearest,
    Linear,
}
