//! What the stages tell of their work. `()` listens to nothing, and costs nothing.

/// In a mask of a quad's samples, bit `4 * sample + pixel` stands for each.
pub trait Witness {
    /// Indices, a vertex's attribute, or the counts of an indirect draw.
    fn fetch(&mut self, _address: u64, _bytes: u32) {}

    /// An attribute or an index lies past its buffer's end. `location` is absent for an index.
    fn overrun(&mut self, _location: Option<u32>, _element: u64) {}

    /// A raster engine takes up a primitive whose box reaches into its region.
    fn primitive(&mut self) {}

    /// It looks for that primitive's samples in one tile.
    fn tile(&mut self, _corner: [u32; 2]) {}

    /// It has found some in a quad, of which `passed` are left after any early tests.
    fn quad(&mut self, _corner: [u32; 2], _covered: u16, _passed: u16) {}

    /// It is told once the target has its new values.
    fn access(&mut self, _access: TargetAccess) {}

    /// Whether a raster engine should do as a chip's does, which is slower on a host: stop after each tile, as when its
    /// packet is full, and pack the quads of a tile square by square.
    fn paces(&self) -> bool {
        false
    }
}

impl Witness for () {}

#[derive(Clone, Copy, Debug)]
pub struct TargetAccess {
    pub attachment: Attachment,
    /// Of a quad.
    pub corner: [u32; 2],
    /// The samples whose old values mattered.
    pub read: u16,
    pub written: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attachment {
    Depth,
    Stencil,
    /// By its location.
    Colour(u32),
}
