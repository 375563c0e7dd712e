//! Functions, their blocks and the branches between those. Every call is inlined.

use std::collections::BTreeSet;

use rspirv::spirv::{LoopControl, NonsemanticShaderDebuginfo100Op as Debug, Op};
use rustc_hash::FxHashMap;
use warploom_ir::op::{Comparison, Special};
use warploom_ir::source::Role;
use warploom_ir::{BlockId, Edge, Flow, SourcePosition, Type, Value};

use super::values::{Item, Kind};
use super::{Frame, Translator};
use crate::binary::{Id, Instruction};
use crate::emit::edge;
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::InstructionSet;

const DEEPEST_CALL: usize = 64;

/// A function's blocks in one call.
#[derive(Default)]
struct Graph {
    blocks: FxHashMap<Id, Block>,
    /// By the labels at the ends of an edge: the id that each of the target's `OpPhi`s takes.
    passed: FxHashMap<(Id, Id), Vec<Id>>,
    current: Id,
    /// The places of the blocks that are next to be translated.
    reached: BTreeSet<usize>,
    /// By their merge blocks.
    loops: FxHashMap<Id, Loop>,
}

struct Block {
    start: BlockId,
    /// Among the function's, until a branch reaches it.
    place: Option<usize>,
    params: Vec<Value>,
    /// The types of its `OpPhi`s.
    phis: Vec<Id>,
    /// Once a branch has shown it: the merge block of the innermost loop around it, or 0.
    within: Option<Id>,
}

struct Loop {
    head: Id,
    /// `Kernel::meetings` at its head.
    meetings: u32,
}

/// Where a call goes on, and the type of its result.
type Exit = (BlockId, Id);

