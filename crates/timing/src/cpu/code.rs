//! A kernel as the body of a CPU's loop over threads.
//!
//! A compiler would hoist what is the same for a block, keep what is linear in the thread's index as induction
//! variables, and fold scaled indexes into addresses and comparisons into branches. None of those is an operation here.

use std::sync::Arc;

use enum_map::Enum;
use smallvec::SmallVec;
use warploom_engine::{Kernel, Machine};
use warploom_ir::op::{Alu, Approximation, FloatOp, GroupProduct, IntOp, MatrixOp, MemoryOp, Op};
use warploom_ir::{Class, Flow, Function, Instruction, Value};

use super::forms::{Form, Forms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enum)]
pub(super) enum Port {
    Integer,
    Multiply,
    Vector,
    VectorMultiply,
    FloatAdd,
    FloatMultiply,
    Divide,
    Function,
    Branch,
    Load,
    Store,
    Atomic,
}

pub(super) type Names = SmallVec<[u32; 3]>;

pub(super) enum Kind {
    /// In scalar code and in vector code, where it takes so many operations.
    Compute {
        scalar: Port,
        vector: Port,
        halves: u8,
    },
    /// A thread's share of a matrix product, in multiply-adds of words.
    Product(u64),
    Access {
        port: Port,
        bytes: u32,
    },
    /// For each edge: the operation that it leads to, and the names that it gives values to with their sources.
    Jump {
        is_conditional: bool,
        edges: Vec<(u32, Vec<(u32, u32)>)>,
    },
}

pub(super) struct Operation {
    pub kind: Kind,
    pub reads: Names,
    pub writes: Names,
}

pub(super) struct Code {
    /// Its warps can pause at each instruction.
    pub kernel: Arc<Kernel>,
    pub operations: Vec<Operation>,
    /// For each of the engine's steps.
    pub by_step: Vec<Option<u32>>,
    /// Name 0 is always ready.
    pub names: usize,
    /// A block's threads work together, so they stay on one core.
    pub has_barriers: bool,
    pub can_be_vectorised: bool,
}

impl Code {
    pub fn new(plain: &Kernel, machine: &Machine) -> Self {
        let bodies = plain.bodies();
        let kernel = Arc::new(plain.with_bodies(machine, &bodies));
        let is_barrier = |instruction: &Instruction| matches!(instruction.op, Op::Barrier(_));
        let mut code = Self {
            by_step: vec![None; kernel.sites().last().map_or(0, |site| site.step as usize + 1)],
            kernel: Arc::clone(&kernel),
            operations: Vec::new(),
            names: 1,
            can_be_vectorised: true,
            has_barriers: bodies.iter().flatten().any(|body| body.instructions().any(is_barrier)),
        };
        for sites in kernel.sites().chunk_by(|a, b| a.routine == b.routine) {
            let body = bodies[sites[0].routine].expect("a function with sites has a body");
            let forms = Forms::of(body, plain.signature.parameter_bytes());
            code.can_be_vectorised &= !forms.has_uncountable_loop(body);
            let names = code.name_values(body, &forms.all);
            let name = |value: &Value| names[value.index()].0;
            let (first, mut entries) = (code.operations.len(), vec![None; body.blocks.len()]);
            for site in sites {
                let block = &body.blocks[site.block];
                let operation = match block.instructions.get(site.index) {
                    Some(instruction) if instruction.results.first().is_some_and(|it| names[it.index()].1) => continue,
                    Some(instruction) => Operation {
                        kind: kind_of(instruction, body, &forms),
                        reads: instruction.args.iter().map(name).filter(|&name| name != 0).collect(),
                        writes: instruction.results.iter().map(name).collect(),
                    },
                    None => {
                        let edges = block.terminator.edges.iter().map(|edge| {
                            let params = body.blocks[edge.target.index()].params.iter().map(name);
                            (edge.target.index() as u32, params.zip(edge.args.iter().map(name)).collect())
                        });
                        let is_conditional = matches!(block.terminator.flow, Flow::Branch | Flow::Switch);
                        let reads = block.terminator.args.iter().map(name).collect();
                        Operation {
                            kind: Kind::Jump { is_conditional, edges: edges.collect() },
                            reads,
                            writes: Names::new(),
                        }
                    }
                };
                let number = code.operations.len() as u32;
                entries[site.block].get_or_insert(number);
                code.by_step[site.step as usize] = Some(number);
                code.operations.push(operation);
            }
            for operation in &mut code.operations[first..] {
                if let Kind::Jump { edges, .. } = &mut operation.kind {
                    edges.iter_mut().for_each(|(target, _)| *target = entries[*target as usize].unwrap_or(0));
                }
            }
        }
        code
    }

