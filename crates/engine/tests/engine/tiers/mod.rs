//! Compiled code against the interpreter. On one host thread they must agree in every bit and every error, races included.

mod arithmetic;
mod programs;

use std::sync::Arc;

use warploom_engine::vector::Path;
use warploom_engine::{Launch, Machine, Tier};

use crate::support::*;

/// Shapes of block whose warps have one segment, two, four, none, and missing lanes.
const BLOCKS: [[u32; 3]; 9] =
    [[64, 1, 1], [32, 3, 1], [16, 4, 1], [48, 2, 1], [8, 4, 3], [7, 9, 1], [77, 1, 1], [16, 3, 1], [1, 1, 1]];

/// Both tiers on one machine's addresses, which kernels may compute with.
struct Tiers(Option<Arc<Machine>>);

impl Tiers {
    fn new() -> Self {
        Self(Some(Arc::new(machine(32, 1))))
    }

    /// For each, the interpreter first: the data as the kernel leaves it, or its error. Also whether it was compiled.
    fn run(
        &mut self,
        module: impl Fn() -> warploom_ir::Module,
        launch: &Launch,
        data: &[u8],
    ) -> ([Result<Vec<u8>, String>; 2], bool) {
        let mut compiled = 0;
        let outcomes = [Tier::Interpreter, Tier::Compiler].map(|tier| {
            let machine = self.0.take().and_then(Arc::into_inner).unwrap().with_tier(tier);
            let (machine, mut data) = (self.0.insert(Arc::new(machine)), data.to_vec());
            let before = machine.compiled_launches();
            let outcome = run(machine, module(), launch.clone(), &mut data);
            compiled += machine.compiled_launches() - before;
            outcome.map(|()| data).map_err(|fault| format!("{:?}: {fault}", fault.kind))
        });
        (outcomes, compiled == 1 || !Path::available().contains(&Path::Avx2))
    }
}

#[test]
fn no_memory_is_writable_and_executable() {
    let machine = Arc::new(machine(32, 1).with_tier(Tier::Compiler));
    let module = warploom_engine::Module::load(machine.clone(), kernel_of("")).unwrap();
    let kernel = module.kernel(warploom_ir::FunctionId(0)).unwrap();
    machine.launch(&kernel, &grid(1, 32), &Waiting).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let anonymous =
        |rights: &str| maps.lines().any(|line| line.contains(rights) && line.trim_end().ends_with("00:00 0"));
    assert_eq!(anonymous(" r-xp "), Path::available().contains(&Path::Avx2), "{maps}");
    assert!(!maps.contains(" rwx"), "{maps}");
}
