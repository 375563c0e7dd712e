//! Random control flow, run by warps and by one thread at a time.
//!
//! This holds SSA construction, the passes, register packing, hoisting, divergence and calls to a reading of the
//! program that has none of them.

use warploom_ir::op::{Alu, Comparison, Conversion, IntOp, Op, Special};
use warploom_ir::{Builder, Class, Flow, Function, FunctionId, Space, Type, Var};
use warploom_meaning::evaluate;

use crate::support::*;

const CLASSES: [Class; 3] = [Class::Pred, Class::Word, Class::Wide];
/// Variable `n` has class `n % 3`.
const VARIABLES: usize = 12;
/// Each function ends after this many blocks, whatever its loops do.
const FUEL: u64 = 24;
const THREADS: u32 = 77;
const OPS: [Alu; 16] = [
    Alu::Int(IntOp::ShiftLeft, Type::U64),
    Alu::Convert(Conversion::plain(Type::S64, Type::S32)),
    Alu::Int(IntOp::Add, Type::U32),
    Alu::Int(IntOp::MadLow, Type::U32),
    Alu::Int(IntOp::Xor, Type::U32),
    Alu::Int(IntOp::Xor, Type::Pred),
    Alu::Int(IntOp::Add, Type::U64),
    Alu::Int(IntOp::MulWide, Type::S32),
    Alu::Int(IntOp::InsertBits, Type::U64),
    Alu::Compare { test: Comparison::Lt, ty: Type::S32, ftz: false },
    Alu::Compare { test: Comparison::Ge, ty: Type::U64, ftz: false },
    Alu::Select(Class::Word),
    Alu::Select(Class::Wide),
    Alu::Convert(Conversion::plain(Type::U32, Type::U64)),
    Alu::Join,
    Alu::High,
];

type State = [u64; VARIABLES];

enum Statement {
    Compute(usize, Alu, Vec<usize>),
    Move(usize, usize),
    Constant(usize, u64),
    Ask(usize, Special),
    /// Passes all variables to the next function, and takes them all back.
    Call,
}

struct Node {
    statements: Vec<Statement>,
    /// Chooses among the successors: a predicate for two, the top bits of a word for four.
    selector: usize,
    successors: Vec<usize>,
}

fn variable(random: &mut Random, class: Class) -> usize {
    3 * random.below(VARIABLES / 3) + class as usize
}

fn generate(random: &mut Random, may_call: bool) -> Vec<Node> {
    let statement = |random: &mut Random| {
        let (class, op) = (random.pick(&CLASSES), random.pick(&OPS));
        let (args, result) = op.signature();
        match random.below(12) {
            0..=2 => Statement::Move(variable(random, class), variable(random, class)),
            3 => Statement::Constant(variable(random, Class::Word), random.bits() >> random.pick(&[32, 59, 63])),
            4 => {
                Statement::Ask(variable(random, Class::Word), random.pick(&[Special::ThreadId(0), Special::BlockId(0)]))
            }
            5 if may_call => Statement::Call,
            _ => Statement::Compute(
                variable(random, result),
                op,
                args.iter().map(|&class| variable(random, class)).collect(),
            ),
        }
    };
    let nodes = 1 + random.below(9);
    let node = |_| {
        let ways = random.pick(&[1, 2, 2, 2, 4]);
        Node {
            statements: (0..random.below(7)).map(|_| statement(random)).collect(),
            selector: variable(random, if ways == 4 { Class::Word } else { Class::Pred }),
            successors: (0..ways).map(|_| random.below(nodes + 1)).collect(),
        }
    };
    (0..nodes).map(node).collect()
}

fn interpret(functions: &[Vec<Node>], state: &mut State, block: u64, thread: u64) {
    let mut at = 0;
    for _ in 0..FUEL {
        let Some(node) = functions[0].get(at) else { return };
        for statement in &node.statements {
            match *statement {
                Statement::Compute(to, op, ref args) => {
                    state[to] = evaluate(op, std::array::from_fn(|index| args.get(index).map_or(0, |&arg| state[arg])));
                }
                Statement::Move(to, from) => state[to] = state[from],
                Statement::Constant(to, bits) => state[to] = bits,
                Statement::Ask(to, special) => state[to] = if special == Special::ThreadId(0) { thread } else { block },
                Statement::Call => interpret(&functions[1..], state, block, thread),
            }
        }
        at = match node.successors[..] {
            [only] => only,
            [set, clear] => [clear, set][state[node.selector] as usize],
            ref four => four[state[node.selector] as usize >> 30],
        };
    }
}