    /// Each value's name, and whether it costs nothing. One that is folded into its user has the name of its source.
    fn name_values(&mut self, body: &Function, forms: &[Form]) -> Vec<(u32, bool)> {
        let first = self.names as u32;
        self.names += forms.len();
        let own =
            (first..).zip(forms).map(|(name, &form)| if form <= Form::Linear { (0, true) } else { (name, false) });
        let (mut names, uses): (Vec<_>, _) = (own.collect(), body.use_counts());
        for block in &body.blocks {
            for instruction in &block.instructions {
                let [result] = instruction.results[..] else { continue };
                let variables: Names =
                    instruction.args.iter().map(|arg| names[arg.index()].0).filter(|&name| name != 0).collect();
                let is_fused = block.terminator.args.first() == Some(&result) && uses[result.index()] == 1;
                let folds = match instruction.op {
                    Op::Alu(Alu::Compare { ty, .. }) => is_fused && !ty.is_float(),
                    Op::Alu(Alu::Copy(_)) | Op::Address(_) => true,
                    Op::Alu(Alu::Convert(conversion)) => !conversion.from.is_float() && !conversion.to.is_float(),
                    Op::Alu(Alu::Int(op @ (IntOp::Add | IntOp::MulWide | IntOp::MadWide | IntOp::ShiftLeft), _)) => {
                        let scale = instruction.args.get(1).and_then(|&scale| body.constant(scale));
                        let scales = if op == IntOp::ShiftLeft { scale <= Some(3) } else { scale <= Some(8) };
                        let is_address = body.class(result) == Class::Wide && !is_counter(body, result);
                        is_address && variables.len() == 1 && (op == IntOp::Add || scales && scale.is_some())
                    }
                    _ => false,
                };
                if folds && !names[result.index()].1 {
                    // Of two sources, the later is the one that is waited for.
                    names[result.index()] = (variables.into_iter().max().unwrap_or(0), true);
                }
            }
        }
        names
    }
}

fn is_counter(body: &Function, value: Value) -> bool {
    body.blocks.iter().any(|block| block.terminator.edges.iter().any(|edge| edge.args.contains(&value)))
}

fn kind_of(instruction: &Instruction, body: &Function, forms: &Forms) -> Kind {
    use IntOp::*;
    use Port::*;
    let access = |port, access: warploom_ir::op::Access, elements: usize| Kind::Access {
        port,
        bytes: access.ty.bytes() * elements as u32,
    };
    let (scalar, vector) = match instruction.op {
        Op::Memory(MemoryOp::Load(load)) => return access(Load, load, instruction.results.len()),
        Op::Memory(MemoryOp::Store(store)) => return access(Store, store, instruction.args.len() - 1),
        Op::Memory(MemoryOp::Atomic(_, atomic) | MemoryOp::Atomic128(_, atomic)) => return access(Atomic, atomic, 1),
        Op::Memory(MemoryOp::AsyncCopy { bytes }) => return Kind::Access { port: Load, bytes: bytes.into() },
        Op::Matrix(
            MatrixOp::Multiply(product)
            | MatrixOp::MultiplyInSets(product)
            | MatrixOp::MultiplyInGroup(GroupProduct { product, .. }),
        ) => {
            let packed = if product.a.is_float() { 1 } else { product.a.per_value() as u64 };
            return Kind::Product(product.multiply_adds() / 32 * product.a.bits().div_ceil(32) as u64 / packed);
        }
        Op::Alu(Alu::Int(Div | Rem, _)) if body.constant(instruction.args[1]).is_none() => (Divide, Function),
        Op::Alu(Alu::Int(Div | Rem | MulLow | MulHigh | MulWide | MadLow | MadWide | Dot { .. }, _)) => {
            (Multiply, VectorMultiply)
        }
        Op::Alu(Alu::Float(op, ..)) => match op {
            FloatOp::Mul | FloatOp::Fma => (FloatMultiply, FloatMultiply),
            FloatOp::Abs | FloatOp::Neg | FloatOp::CopySign => (Vector, Vector),
            FloatOp::Add | FloatOp::Sub | FloatOp::Min(_) | FloatOp::Max(_) => (FloatAdd, FloatAdd),
            FloatOp::Approximate(
                Approximation::Sin
                | Approximation::Cos
                | Approximation::Log2
                | Approximation::Exp2
                | Approximation::Tanh,
            ) => (Function, Function),
            FloatOp::Div | FloatOp::Reciprocal | FloatOp::Sqrt | FloatOp::Approximate(_) => (Divide, Divide),
        },
        Op::Alu(Alu::Compare { ty, .. }) if ty.is_float() => (FloatAdd, FloatAdd),
        Op::Alu(Alu::Convert(_)) => (FloatAdd, FloatAdd),
        Op::Image(_) | Op::Service(_) => (Function, Function),
        _ => (Integer, Vector),
    };
    let result = instruction.results.first();
    match result {
        Some(result) if forms.all[result.index()] == Form::Counted => {
            return Kind::Compute { scalar: Integer, vector: Integer, halves: 1 };
        }
        Some(&result) if !forms.needs_vector(result) => return Kind::Compute { scalar, vector: scalar, halves: 1 },
        _ => {}
    }
    Kind::Compute {
        scalar,
        vector,
        halves: 1 + u8::from(result.is_some_and(|&result| body.class(result) == Class::Wide)),
    }
}
