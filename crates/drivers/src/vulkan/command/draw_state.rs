//! What the fixed-function stages are told of one draw.

use warploom_device::image::DepthTest;
use warploom_device::raster::{
    Area, Colour, Depth, Draw, Polygons, Setup, Source, Stencil, StencilFace, Target, Term, Topology,
};
use warploom_ir::stage::{Domain, Stage};

use crate::vulkan::pass::targets::Targets;
use crate::vulkan::pipeline::graphics::Graphics;
use crate::vulkan::pipeline::settings::{Face, Settings};
use crate::vulkan::prelude::*;
use crate::vulkan::resource::part::Part;

/// A dynamic setting need only have been set if the draw depends on it.
pub fn describe(
    pipeline: &Graphics,
    settings: &Settings,
    source: Source,
    targets: &Targets,
    view: u32,
) -> Result<Draw> {
    let fixed = &pipeline.fixed;
    let mut draw = Draw {
        setup: setup(pipeline, settings, source.topology, targets.area)?,
        source,
        sampling: fixed.sampling,
        depth: None,
        stencil: None,
        colours: Vec::new(),
        blend_constants: [0.0; 4],
        logic: fixed.logic,
        passed_samples: None,
        view,
    };
    if draw.setup.discards {
        return Ok(draw);
    }
    let target = |part: Part| {
        require(part.samples == fixed.sampling.samples, || {
            format!("the pipeline has {} samples, and an attachment has {}", fixed.sampling.samples, part.samples)
        })?;
        Result::<Target>::Ok(part.target(view))
    };
    if let Some(part) = targets.depth {
        draw.depth = depth(settings, target(part)?)?;
    }
    if let Some(part) = targets.stencil
        && settings.tests_stencil()?
    {
        let [front, back] = settings.faces.each_ref().map(face);
        draw.stencil = Some(Stencil { target: target(part)?, front: front?, back: back? });
    }
    if pipeline.stages.last().is_some_and(|stage| stage.1.stage == Stage::Fragment) {
        for (part, blending) in targets.colours.iter().zip(&fixed.blending) {
            let target = part.filter(|_| blending.writes.contains(&true)).map(target).transpose()?;
            draw.colours.push(target.map(|target| Colour {
                target,
                blend: blending.equations,
                writes: blending.writes,
            }));
        }
    }
    let equations = draw.colours.iter().flatten().filter_map(|colour| colour.blend).flatten();
    let mut terms = equations.flat_map(|equation| [equation.source.term, equation.destination.term]);
    if terms.any(|term| matches!(term, Term::ConstantColour | Term::ConstantAlpha)) {
        draw.blend_constants = settings.blend_constants()?;
    }
    Ok(draw)
}

fn setup(pipeline: &Graphics, settings: &Settings, topology: Topology, area: Area) -> Result<Setup> {
    let fixed = &pipeline.fixed;
    let discarding = Setup {
        discards: true,
        viewport: Default::default(),
        scissor: Area::default(),
        front_is_clockwise: false,
        culls_front: false,
        culls_back: false,
        polygons: fixed.polygons,
        clamps_depth: fixed.clamps_depth,
        bias: None,
        line_width: 1.0,
    };
    if settings.discards()? {
        return Ok(discarding);
    }
    let has_lines = matches!(topology, Topology::Lines | Topology::LineStrip)
        || fixed.polygons == Polygons::Edges
        || pipeline.stages.iter().any(|stage| stage.1.tessellation.domain == Some(Domain::Isolines));
    let scissor = settings.scissor()?.within(area);
    Ok(Setup {
        discards: false,
        viewport: settings.viewport()?,
        scissor: if scissor.is_empty() { Area::default() } else { scissor },
        front_is_clockwise: settings.front()? == vk::FrontFace::CLOCKWISE,
        culls_front: settings.culled()?.contains(vk::CullModeFlags::FRONT),
        culls_back: settings.culled()?.contains(vk::CullModeFlags::BACK),
        bias: settings.is_biased()?.then(|| settings.bias()).transpose()?,
        line_width: if has_lines { settings.line_width()? } else { 1.0 },
        ..discarding
    })
}

fn depth(settings: &Settings, target: Target) -> Result<Option<Depth>> {
    let bounds = settings.tests_bounds()?.then(|| settings.bounds()).transpose()?;
    if settings.tests_depth()? {
        return Ok(Some(Depth { target, test: settings.depth_test()?, writes: settings.writes_depth()?, bounds }));
    }
    let always = DepthTest { less: true, equal: true, greater: true };
    Ok(bounds.map(|_| Depth { target, test: always, writes: false, bounds }))
}

fn face(face: &Face) -> Result<StencilFace> {
    let (test, [on_fail, on_pass, on_depth_fail]) = face.operations()?;
    let (reference, compare_mask, write_mask) = (face.reference()?, face.compare_mask()?, face.write_mask()?);
    Ok(StencilFace { test, reference, compare_mask, write_mask, on_fail, on_depth_fail, on_pass })
}