impl Translator<'_> {
    /// Gives the result's scalars.
    pub(super) fn inline(&mut self, function: Id, arguments: Vec<Item>) -> Result<Vec<Value>> {
        let code = self.outline.functions.get(&function).or_invalid("its function is not defined")?;
        let parameters =
            code[1..].iter().take_while(|it| it.op != Op::Label).filter(|it| it.op == Op::FunctionParameter);
        let Some(first) = code.iter().position(|it| it.op == Op::Label) else {
            return unsupported(format!(
                "a call of `{}`, which another module would have to define,",
                self.outline.name(function)
            ));
        };
        require(!self.kernel.callers.contains(&function), "a function cannot call itself")?;
        require(parameters.clone().count() == arguments.len(), "the function takes another number of arguments")?;
        if self.kernel.callers.len() == DEEPEST_CALL {
            return unsupported(format!("a chain of more than {DEEPEST_CALL} calls"));
        }
        self.e.spend(code.len());
        self.check_effort()?;
        self.kernel.callers.push(function);
        let items = parameters.clone().zip(arguments).map(|(&it, argument)| Ok((it.id, self.passed(it, argument)?)));
        let (items, location) = (items.collect::<Result<_>>()?, self.e.builder().location);
        let call = location.source.filter(|_| self.frame.start > 0);
        let caller = std::mem::replace(&mut self.frame, Frame { items, call, start: code[0].number });
        let scope = self.kernel.scopes.functions.entry(self.frame.start).or_default();
        // glslang adds the parameters' types to a function's name.
        scope.name = self.outline.name(function).split('(').next().unwrap_or_default().into();
        scope.calls.extend((caller.start > 0).then_some(location.input_line));
        parameters.for_each(|it| self.name_own(it.id, Role::Parameter));
        let (exit, result) = self.e.block(&self.ty(code[0].ty)?.classes()?);
        self.body(&code[first..], (exit, code[0].ty))?;
        self.frame = caller;
        self.kernel.callers.pop();
        self.e.builder().location = location;
        self.e.switch_to(exit);
        Ok(result)
    }

    fn body(&mut self, code: &[Instruction], exit: Exit) -> Result {
        let (mut graph, blocks) = (Graph::default(), Vec::from_iter(code.chunk_by(|_, next| next.op != Op::Label)));
        for block in &blocks {
            self.add_block(&mut graph, block).map_err(|error| block[0].blame(error))?;
        }
        self.e.jump(self.edge_to(&mut graph, code[0].id)?);
        // Blocks should follow their dominators, but LLVM's need not. One that waits for a branch to it always does.
        while let Some(place) = graph.reached.pop_first() {
            self.block(&mut graph, blocks[place], exit)?;
        }
        Ok(())
    }

    fn block(&mut self, graph: &mut Graph, code: &[Instruction], exit: Exit) -> Result {
        let mut is_open = false;
        for (place, &i) in code.iter().enumerate() {
            self.e.builder().location.input_line = i.number;
            let mut step = || match i.op {
                _ if self.follow_lines(i)? => Ok(()),
                _ if is_open == (i.op == Op::Label) => invalid("it follows its block's branch"),
                Op::FunctionCall => self.call(i),
                _ => match self.control(graph, i, exit)? {
                    Some(stays_open) => {
                        is_open = stays_open;
                        Ok(())
                    }
                    None => self.operation(i, &code[place + 1..]),
                },
            };
            step().map_err(|error| self.blame(i, error))?;
        }
        require(!is_open, "its block does not end with a branch").map_err(|error| code[code.len() - 1].blame(error))
    }

    fn blame(&self, i: Instruction, error: crate::Error) -> crate::Error {
        if error.message.contains("of the SPIR-V") { error } else { i.blame(error) }
    }

    fn add_block(&mut self, graph: &mut Graph, code: &[Instruction]) -> Result {
        let (label, (start, _)) = (code[0].id, self.e.block(&[]));
        let mut block =
            Block { start, place: Some(graph.blocks.len()), params: Vec::new(), phis: Vec::new(), within: None };
        for &phi in code.iter().filter(|it| it.op == Op::Phi) {
            let classes = self.ty(phi.ty)?.classes()?;
            let values = Vec::from_iter(classes.iter().map(|&class| self.e.builder().block_parameter(start, class)));
            block.params.extend(&values);
            block.phis.push(phi.ty);
            self.define(phi, values)?;
            self.check_effort()?;
            for &[value, source] in phi.operands.as_chunks().0 {
                let passed = graph.passed.entry((source, label)).or_default();
                // A switch may be named once for each of its cases.
                passed.extend((passed.len() < block.phis.len()).then_some(value));
            }
        }
        graph.blocks.insert(label, block);
        Ok(())
    }

    /// Whether it only says where code came from, or is ignored.
    pub(super) fn follow_lines(&mut self, i: Instruction) -> Result<bool> {
        let line = match i.op {
            Op::Line => i.take().map(|[file, line, column]| self.lines.line(file, line, column))?,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => match self.instruction_set(i)? {
                InstructionSet::ShaderDebugInfo if i.operand(1)? == Debug::DebugLine as u32 => {
                    let [_, _, file, line, _, column] = i.take()?;
                    self.lines.line(file, self.number(line)? as u32, self.number(column)? as u32)
                }
                set => return Ok(matches!(set, InstructionSet::ShaderDebugInfo | InstructionSet::Ignored)),
            },
            op => return Ok(matches!(op, Op::NoLine | Op::Nop)),
        };
        if let Some(crate::module::Line { file, line: line @ 1.., column }) = line {
            let mut builder = self.e.builder();
            builder.location.source =
                Some(builder.position(SourcePosition { file, line, column, inlined_at: self.frame.call }));
        }
        Ok(true)
    }

    fn call(&mut self, i: Instruction) -> Result {
        let arguments = i.from(1).iter().map(|&id| self.item(id)).collect::<Result<_>>()?;
        let result = self.inline(i.operand(0)?, arguments)?;
        self.define(i, result)
    }

    /// If it is an instruction of control flow: whether its block goes on.
    fn control(&mut self, graph: &mut Graph, i: Instruction, (exit, result): Exit) -> Result<Option<bool>> {
        let e = self.e;
        match i.op {
            Op::Label => {
                graph.current = i.id;
                e.switch_to(graph.blocks[&i.id].start);
            }
            Op::Phi | Op::SelectionMerge => {}
            Op::LoopMerge => {
                let [merge, _, control] = i.take()?;
                let around = graph.blocks.get_mut(&graph.current).and_then(|head| head.within.replace(merge));
                graph.blocks.get_mut(&merge).or_invalid("its merge block is not in the function")?.within =
                    around.or(Some(0));
                graph.loops.insert(merge, Loop { head: graph.current, meetings: self.kernel.meetings });
                if control & LoopControl::DONT_UNROLL.bits() != 0 {
                    e.builder().keep_rolled();
                }
            }
            Op::Branch => e.jump(self.edge_to(graph, i.operand(0)?)?),
            Op::BranchConditional => {
                let [condition, yes, no] = i.take()?;
                let (_, condition) = self.scalar(condition, Kind::Boolean)?;
                e.branch(condition, self.edge_to(graph, yes)?, self.edge_to(graph, no)?);
            }
            Op::Switch => self.switch(graph, i)?,
            Op::Return | Op::ReturnValue => {
                let result = self.ty(result)?;
                let values = i.operands.first().map_or(Ok(Vec::new()), |&id| self.data_of(id, &result))?;
                require(values.len() as u64 == result.scalars, "the function must return a value")?;
                let within = graph.blocks[&graph.current].within.unwrap_or(0);
                e.jump(self.leaving(graph, within, edge(exit, &values)));
            }
            Op::Kill | Op::TerminateInvocation => self.kill()?,
            Op::Unreachable => e.builder().terminate(Flow::Trap, &[], &[]),
            _ => return Ok(None),
        }
        Ok(Some(matches!(i.op, Op::Label | Op::Phi | Op::SelectionMerge | Op::LoopMerge)))
    }

    fn switch(&mut self, graph: &mut Graph, i: Instruction) -> Result {
        let (e, [selector, default]) = (self.e, i.take()?);
        let (ty, selector) = self.scalar(selector, Kind::Integer)?;
        let cases = i.from(2).chunks_exact(1 + ty.bits().div_ceil(32) as usize);
        require(cases.remainder().is_empty(), "its cases do not fit its selector's type")?;
        for case in cases {
            let (&target, words) = case.split_last().expect("a case has a label");
            let number = e.constant(ty.class(), words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)));
            let (is_chosen, (next, _)) = (e.compare_integers(Comparison::Eq, ty, selector, number), e.block(&[]));
            e.branch(is_chosen, self.edge_to(graph, target)?, edge(next, &[]));
            e.switch_to(next);
        }
        e.jump(self.edge_to(graph, default)?);
        Ok(())
    }

    fn edge_to(&mut self, graph: &mut Graph, label: Id) -> Result<Edge> {
        let within = graph.blocks.get(&graph.current).map_or(Some(0), |block| block.within);
        let block = graph.blocks.get_mut(&label).or_invalid("it branches to a block that is not in the function")?;
        block.within = block.within.or(within);
        graph.reached.extend(block.place.take());
        let (mut way, ids) =
            (edge(block.start, &[]), graph.passed.get(&(graph.current, label)).map_or(&[][..], Vec::as_slice));
        require(ids.len() == block.phis.len(), "an OpPhi of its target has no value for this block")?;
        for (&id, &ty) in ids.iter().zip(&block.phis) {
            way.args.extend(self.data_of(id, &*self.ty(ty)?)?);
        }
        self.e.spend(way.args.len());
        Ok(self.leaving(graph, label, way))
    }

    /// Lanes that leave a loop in different trips must not meet before its merge block, though the blocks on their way
    /// out are no part of any cycle. An edge back that is never taken keeps those in the loop.
    fn leaving(&self, graph: &Graph, merge: Id, way: Edge) -> Edge {
        let Some(left) = graph.loops.get(&merge).filter(|left| left.meetings < self.kernel.meetings) else {
            return way;
        };
        let (e, head, (gate, _)) = (self.e, &graph.blocks[&left.head], self.e.block(&[]));
        let current = e.builder().current();
        e.switch_to(gate);
        let always = e.compare_to(Comparison::Ne, Type::U32, e.special(Special::WarpWidth), 0);
        e.branch(always, way, edge(head.start, &head.params));
        e.switch_to(current);
        edge(gate, &[])
    }
}
