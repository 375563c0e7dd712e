//! Special registers.

use warploom_ir::op::{Comparison, IntOp, Op, Special};
use warploom_ir::{Class, Type, Value};

use super::Translator;
use crate::source::{Result, invalid};
use crate::syntax::{Form, Operand, Reference, Ty};
use crate::translate::operands::lane_index;

/// Where, in reserved shared memory, cooperative groups keep the scratch space of tiles larger than a warp.
const GROUP_SCRATCH_OFFSET: u32 = 64;

#[derive(Clone, Copy)]
enum Register {
    /// One word for each axis. Old programs read the block's and the grid's with 16 bits.
    Vector(fn(u8) -> Special),
    Word(Special),
    /// The upper word of a wide value.
    Upper(Special),
    Wide(Special),
    Predicate(Special),
    Sum(Special, Special),
    Constant(Ty, u32),
}

fn find(name: &str) -> Option<Register> {
    use Register::*;
    let numbered = |prefix: &str, suffix: &str, count: u8| {
        name.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok().filter(|&number| number < count)
    };
    Some(match name.strip_prefix('%')? {
        "tid" => Vector(Special::ThreadId),
        "ntid" => Vector(Special::BlockSize),
        "ctaid" => Vector(Special::BlockId),
        "nctaid" => Vector(Special::GridSize),
        "clusterid" => Vector(Special::ClusterId),
        "nclusterid" => Vector(Special::ClusterCount),
        "cluster_ctaid" => Vector(Special::BlockInCluster),
        "cluster_nctaid" => Vector(Special::ClusterSize),
        "cluster_ctarank" => Word(Special::BlockRankInCluster),
        "cluster_nctarank" => Word(Special::BlocksInCluster),
        "is_explicit_cluster" => Predicate(Special::IsExplicitCluster),
        "laneid" => Word(Special::LaneId),
        "lanemask_eq" => Word(Special::LanesEqual),
        "lanemask_lt" => Word(Special::LanesBelow),
        "lanemask_le" => Word(Special::LanesBelowOrEqual),
        "lanemask_gt" => Word(Special::LanesAbove),
        "lanemask_ge" => Word(Special::LanesAboveOrEqual),
        "warpid" => Word(Special::WarpId),
        "nwarpid" => Word(Special::WarpsPerSm),
        "smid" => Word(Special::SmId),
        "nsmid" => Word(Special::SmCount),
        "gridid" => Wide(Special::GridId),
        "clock" => Word(Special::Clock),
        "clock_hi" => Upper(Special::Clock),
        "clock64" => Wide(Special::Clock),
        "globaltimer" => Wide(Special::Nanoseconds),
        "globaltimer_lo" => Word(Special::Nanoseconds),
        "globaltimer_hi" => Upper(Special::Nanoseconds),
        "dynamic_smem_size" => Word(Special::DynamicSharedBytes),
        "total_smem_size" => Word(Special::TotalSharedBytes),
        // It is 0 unless a kernel could launch the graph that runs it.
        "current_graph_exec" => Constant(Ty::U64, 0),
        "aggr_smem_size" => Sum(Special::TotalSharedBytes, Special::ReservedSharedBytes),
        "reserved_smem_offset_begin" | "reserved_smem_offset_0" => Constant(Ty::U32, 0),
        "reserved_smem_offset_1" => Constant(Ty::U32, GROUP_SCRATCH_OFFSET),
        "reserved_smem_offset_end" | "reserved_smem_offset_cap" => Word(Special::ReservedSharedBytes),
        // Nothing starts the performance counters.
        _ if numbered("%pm", "", 8).is_some() => Constant(Ty::U32, 0),
        _ if numbered("%pm", "_64", 8).is_some() => Constant(Ty::U64, 0),
        _ => Word(Special::Environment(numbered("%envreg", "", 32)?)),
    })
}

pub fn is_special(name: &str) -> bool {
    find(name).is_some()
}

/// The operand's value, if it is a special register. With `may_narrow`, `ty` may have fewer bits than the register.
pub(in crate::translate) fn read<'a>(
    t: &mut Translator<'a>,
    operand: &Operand<'a>,
    ty: Ty,
    may_narrow: bool,
) -> Result<Option<Value>> {
    let Form::Name(Reference { name, selector, offset: 0, not: false, minus: false, .. }) = operand.form else {
        return Ok(None);
    };
    let Some(register) = find(name).filter(|_| t.find(name).is_none()) else { return Ok(None) };
    let (narrowest, bits) = match register {
        Register::Vector(_) => (16, 32),
        Register::Wide(Special::GridId) => (16, 64),
        Register::Word(_) | Register::Upper(_) | Register::Sum(..) => (32, 32),
        Register::Wide(_) => (64, 64),
        Register::Predicate(_) => (1, 1),
        Register::Constant(ty, _) => (ty.bits(), ty.bits()),
    };
    if ty.is_float() || ty.bits() > bits || ty.bits() < narrowest && !may_narrow {
        return invalid(operand.at, format!("`{name}` cannot be read as a `{ty}`"));
    }
    let mut special = |special, class| t.value(Op::Special(special), &[], class);
    Ok(Some(match (register, selector.map(lane_index)) {
        (Register::Vector(_), Some(Some(3))) => t.word(0),
        (Register::Constant(_, value), None) => t.builder.constant(ty.class(), value.into()),
        (Register::Sum(first, second), None) => {
            let terms = [special(first, Class::Word), special(second, Class::Word)];
            t.int(IntOp::Add, Type::U32, &terms)
        }
        (Register::Vector(axes), Some(Some(axis))) => special(axes(axis as u8), Class::Word),
        (Register::Word(which) | Register::Wide(which), None) => special(which, ty.class()),
        (Register::Upper(which), None) => {
            let whole = special(which, Class::Wide);
            t.half(whole, 1)
        }
        (Register::Predicate(which), None) => {
            let number = special(which, Class::Word);
            t.compare_with_zero(Comparison::Ne, Type::U32, false, number)
        }
        (Register::Vector(_), _) => return invalid(operand.at, format!("`{name}` needs `.x`, `.y` or `.z`")),
        _ => return invalid(operand.at, format!("`{name}` has no parts")),
    }))
}
