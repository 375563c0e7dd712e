//! Vulkan's vertex, tessellation and fragment shaders.

use rspirv::spirv::{ExecutionMode, ExecutionModel};
use warploom_ir::op::{Alu, CachePolicy, MemoryOp, Op};
use warploom_ir::stage::{
    Domain, Interpolation, Layout, MOST_PATCHES, PACKET_LANES, Place, ROW_BYTES, Slot, Spacing, Stage, Tessellation,
    Where, Word,
};
use warploom_ir::{self as ir, Class, Function, Instruction, KernelSignature, Parameter, Space, passes};

use crate::emit::Emitter;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{EntryPoint, Outline};
use crate::translate::{Row, Rows, Settings, Translator, packet_access};
use crate::{Binary, Binding, Options};

/// What a graphics stage must know of the rest of its pipeline.
pub struct Neighbours<'a> {
    pub stage: Stage,
    /// The inputs of the stage that follows, so stages are compiled from the last. Other varyings are dropped.
    pub wanted: &'a [Word],
    /// Of each patch that comes in. For the evaluation stage, [`tessellation`] says what the control stage gives.
    pub patch_vertices: u32,
    /// Of each patch that leaves the control stage, for when only the evaluation stage says.
    pub output_vertices: u32,
    /// Of each pixel.
    pub samples: u32,
    /// A debugger can show inputs that affect no result, so those stay.
    pub is_debugged: bool,
}

pub struct StageShader {
    /// Its only function is the kernel.
    pub module: ir::Module,
    pub layout: Layout,
    /// They are the first of the parameters.
    pub push_constant_bytes: u32,
    pub bindings: Vec<Binding>,
}

pub fn stage_shader(binary: &Binary, options: &Options, neighbours: &Neighbours) -> Result<StageShader> {
    let Options { entry, constants, lanes, bounds, save_source, .. } = *options;
    let Neighbours { stage, wanted, patch_vertices, output_vertices, samples, is_debugged } = *neighbours;
    let (outline, emitter, block) = (Outline::new(binary)?, Emitter::default(), [PACKET_LANES, 1, 1]);
    let entry = entry_point(&outline, entry, stage)?;
    let tessellation = modes(&outline, entry)?;
    let (patches, output_vertices) = match stage {
        Stage::Control => {
            let vertices = tessellation.output_vertices.unwrap_or(output_vertices).clamp(1, PACKET_LANES);
            (MOST_PATCHES.min(PACKET_LANES / vertices), vertices)
        }
        Stage::Evaluation => (MOST_PATCHES, 0),
        _ => (0, 0),
    };
    let mut translator = Translator::new(&outline, &emitter, Settings { constants, lanes, bounds }, save_source)?;
    let push_constant_bytes = translator.place_push_constants()?;
    translator.begin_stage(stage, [patch_vertices.max(1), output_vertices], samples)?;
    let mut body = translator.kernel(entry, Some(block), |_| Ok(Vec::new()))?;
    let packet = translator.packet.take().expect("the stage has begun");

    // Outputs go only now, so that which products fuse, and thus a position's bits, depend on no other stage.
    let is_wanted = |slot| {
        !matches!(slot, Slot::User { .. } | Slot::PerPatch { .. })
            || stage == Stage::Fragment
            || wanted.iter().any(|word| word.slot == slot)
    };
    let unwanted = |row| matches!(row, Row::Output(slot) if !is_wanted(slot));
    for block in &mut body.optimised.blocks {
        block.instructions.retain(|it| !row_of(it, &packet.rows).is_some_and(unwanted));
    }
    passes::remove_dead_code(&mut body.optimised);
    let mut reached = Vec::from_iter(body.optimised.instructions().filter_map(|it| row_of(it, &packet.rows)));
    reached.extend(packet.rows.all.iter().filter(|row| is_debugged && matches!(row, Row::Input(..))));
    let mut kept = Vec::from_iter(packet.rows.all.iter().copied().filter(|row| reached.contains(row)));
    if stage == Stage::Fragment && translator.names_a_sample(entry) && !kept.iter().any(is_for_one_sample) {
        kept.push(Row::Input(Slot::SampleId, Interpolation::Flat));
    }
    kept.sort_by_key(|&row| match row {
        Row::Input(slot, _) => (false, slot),
        Row::Output(slot) => (true, slot),
    });

    let mut layout = Layout {
        stage,
        inputs: packet.record_words(false),
        outputs: packet.record_words(true).into_iter().filter(|word| is_wanted(word.slot)).collect(),
        rows: 1 + kept.len() as u32,
        patches,
        record_bytes: packet.record_bytes,
        address_parameter: packet.address_parameter,
        has_side_effects: body.optimised.instructions().any(has_side_effect),
        asks_for_early_tests: outline.mode(entry.function, ExecutionMode::EarlyFragmentTests).is_some(),
        tessellation,
    };
    for (place, &row) in (1..).map(Place::Row).zip(&kept) {
        match row {
            Row::Input(slot, interpolation) => layout.inputs.push(Word { slot, place, interpolation }),
            Row::Output(slot) => layout.outputs.push(Word { slot, place, interpolation: Interpolation::Flat }),
        }
    }
    for function in [&mut body.optimised, &mut body.named] {
        fit(function, &packet.rows, &kept, layout.packet_bytes());
    }

    let bindings = std::mem::take(&mut translator.interface.bindings);
    let parameters = vec![Parameter { name: "resources".into(), offset: 0, size: translator.interface.bytes }];
    let signature = KernelSignature { parameters, required_threads: Some(block), ..KernelSignature::default() };
    let module = crate::program::link(binary, translator.variables, vec![(entry.name.clone(), signature, body)], None)?;
    Ok(StageShader { module, layout, push_constant_bytes, bindings })
}

