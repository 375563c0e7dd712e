//! Machines and modules for tests.

use std::sync::Arc;

use warploom_engine::memory::Kind;
use warploom_engine::vector::Path;
use warploom_engine::{Config, Fault, Host, Launch, Machine, Module, Tier};
use warploom_ir::op::{Access, Alu, IntOp, MemoryOp, Op, Special};
use warploom_ir::*;

pub fn machine(warp_width: u32, threads: usize) -> Machine {
    let config = Config {
        memory_bytes: 1 << 30,
        warp_width,
        sm_count: 4,
        warps_per_sm: 64,
        clock_hz: 1 << 30,
        reserved_shared_bytes: 1024,
        threads,
        spaced: false,
        cards: 1,
        matrix_generation: warploom_engine::matrix::Generation::Hopper,
    };
    Machine::new(config).unwrap()
}

/// An interpreter for each warp width and vector path, and a compiler.
pub fn every_machine() -> Vec<Arc<Machine>> {
    let on_path = |width| move |path| machine(width, 2).with_vector_path(path).unwrap().with_tier(Tier::Interpreter);
    let interpreters = [32, 64].into_iter().flat_map(|width| Path::available().into_iter().map(on_path(width)));
    interpreters.chain([machine(32, 2).with_tier(Tier::Compiler)]).map(Arc::new).collect()
}

/// A host that only waits.
pub struct Waiting;

impl Host for Waiting {
    fn print(&self, _: &[u8]) {}

    fn is_cancelled(&self) -> bool {
        false
    }

    fn others_may_write(&self) -> bool {
        false
    }
}

/// Runs a module's first kernel, whose parameter is the address of a copy of `data`, and copies that back.
pub fn run(
    machine: &Arc<Machine>,
    module: warploom_ir::Module,
    mut launch: Launch,
    data: &mut [u8],
) -> Result<(), Fault> {
    let first = module.functions.iter().position(|function| function.kernel.is_some()).unwrap();
    let module = Module::load(machine.clone(), module).unwrap();
    let address = machine.memory.allocate(data.len() as u64, Kind::Device).unwrap();
    machine.memory.write(address, data).unwrap();
    launch.parameters = address.to_le_bytes().into();
    let result = machine.launch(&module.kernel(FunctionId::new(first)).unwrap(), &launch, &Waiting);
    machine.memory.read(address, data).unwrap();
    machine.memory.free(address).unwrap();
    result
}

pub fn grid(blocks: u32, threads: u32) -> Launch {
    Launch::new([blocks, 1, 1], [threads, 1, 1], Vec::new())
}

struct Built(Vec<Function>);

impl Bodies for Built {
    fn input_lines(&self, _: FunctionId, _: std::ops::RangeInclusive<u32>) -> Vec<(u32, &str)> {
        Vec::new()
    }

    fn translate(&self, function: FunctionId) -> Result<Function, TranslateError> {
        Ok(self.0[function.index()].clone())
    }
}

/// The first function is a kernel with one pointer as its parameter.
pub fn module_of(bodies: Vec<Function>, variables: Vec<Variable>) -> warploom_ir::Module {
    let parameters = vec![Parameter { name: "data".into(), offset: 0, size: 8 }];
    let mut kernel = Some(KernelSignature { parameters, ..KernelSignature::default() });
    let functions = (0..bodies.len()).map(|index| Declaration {
        name: format!("f{index}"),
        kernel: kernel.take(),
        address_taken: false,
    });
    warploom_ir::Module { variables, functions: functions.collect(), bodies: Box::new(Built(bodies)) }
}

pub fn load(builder: &mut Builder, space: Space, ty: Type, address: Value, offset: i32) -> Value {
    builder.emit(Op::Memory(MemoryOp::Load(Access::plain(space, ty, offset))), &[address], &[ty.class()])[0]
}

pub fn store(builder: &mut Builder, space: Space, ty: Type, address: Value, offset: i32, value: Value) {
    builder.emit(Op::Memory(MemoryOp::Store(Access::plain(space, ty, offset))), &[address, value], &[]);
}

pub fn special(builder: &mut Builder, special: Special) -> Value {
    builder.emit(Op::Special(special), &[], &[Class::Word])[0]
}

pub fn parameter(builder: &mut Builder) -> Value {
    let zero = builder.constant(Class::Word, 0);
    load(builder, Space::Param, Type::U64, zero, 0)
}

/// The address of the thread's own record, in an array of them at the kernel's parameter.
pub fn own_record(builder: &mut Builder, bytes: usize) -> Value {
    let place = [Special::BlockId(0), Special::BlockSize(0), Special::ThreadId(0)].map(|which| special(builder, which));
    let args = [
        builder.alu(Alu::Int(IntOp::MadLow, Type::U32), &place),
        builder.constant(Class::Word, bytes as u64),
        parameter(builder),
    ];
    builder.alu(Alu::Int(IntOp::MadWide, Type::U32), &args)
}

/// A seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.bits() as usize % count
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// A kernel with this PTX body, which has `data`, `thread`, `block`, and registers `r0` to `r7` and `p0` to `p3`.
pub fn kernel_of(body: &str) -> warploom_ir::Module {
    let text = format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry test(.param .u64 address) {{
        .reg .b64 data; .reg .b32 thread, block, r<8>; .reg .pred p<4>;
        ld.param.u64 data, [address]; mov.u32 thread, %tid.x; mov.u32 block, %ctaid.x;
        {body}\nret; }}"
    );
    module_from(&text)
}

pub fn module_from(text: &str) -> warploom_ir::Module {
    let image = warploom_ptx::Image::parse(text.as_bytes()).unwrap();
    warploom_ptx::link(&[image], warploom_ptx::Target { major: 9, minor: 0 }).unwrap().module
}
