//! A module's instructions, sorted by what they are for.

use rspirv::spirv::{AddressingModel, Decoration, ExecutionMode, ExecutionModel, Op};
use rustc_hash::FxHashMap;

use crate::binary::{Binary, Id, Instruction};
use crate::error::{OrInvalid, Result, invalid, require, unsupported};

/// Through groups, a few instructions could decorate without end.
const MOST_DECORATIONS: usize = 1 << 22;

#[derive(Default)]
pub struct Outline<'a> {
    /// It has OpenCL's pointers.
    pub is_physical: bool,
    pub entry_points: Vec<EntryPoint>,
    pub sets: FxHashMap<Id, InstructionSet>,
    /// Types, constants, variables and sources, in order.
    pub globals: Vec<Instruction<'a>>,
    /// From `OpFunction` up to `OpFunctionEnd`.
    pub functions: FxHashMap<Id, Vec<Instruction<'a>>>,
    /// The `OpLine` that stands just ahead of a function.
    pub function_lines: FxHashMap<Id, Instruction<'a>>,
    names: FxHashMap<(Id, Option<u32>), String>,
    modes: FxHashMap<Id, Vec<Instruction<'a>>>,
    /// By target and member. Each is the decoration's number, and its operands.
    decorations: FxHashMap<(Id, Option<u32>), Vec<&'a [u32]>>,
    decoration_count: usize,
}

pub struct EntryPoint {
    pub name: String,
    pub model: Option<ExecutionModel>,
    pub function: Id,
    /// Its inputs and outputs, and in later versions all its other variables too.
    pub interface: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InstructionSet {
    Glsl,
    OpenCl,
    ShaderDebugInfo,
    /// It changes no result.
    Ignored,
}

impl<'a> Outline<'a> {
    pub fn new(binary: &'a Binary) -> Result<Self> {
        let (mut outline, mut open, mut has_model) = (Self::default(), None::<Vec<Instruction>>, false);
        let mut previous = None::<Instruction>;
        for instruction in binary.instructions() {
            let line = previous.replace(instruction).filter(|it| it.op == Op::Line);
            has_model |= instruction.op == Op::MemoryModel;
            let sorted = match (instruction.op, &mut open) {
                (Op::Function, Some(_)) => invalid("a function begins inside another"),
                (Op::FunctionEnd, None) => invalid("no function has begun"),
                (Op::Function, None) => {
                    outline.function_lines.extend(line.map(|line| (instruction.id, line)));
                    open = Some(vec![instruction]);
                    Ok(())
                }
                (Op::FunctionEnd, Some(_)) => {
                    outline.functions.extend(open.take().map(|function| (function[0].id, function)));
                    Ok(())
                }
                (_, Some(function)) => {
                    function.push(instruction);
                    Ok(())
                }
                (_, None) => outline.sort(instruction),
            };
            sorted.map_err(|error| instruction.blame(error))?;
        }
        require(open.is_none(), "the SPIR-V ends inside a function")?;
        require(has_model, "the SPIR-V has no OpMemoryModel")?;
        Ok(outline)
    }

    fn sort(&mut self, instruction: Instruction<'a>) -> Result {
        let first = instruction.operand(0);
        match instruction.op {
            Op::Capability | Op::Extension | Op::SourceExtension | Op::ModuleProcessed => {}
            Op::Nop | Op::Line | Op::NoLine | Op::DecorationGroup => {}
            Op::MemoryModel => match AddressingModel::from_u32(first?).or_invalid("the addressing model is unknown")? {
                AddressingModel::Physical32 => return unsupported("32-bit addressing"),
                model => self.is_physical = model == AddressingModel::Physical64,
            },
            Op::ExtInstImport => _ = self.sets.insert(instruction.id, InstructionSet::named(&instruction.string(0).0)?),
            Op::EntryPoint => self.entry_points.push(EntryPoint {
                name: instruction.string(2).0,
                model: ExecutionModel::from_u32(first?),
                function: instruction.operand(1)?,
                interface: instruction.string(2).1.to_vec(),
            }),
            Op::ExecutionMode | Op::ExecutionModeId => self.modes.entry(first?).or_default().push(instruction),
            Op::Name => _ = self.names.insert((first?, None), instruction.string(1).0),
            Op::MemberName => _ = self.names.insert((first?, Some(instruction.operand(1)?)), instruction.string(2).0),
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                self.decorate((first?, None), &[instruction.from(1)])?
            }
            Op::MemberDecorate | Op::MemberDecorateString => {
                self.decorate((first?, Some(instruction.operand(1)?)), &[instruction.from(2)])?;
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let group = self.decorations.get(&(first?, None)).cloned().unwrap_or_default();
                for target in instruction.from(1).chunks(if instruction.op == Op::GroupDecorate { 1 } else { 2 }) {
                    self.decorate((target[0], target.get(1).copied()), &group)?;
                }
            }
            _ => self.globals.push(instruction),
        }
        Ok(())
    }

    fn decorate(&mut self, target: (Id, Option<u32>), decorations: &[&'a [u32]]) -> Result {
        self.decoration_count += decorations.len();
        if self.decoration_count > MOST_DECORATIONS {
            return unsupported(format!("a module with more than {MOST_DECORATIONS} decorations"));
        }
        self.decorations.entry(target).or_default().extend(decorations);
        Ok(())
    }

    pub fn given_name(&self, id: Id, member: Option<u32>) -> Option<&str> {
        self.names.get(&(id, member)).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub fn name(&self, id: Id) -> String {
        self.given_name(id, None).map_or_else(|| format!("%{id}"), Into::into)
    }

    /// The first operand of each such decoration, or 0 where it has none.
    pub fn decorations(&self, id: Id, member: Option<u32>, wanted: Decoration) -> impl Iterator<Item = u32> {
        let all = self.decorations.get(&(id, member)).into_iter().flatten();
        all.filter(move |words| words[0] == wanted as u32).map(|words| words.get(1).copied().unwrap_or(0))
    }

    pub fn decoration(&self, id: Id, wanted: Decoration) -> Option<u32> {
        self.decorations(id, None, wanted).next()
    }

    /// Whether other threads are meant to see accesses to it as they happen.
    pub fn is_coherent(&self, id: Id, member: Option<u32>) -> bool {
        [Decoration::Coherent, Decoration::Volatile].iter().any(|&it| self.decorations(id, member, it).next().is_some())
    }

    /// The operands of an entry point's mode.
    pub fn mode(&self, function: Id, wanted: ExecutionMode) -> Option<&'a [u32]> {
        self.modes.get(&function)?.iter().find(|mode| mode.operands[1] == wanted as u32).map(|mode| mode.from(2))
    }
}

impl InstructionSet {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "GLSL.std.450" => Self::Glsl,
            "OpenCL.std" => Self::OpenCl,
            // Later versions only add instructions.
            _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Self::ShaderDebugInfo,
            "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => Self::Ignored,
            _ if name.starts_with("NonSemantic.") => Self::Ignored,
            _ => return unsupported("this set of instructions"),
        })
    }
}
