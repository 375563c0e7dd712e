//! From a module's instructions to the IR.

mod access;
mod arguments;
mod builtins;
mod constants;
mod entry;
mod flow;
mod instructions;
mod interface;
mod library;
mod naming;
mod pointer;
mod program_scope;
mod stage;
mod types;
mod values;
mod variables;

pub use instructions::{MATRIX_SHAPES, MatrixShape};

pub use library::library_name;
pub use stage::{Row, Rows, packet_access};

use std::rc::Rc;

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use warploom_ir::{self as ir, BlockId, Flow, Function, PositionId};

use crate::binary::{Id, Instruction};
use crate::emit::{Emitter, edge};
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{EntryPoint, InstructionSet, Lines, Outline, Ty};
use crate::program::Body;
use crate::scopes::Scopes;
use crate::{Bounds, optimise};
use constants::Constant;
use interface::Interface;
use values::Item;

/// Inlining can make a small module huge.
const MOST_EFFORT: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub constants: &'a [(u32, u64)],
    pub lanes: u32,
    pub bounds: Bounds,
}

pub struct Translator<'a> {
    outline: &'a Outline<'a>,
    settings: Settings<'a>,
    lines: Lines,
    e: &'a Emitter,
    types: FxHashMap<Id, Rc<Ty>>,
    /// By the pointer's type, which may be declared ahead of what it points to.
    pointees: FxHashMap<Id, Rc<Ty>>,
    signed_types: FxHashSet<Id>,
    source_types: FxHashMap<Id, ir::source::SourceType>,
    constants: FxHashMap<Id, Constant>,
    /// The `OpVariable`s outside functions.
    declared: FxHashMap<Id, Instruction<'a>>,
    /// Those of them that have become one of `variables`.
    allocated: FxHashMap<Id, ir::VariableId>,
    pub variables: Vec<ir::Variable>,
    pub interface: Interface,
    pub library: library::Library,
    /// `None` unless the kernel is a graphics stage's.
    pub packet: Option<stage::Packet>,
    kernel: Kernel,
    frame: Frame,
}

/// The state of the kernel that is being translated.
#[derive(Default)]
struct Kernel {
    block: Option<[u32; 3]>,
    /// No product may fuse with a sum.
    is_precise: bool,
    /// The last block of the code that runs ahead of the entry point. It grows as variables are first used.
    prologue: Option<BlockId>,
    globals: FxHashMap<Id, Item>,
    /// Those of the variables at program scope.
    addresses: FxHashMap<ir::Value, ir::VariableId>,
    /// What the prologue has loaded from uniform buffers, by the base, the offset, the type and the count.
    uniforms: FxHashMap<(ir::Value, u64, ir::Type, usize), Vec<ir::Value>>,
    /// The functions that are being inlined.
    callers: Vec<Id>,
    /// How many instructions so far depend on which lanes run together.
    meetings: u32,
    /// How many constants and variables are waiting for those that they are made of.
    nesting: u32,
    scopes: Scopes,
}

/// The state of one call.
#[derive(Default)]
struct Frame {
    items: FxHashMap<Id, Item>,
    call: Option<PositionId>,
    /// The number of the function's first instruction.
    start: u32,
}

impl<'a> Translator<'a> {
    /// Reads the types, the constants and the variables.
    pub fn new(
        outline: &'a Outline<'a>,
        e: &'a Emitter,
        settings: Settings<'a>,
        save_source: &dyn Fn(&str, &str) -> Option<String>,
    ) -> Result<Self> {
        let mut translator = Self {
            outline,
            settings,
            lines: Lines::new(outline, save_source),
            e,
            types: FxHashMap::default(),
            pointees: FxHashMap::default(),
            signed_types: FxHashSet::default(),
            source_types: FxHashMap::default(),
            constants: FxHashMap::default(),
            declared: FxHashMap::default(),
            allocated: FxHashMap::default(),
            variables: Vec::new(),
            interface: Interface::default(),
            library: library::Library::default(),
            packet: None,
            kernel: Kernel::default(),
            frame: Frame::default(),
        };
        for &i in &outline.globals {
            translator.global(i).and_then(|()| translator.check_effort()).map_err(|error| i.blame(error))?;
        }
        e.finish();
        Ok(translator)
    }