/// What a stage's layout will say of it, without translating the stage.
pub fn tessellation(binary: &Binary, entry: &str, stage: Stage) -> Result<Tessellation> {
    let outline = Outline::new(binary)?;
    modes(&outline, entry_point(&outline, entry, stage)?)
}

fn entry_point<'a>(outline: &'a Outline, name: &str, stage: Stage) -> Result<&'a EntryPoint> {
    use ExecutionModel::*;
    require(!outline.is_physical, "a shader cannot have physical addressing")?;
    let (model, kind) = match stage {
        Stage::Vertex => (Vertex, "vertex"),
        Stage::Control => (TessellationControl, "tessellation control"),
        Stage::Evaluation => (TessellationEvaluation, "tessellation evaluation"),
        Stage::Fragment => (Fragment, "fragment"),
    };
    let offered = || outline.entry_points.iter().filter(|it| it.model == Some(model));
    if let Some(entry) = offered().find(|it| it.name == name) {
        return Ok(entry);
    }
    match outline.entry_points.iter().find(|it| it.name == name).and_then(|it| it.model) {
        Some(Geometry) => unsupported("a geometry shader"),
        Some(MeshEXT | MeshNV | TaskEXT | TaskNV) => unsupported("a mesh or task shader"),
        _ => {
            let names = Vec::from_iter(offered().map(|it| &it.name));
            invalid(format!("the SPIR-V has no {kind} shader named {name:?}; it has {names:?}"))
        }
    }
}

fn modes(outline: &Outline, entry: &EntryPoint) -> Result<Tessellation> {
    use ExecutionMode::*;
    fn first<T: Copy>(has: impl Fn(ExecutionMode) -> bool, choices: &[(ExecutionMode, T)]) -> Option<T> {
        choices.iter().find(|choice| has(choice.0)).map(|choice| choice.1)
    }
    let has = |mode| outline.mode(entry.function, mode).is_some();
    for mode in [Xfb, PostDepthCoverage, PixelInterlockOrderedEXT, SampleInterlockOrderedEXT] {
        if has(mode) {
            return unsupported(format!("the mode {mode:?}"));
        }
    }
    let in_range = |operands: &[u32]| operands.first().copied().filter(|count| (1..=PACKET_LANES).contains(count));
    let output_vertices = outline.mode(entry.function, OutputVertices).map(in_range);
    let spacings = [
        (SpacingEqual, Spacing::Equal),
        (SpacingFractionalEven, Spacing::FractionalEven),
        (SpacingFractionalOdd, Spacing::FractionalOdd),
    ];
    Ok(Tessellation {
        domain: first(has, &[(Triangles, Domain::Triangles), (Quads, Domain::Quads), (Isolines, Domain::Isolines)]),
        spacing: first(has, &spacings),
        is_clockwise: first(has, &[(VertexOrderCw, true), (VertexOrderCcw, false)]),
        makes_points: has(PointMode),
        output_vertices: output_vertices.map(|count| count.or_invalid("a patch has 1 to 64 vertices")).transpose()?,
    })
}

fn row_of(instruction: &Instruction, rows: &Rows) -> Option<Row> {
    let Op::Memory(MemoryOp::Load(access) | MemoryOp::Store(access)) = instruction.op else { return None };
    let is_row = access.cache == CachePolicy::Packet && instruction.args[0] == rows.lane;
    is_row.then(|| rows.all[access.offset as usize / ROW_BYTES as usize - 1])
}

fn is_for_one_sample(row: &Row) -> bool {
    matches!(
        row,
        Row::Input(Slot::SampleId | Slot::SamplePosition(_), _)
            | Row::Input(_, Interpolation::Perspective(Where::Sample) | Interpolation::Linear(Where::Sample))
    )
}

fn has_side_effect(instruction: &Instruction) -> bool {
    match instruction.op {
        Op::Memory(MemoryOp::Store(access) | MemoryOp::Atomic(_, access)) => {
            access.space == Space::Global && access.cache != CachePolicy::Packet
        }
        Op::Image(op) => op.writes(),
        _ => false,
    }
}

/// Moves each access to its row's final place. An input that is not kept affects no result, and reads as 0.
fn fit(function: &mut Function, rows: &Rows, kept: &[Row], packet_bytes: u32) {
    let [zero, size] = [0, packet_bytes].map(|bits| function.new_constant(Class::Word, bits.into()));
    for block in &mut function.blocks {
        block.instructions.retain_mut(|instruction| {
            if instruction.results[..] == [rows.start] {
                instruction.args[1] = size;
            }
            let Some(row) = row_of(instruction, rows) else { return true };
            let access = kept.iter().position(|&it| it == row).map(|it| packet_access((it as u32 + 1) * ROW_BYTES));
            match (row, access) {
                (Row::Input(..), Some(access)) => instruction.op = Op::Memory(MemoryOp::Load(access)),
                (Row::Output(_), Some(access)) => instruction.op = Op::Memory(MemoryOp::Store(access)),
                (Row::Input(..), None) => {
                    (instruction.op, instruction.args[0]) = (Op::Alu(Alu::Copy(Class::Word)), zero);
                }
                (Row::Output(_), None) => return false,
            }
            true
        });
    }
}
