//! Takes local variables out of a thread's memory.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use warploom_ir::op::{Alu, MemoryOp, Op, Symbol};
use warploom_ir::{Assignments, BlockId, Function, Instruction, LocalId, Space, Variable, VariableId};

use super::addresses::Addresses;

const LARGEST_TABLE: u32 = 1 << 20;

/// Makes values of those that are only reached at constant offsets, in pieces that do not overlap. Says whether it did.
pub fn promote(function: &mut Function) -> bool {
    let addresses = Addresses::new(function);
    let fits = with_separate_cells(function, &addresses);
    let (mut assignments, mut variables, mut latest) =
        (Assignments::default(), FxHashMap::default(), FxHashMap::default());
    for block in (0..function.blocks.len()).map(BlockId::new) {
        latest.clear();
        let mut kept = Vec::new();
        for instruction in std::mem::take(&mut function.blocks[block.index()].instructions) {
            let Some(touch) = addresses.touch(&instruction).filter(|touch| fits[touch.local]) else {
                kept.push(instruction);
                continue;
            };
            let class = touch.access.ty.class();
            for (offset, value) in touch.cells(function).into_iter().flatten() {
                let variable = *variables.entry((touch.local, offset)).or_insert_with(|| assignments.variable(class));
                if touch.is_store {
                    assignments.writes.push((variable, block, value));
                    latest.insert(variable, value);
                    continue;
                }
                let held = *latest.entry(variable).or_insert_with(|| {
                    let placeholder = function.new_value(class);
                    assignments.reads.push((variable, block, placeholder));
                    placeholder
                });
                kept.push(Instruction {
                    op: Op::Alu(Alu::Copy(class)),
                    args: [held][..].into(),
                    results: [value][..].into(),
                    ..instruction
                });
            }
        }
        function.blocks[block.index()].instructions = kept;
    }
    assignments.resolve(function);
    !variables.is_empty()
}

fn with_separate_cells(function: &Function, addresses: &Addresses) -> Vec<bool> {
    let (mut fits, mut sizes) = (Vec::from_iter(addresses.escapes.iter().map(|escapes| !escapes)), BTreeMap::new());
    for touch in function.instructions().filter_map(|instruction| addresses.touch(instruction)) {
        let bytes = touch.access.ty.bytes();
        let is_alike = |(offset, _)| *sizes.entry((touch.local, offset)).or_insert(bytes) == bytes;
        fits[touch.local] &= touch.cells(function).is_some_and(|mut cells| cells.all(is_alike));
    }
    for ((&(local, offset), bytes), &next) in sizes.iter().zip(sizes.keys().skip(1)) {
        fits[local] &= (local, offset + bytes) <= next;
    }
    fits
}

/// One whose every byte is only ever given one constant becomes constant memory. That is how compilers spell a table.
pub fn make_tables(function: &mut Function, variables: &mut Vec<Variable>) {
    let addresses = Addresses::new(function);
    let may_be =
        |(local, escapes): (&warploom_ir::Local, &bool)| (!escapes && local.size <= LARGEST_TABLE).then(BTreeMap::new);
    let mut tables = Vec::from_iter(function.locals.iter().zip(&addresses.escapes).map(may_be));
    for touch in
        function.instructions().filter_map(|instruction| addresses.touch(instruction)).filter(|touch| touch.is_store)
    {
        tables[touch.local] = tables[touch.local].take().and_then(|mut bytes| {
            for (offset, value) in touch.cells(function)? {
                let mut places =
                    (offset..offset + touch.access.ty.bytes()).zip(function.constant(value)?.to_le_bytes());
                places.all(|(place, byte)| *bytes.entry(place).or_insert(byte) == byte).then_some(())?;
            }
            Some(bytes)
        });
    }
    let mut declare = |(bytes, local): (Option<BTreeMap<u32, u8>>, &warploom_ir::Local)| {
        let (bytes, size, align) = (bytes.filter(|bytes| !bytes.is_empty())?, local.size.into(), local.align.into());
        let initial = (0..local.size).map(|place| bytes.get(&place).copied().unwrap_or(0)).collect();
        let (name, space, relocations) = (local.name.clone(), Space::Constant, Vec::new());
        variables.push(Variable { name, space, size, align, dynamic: false, managed: false, initial, relocations });
        Some(VariableId::new(variables.len() - 1))
    };
    let tables = Vec::from_iter(tables.into_iter().zip(&function.locals).map(&mut declare));
    for block in &mut function.blocks {
        block.instructions.retain_mut(|instruction| {
            let is_in_table = addresses.touch(instruction).is_some_and(|touch| tables[touch.local].is_some());
            match &mut instruction.op {
                Op::Memory(MemoryOp::Load(access)) if is_in_table => access.space = Space::Constant,
                Op::AddressOf(symbol) => {
                    if let Symbol::Local(local) = *symbol {
                        *symbol = tables[local.index()].map_or(*symbol, Symbol::Variable);
                    }
                }
                _ => return !is_in_table,
            }
            true
        });
    }
}

/// They would take room on the stack.
pub fn drop_unused(function: &mut Function) {
    let (all, mut renamed) = (std::mem::take(&mut function.locals), FxHashMap::default());
    for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
        if let Op::AddressOf(Symbol::Local(local)) = &mut instruction.op {
            *local = *renamed.entry(*local).or_insert_with(|| {
                function.locals.push(all[local.index()].clone());
                LocalId::new(function.locals.len() - 1)
            });
        }
    }
}