    fn global(&mut self, i: Instruction<'a>) -> Result {
        match i.op {
            Op::String | Op::Source | Op::SourceContinued => Ok(()),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => match self.instruction_set(i)? {
                InstructionSet::ShaderDebugInfo | InstructionSet::Ignored => Ok(()),
                _ => invalid("it is outside any function"),
            },
            Op::Variable => {
                self.declared.insert(i.id, i);
                self.pointee(i.ty).map(drop)
            }
            op if op.is_type() || op == Op::TypeForwardPointer => self.declare_type(i),
            op if op.is_constant() || op == Op::Undef => self.declare_constant(i),
            _ => invalid("it cannot stand outside a function"),
        }
    }

    fn instruction_set(&self, i: Instruction) -> Result<InstructionSet> {
        self.outline.sets.get(&i.operand(0)?).copied().or_invalid("its set of instructions was not imported")
    }

    fn check_effort(&self) -> Result {
        if self.e.effort.get() > MOST_EFFORT {
            return unsupported(format!("a kernel of more than {MOST_EFFORT} operations, with its calls inlined,"));
        }
        Ok(())
    }

    pub fn workgroup_size(&self, entry: &EntryPoint) -> Result<Option<[u32; 3]>> {
        let is_size = |id| self.outline.decoration(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
        let constant =
            self.outline.globals.iter().filter(|it| is_size(it.id)).find_map(|it| self.constants.get(&it.id));
        let mode = |mode| self.outline.mode(entry.function, mode);
        let size: Vec<u64> = match (constant, mode(ExecutionMode::LocalSizeId), mode(ExecutionMode::LocalSize)) {
            (Some(constant), ..) => constant.bits()?,
            (_, Some(ids), _) => ids.iter().map(|&id| self.number(id)).collect::<Result<_>>()?,
            (.., Some(sizes)) => sizes.iter().map(|&size| size.into()).collect(),
            _ => return Ok(None),
        };
        require(size.iter().all(|size| (1..1 << 16).contains(size)), "the workgroup's size is 0, or far too large")?;
        let size = <[u64; 3]>::try_from(size).ok().or_invalid("the workgroup's size must be three numbers")?;
        Ok(Some(size.map(|size| size as u32)))
    }

    /// `arguments` gives those of the entry point.
    pub fn kernel(
        &mut self,
        entry: &EntryPoint,
        block: Option<[u32; 3]>,
        arguments: impl FnOnce(&mut Self) -> Result<Vec<Item>>,
    ) -> Result<Body> {
        for mode in [ExecutionMode::DenormFlushToZero, ExecutionMode::RoundingModeRTZ] {
            self.outline.mode(entry.function, mode).map_or(Ok(()), |_| unsupported(format!("the mode {mode:?}")))?;
        }
        let (e, (start, _)) = (self.e, self.e.block(&[]));
        e.effort.set(0);
        let is_precise = self.outline.mode(entry.function, ExecutionMode::ContractionOff).is_some();
        self.kernel = Kernel { block, is_precise, prologue: Some(Function::ENTRY), ..Kernel::default() };
        e.switch_to(start);
        let heading = self.go_to_heading(entry.function)?;
        if self.packet.is_some() {
            self.in_prologue(|t| t.open_packet(entry))?;
        }
        let arguments = arguments(self)?;
        self.inline(entry.function, arguments)?;
        if self.packet.is_some() {
            self.close_packet()?;
        }
        e.builder().terminate(Flow::Return, &[], &[]);
        e.switch_to(self.kernel.prologue.unwrap_or(Function::ENTRY));
        e.builder().location = ir::Location::default();
        e.jump(edge(start, &[]));

        let mut function = Function { language: ir::Language::Spirv, ..e.finish() };
        ir::validate(&function).or_else(|cause| {
            let place = cause.split(':').next().unwrap_or_default().replace("line", "instruction");
            invalid(format!(
                "{place} of the SPIR-V has an operand of the wrong type, or one that is not defined on every path"
            ))
        })?;
        let mut named = function.clone();
        heading.claim_prologue(&mut named);
        function.registers.clear();
        function
            .blocks
            .iter_mut()
            .for_each(|block| block.instructions.retain(|it| !matches!(it.op, ir::op::Op::Name(_))));
        optimise::optimise(&mut function, &mut self.variables, !self.outline.is_physical);
        Ok(Body { optimised: function, named, scopes: std::mem::take(&mut self.kernel.scopes) })
    }

    /// What is made there can be used anywhere in the kernel.
    fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let Some(prologue) = self.kernel.prologue.take() else { return emit(self) };
        let current = self.e.builder().current();
        self.e.switch_to(prologue);
        let outcome = emit(self);
        self.kernel.prologue = Some(self.e.builder().current());
        self.e.switch_to(current);
        outcome
    }
}