fn build(nodes: &[Node], index: usize) -> Function {
    let mut b = Builder::default();
    let classes: [Class; VARIABLES] = std::array::from_fn(|index| CLASSES[index % 3]);
    let vars = classes.map(|class| b.variable(class));
    let read_all = |b: &mut Builder| vars.map(|var| b.read(var));
    // The kernel keeps the words and wide values in memory; its predicates start clear.
    let stored = || {
        (0..VARIABLES)
            .filter(|index| index % 3 != 0)
            .map(|index| (vars[index], [Type::U32, Type::U64][index % 3 - 1], 8 * index as i32))
    };
    let record = (index == 0).then(|| own_record(&mut b, size_of::<State>()));
    let initial: Vec<(Var, _)> = match record {
        Some(record) => {
            stored().map(|(var, ty, offset)| (var, load(&mut b, Space::Global, ty, record, offset))).collect()
        }
        None => vars.into_iter().zip(classes.map(|class| b.parameter(class))).collect(),
    };
    initial.into_iter().for_each(|(var, value)| b.write(var, value));
    let (spent, blocks) = (b.variable(Class::Word), Vec::from_iter((0..=nodes.len()).map(|_| b.block())));
    b.terminate(Flow::Jump, &[], &blocks[..1]);

    for (node, &block) in nodes.iter().zip(&blocks) {
        b.switch_to(block);
        let [one, fuel, top] = [1, FUEL, 30].map(|bits| b.constant(Class::Word, bits));
        let before = b.read(spent);
        let after = b.alu(Alu::Int(IntOp::Add, Type::U32), &[before, one]);
        b.write(spent, after);
        let (body, fuelled) =
            (b.block(), b.alu(Alu::Compare { test: Comparison::Lt, ty: Type::U32, ftz: false }, &[before, fuel]));
        b.terminate(Flow::Branch, &[fuelled], &[body, blocks[nodes.len()]]);
        b.switch_to(body);
        for statement in &node.statements {
            let (to, value) = match *statement {
                Statement::Compute(to, op, ref args) => {
                    let args: Vec<_> = args.iter().map(|&arg| b.read(vars[arg])).collect();
                    (to, b.alu(op, &args))
                }
                Statement::Move(to, from) => (to, b.read(vars[from])),
                Statement::Constant(to, bits) => (to, b.constant(Class::Word, bits)),
                Statement::Ask(to, which) => (to, special(&mut b, which)),
                Statement::Call => {
                    let args = read_all(&mut b);
                    let results = b.emit(Op::Call(FunctionId::new(index + 1)), &args, &classes);
                    vars.into_iter().zip(results).for_each(|(var, value)| b.write(var, value));
                    continue;
                }
            };
            b.write(vars[to], value);
        }
        let (selector, targets) =
            (b.read(vars[node.selector]), Vec::from_iter(node.successors.iter().map(|&next| blocks[next])));
        match targets.len() {
            1 => b.terminate(Flow::Jump, &[], &targets),
            2 => b.terminate(Flow::Branch, &[selector], &targets),
            _ => {
                let case = b.alu(Alu::Int(IntOp::ShiftRight, Type::U32), &[selector, top]);
                b.terminate(Flow::Switch, &[case], &targets);
            }
        }
    }

    b.switch_to(blocks[nodes.len()]);
    let results = read_all(&mut b);
    for (record, (var, ty, offset)) in record.into_iter().cycle().zip(stored()) {
        let value = b.read(var);
        store(&mut b, Space::Global, ty, record, offset, value);
    }
    b.terminate(Flow::Return, if index == 0 { &[] } else { &results }, &[]);
    b.finish()
}

#[test]
fn warps_compute_what_lone_threads_do() {
    let machines = every_machine();
    for seed in 0..400 {
        let random = &mut Random(seed);
        let functions = [generate(random, true), generate(random, false)];
        let state = |_| std::array::from_fn(|index| random.bits() & [0, u32::MAX.into(), u64::MAX][index % 3]);
        let mut states: Vec<State> = (0..2 * THREADS).map(state).collect();
        let bytes = |states: &[State]| Vec::from_iter(states.iter().flatten().flat_map(|value| value.to_le_bytes()));
        let mut data = bytes(&states);
        for (index, state) in (0..).zip(&mut states) {
            interpret(&functions, state, index / u64::from(THREADS), index % u64::from(THREADS));
            state.iter_mut().step_by(3).for_each(|predicate| *predicate = 0);
        }
        let module = module_of(vec![build(&functions[0], 0), build(&functions[1], 1)], Vec::new());
        run(&machines[seed as usize % machines.len()], module, grid(2, THREADS), &mut data).unwrap();
        assert!(data == bytes(&states), "seed {seed}");
    }
}
