//! Which values are the same in many threads, whatever path those take.

use crate::op::{AddressOp, MemoryOp, Op, Special, Symbol};
use crate::{Function, Instruction, Space};

/// What a value depends on, beyond the launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Varies {
    Never,
    /// Only on which block this is.
    ByBlock,
    /// Only on the thread's place within its block.
    ByThread,
    Freely,
}

impl Varies {
    fn with(self, other: Varies) -> Varies {
        match (self, other) {
            (Varies::Never, either) | (either, Varies::Never) => either,
            _ if self == other => self,
            _ => Varies::Freely,
        }
    }

    pub fn of_special(special: Special) -> Varies {
        use Special::*;
        match special {
            BlockSize(_) | GridSize(_) | ClusterCount(_) | ClusterSize(_) | BlocksInCluster | IsExplicitCluster
            | WarpWidth | WarpsPerSm | SmCount | GridId | DynamicSharedBytes | TotalSharedBytes
            | ReservedSharedBytes | Environment(_) => Varies::Never,
            BlockId(_) | ClusterId(_) | BlockInCluster(_) | BlockRankInCluster | SmId => Varies::ByBlock,
            ThreadId(_) | LaneId | LanesEqual | LanesBelow | LanesBelowOrEqual | LanesAbove | LanesAboveOrEqual
            | WarpId => Varies::ByThread,
            ActiveLanes | Clock | Nanoseconds => Varies::Freely,
        }
    }
}

/// How each value varies. An instruction whose results do not vary `Freely` cannot fault, so it may run ahead of
/// the kernel. At most `limit` values of each other kind are reported.
pub fn invariance(function: &Function, parameter_bytes: u32, limit: usize) -> Vec<Varies> {
    let mut varies: Vec<_> = function
        .values
        .iter()
        .map(|value| if value.constant.is_some() { Varies::Never } else { Varies::Freely })
        .collect();
    let mut counts = [0; 4];
    for instruction in function.instructions() {
        let own = inherent(function, instruction, parameter_bytes);
        let kind = instruction.args.iter().fold(own, |kind, arg| kind.with(varies[arg.index()]));
        counts[kind as usize] += instruction.results.len();
        if counts[kind as usize] <= limit {
            instruction.results.iter().for_each(|result| varies[result.index()] = kind);
        }
    }
    varies
}

fn inherent(function: &Function, instruction: &Instruction, parameter_bytes: u32) -> Varies {
    match instruction.op {
        Op::Alu(_) | Op::AddressOf(Symbol::Variable(_) | Symbol::Function(_)) => Varies::Never,
        Op::Address(AddressOp::ToGeneric(_) | AddressOp::FromGeneric(_) | AddressOp::IsIn(_)) => Varies::Never,
        Op::Special(special) => Varies::of_special(special),
        Op::Memory(MemoryOp::Load(access)) if access.space == Space::Param => {
            let size = u64::from(access.ty.bytes()) * instruction.results.len() as u64;
            let address =
                function.constant(instruction.args[0]).and_then(|base| base.checked_add_signed(access.offset.into()));
            let sound = address.is_some_and(|at| at % size == 0 && at.saturating_add(size) <= parameter_bytes.into());
            if sound { Varies::Never } else { Varies::Freely }
        }
        _ => Varies::Freely,
    }
}
