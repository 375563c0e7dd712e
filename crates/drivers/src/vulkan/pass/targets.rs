//! The attachments that draws reach now, from a subpass or from dynamic rendering.

use warploom_device::raster::{Area, LONGEST_SIDE, Resolution, Sweep};

use crate::vulkan::prelude::*;
use crate::vulkan::resource::part::Part;

pub struct Targets {
    pub area: Area,
    /// Those that are cleared and resolved. With several views, each is a view's.
    pub layers: Vec<u32>,
    pub has_views: bool,
    pub colours: Vec<Option<Part>>,
    pub depth: Option<Part>,
    pub stencil: Option<Part>,
    /// For when the subpass ends.
    pub resolves: Vec<Sweep>,
}

/// What lies above or left of the origin is cut off.
pub fn area(vk::Rect2D { offset, extent }: vk::Rect2D) -> Area {
    let clamp = |place: i64| place.clamp(0, u32::MAX.into()) as u32;
    let [x, y] = [offset.x, offset.y].map(i64::from);
    Area { from: [x, y].map(clamp), to: [x + i64::from(extent.width), y + i64::from(extent.height)].map(clamp) }
}

pub fn resolve(from: &Part, to: &Part, layer: u32, area: Area, corner: [u32; 2], mode: Resolution) -> Result<Sweep> {
    require(from.samples > 1 && to.samples == 1, || {
        format!("an image with {} samples cannot be resolved into one with {}", from.samples, to.samples)
    })?;
    require(from.format == to.format, || "an image can be resolved only into one of its own format".into())?;
    Ok(Sweep::Resolve { from: from.target(layer), to: to.target(layer), area, corner, mode })
}

impl Targets {
    pub fn new(render_area: vk::Rect2D, layers: u32, view_mask: u32) -> Result<Self> {
        let area = area(render_area);
        require(area.to.iter().all(|&end| end <= LONGEST_SIDE) && layers <= LONGEST_SIDE, || {
            format!("the render area reaches {:?} and has {layers} layers; the limit is {LONGEST_SIDE}", area.to)
        })?;
        let layers = match view_mask {
            0 => (0..layers.max(1)).collect(),
            _ => (0..u32::BITS).filter(|view| view_mask >> view & 1 != 0).collect(),
        };
        let has_views = view_mask != 0;
        Ok(Self { area, layers, has_views, colours: Vec::new(), depth: None, stencil: None, resolves: Vec::new() })
    }

    /// Each draw is made once for each of these layers.
    pub fn views(&self) -> &[u32] {
        if self.has_views { &self.layers } else { &[0] }
    }

    /// Refuses an attachment that the render area leaves.
    pub fn admit(&self, part: Part) -> Result<Part> {
        let [width, height, _] = part.plane.extent;
        let has = [width, height, part.layer_count()];
        let needs = [self.area.to[0], self.area.to[1], self.layers.last().map_or(0, |last| last + 1)];
        require((0..3).all(|axis| needs[axis] <= has[axis]), || {
            format!("the render area reaches {needs:?} and leaves an attachment of {has:?} (pixels, rows, layers)")
        })?;
        part.writable()
    }

    pub fn add_resolve(&mut self, from: Option<Part>, to: Option<Part>, mode: vk::ResolveModeFlags) -> Result {
        let (Some(from), Some(to)) = (from, to) else { return Ok(()) };
        let mode = match mode {
            vk::ResolveModeFlags::NONE => return Ok(()),
            vk::ResolveModeFlags::AVERAGE => Resolution::Mean,
            vk::ResolveModeFlags::SAMPLE_ZERO => Resolution::First,
            vk::ResolveModeFlags::MIN => Resolution::Least,
            vk::ResolveModeFlags::MAX => Resolution::Greatest,
            _ => return Err(unsupported(format!("the resolve mode {mode:?}"))),
        };
        for &layer in &self.layers {
            self.resolves.push(resolve(&from, &to, layer, self.area, self.area.from, mode)?);
        }
        Ok(())
    }
}
