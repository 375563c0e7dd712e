//! Loads and stores, and the tests that keep them inside their buffers.

use rspirv::spirv::{MemoryAccess, Op as SpirvOp};
use warploom_ir::op::{Access, CachePolicy, Comparison, IntOp, MemoryOp, Op, Order, Service};
use warploom_ir::{Class, Space, Type, Value};

use super::Translator;
use super::pointer::{Buffer, Origin, Pointer};
use crate::Bounds;
use crate::binary::Instruction;
use crate::emit::unsigned;
use crate::error::{Result, require};
use crate::module::Shape;

/// The most that one access moves.
pub const WIDEST: u64 = 16;
/// A longer copy is a loop.
const MOST_UNROLLED_PIECES: u64 = 64;

/// Scalars of one size that one access moves.
#[derive(Clone, Copy)]
pub struct Run {
    pub ty: Type,
    pub count: usize,
    /// From where the pointer points.
    pub offset: u64,
}

impl Run {
    fn bytes(self) -> u64 {
        u64::from(self.ty.bytes()) * self.count as u64
    }
}

impl Translator<'_> {
    /// With what the memory operands at that place say of it.
    pub(super) fn pointer_for(&mut self, i: Instruction, place: usize, operands: usize) -> Result<Pointer> {
        let mut pointer = self.pointer(i.operand(place)?)?;
        let flags = MemoryAccess::from_bits_retain(i.operand(operands).unwrap_or(0));
        pointer.is_coherent |= flags.intersects(
            MemoryAccess::VOLATILE | MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE,
        ) && (pointer.space != Space::Shared || flags.contains(MemoryAccess::VOLATILE));
        if flags.contains(MemoryAccess::ALIGNED) {
            let align = u64::from(i.operand(operands + 1)?);
            require(align.is_power_of_two(), "its alignment is not a power of two")?;
            if pointer.constant % align == 0 {
                pointer.align = pointer.align.max(align);
            }
            if align < pointer.pointee.number().map_or(1, |ty| ty.bytes().into()) {
                pointer.is_packed = true;
            }
        }
        Ok(pointer)
    }

    fn runs(&self, pointer: &Pointer, leaves: &[(Type, u64)]) -> Vec<Run> {
        let (mut runs, mut rest) = (Vec::new(), leaves);
        let stored = |ty: Type| unsigned(self.stored_type(ty).bits());
        while let Some(&(first, offset)) = rest.first() {
            let run = |count| Run { ty: stored(first), count, offset };
            let fits = |run: &Run| {
                let places = (offset..).step_by(run.ty.bytes() as usize);
                let follows =
                    rest.iter().zip(places).take_while(|&(&(ty, at), place)| (stored(ty), at) == (run.ty, place));
                run.bytes() <= WIDEST.min(pointer.align)
                    && pointer.constant.wrapping_add(offset) % run.bytes() == 0
                    && follows.take(run.count).count() == run.count
            };
            let run = [4, 2].map(run).into_iter().find(fits).unwrap_or(run(1));
            rest = &rest[run.count..];
            runs.push(run);
        }
        runs
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Result<Vec<Value>> {
        self.load_leaves(pointer, &pointer.pointee.leaves(pointer.spacing)?)
    }

    pub(super) fn load_leaves(&mut self, pointer: &Pointer, leaves: &[(Type, u64)]) -> Result<Vec<Value>> {
        if let Origin::Record(varying) = pointer.origin {
            return self.load_record(pointer, varying, leaves);
        }
        let (e, mut values) = (self.e, Vec::new());
        for run in self.runs(pointer, leaves) {
            values.extend(match pointer.origin {
                Origin::Buffer(buffer)
                    if buffer.slot.is_fixed && pointer.terms.is_empty() && self.settings.bounds != Bounds::Reported =>
                {
                    self.in_prologue(|t| Ok(t.load_uniform(pointer, buffer, run)))?
                }
                _ if pointer.is_packed && run.ty != Type::U8 => {
                    let bytes = Vec::from_iter((run.offset..run.offset + run.bytes()).map(|offset| (Type::U8, offset)));
                    e.regroup(&self.load_leaves(pointer, &bytes)?, 8, run.ty.bits())
                }
                _ => self.access(pointer, run, MemoryOp::Load, &[], run.count),
            });
        }
        let as_leaf = |(value, &(ty, _)): (Value, &(Type, u64))| {
            if ty == Type::Pred { e.compare_to(Comparison::Ne, Type::U32, value, 0) } else { value }
        };
        Ok(values.into_iter().zip(leaves).map(as_leaf).collect())
    }

    /// It happens whether or not the shader comes to it, so outside the buffer it reads zeros from elsewhere.
    fn load_uniform(&mut self, pointer: &Pointer, buffer: Buffer, run: Run) -> Vec<Value> {
        let (e, offset) = (self.e, pointer.constant.wrapping_add(run.offset));
        let key = (pointer.base, offset, run.ty, run.count);
        if let Some(values) = self.kernel.uniforms.get(&key) {
            return values.clone();
        }
        let address = e.select(self.is_inside(pointer, buffer, run), self.add(pointer.base, offset), self.zeros());
        let access = Access { cache: CachePolicy::ReadOnly, ..Access::plain(Space::Global, run.ty, 0) };
        let values = e.op(Op::Memory(MemoryOp::Load(access)), &[address], &vec![run.ty.class(); run.count]).to_vec();
        self.kernel.uniforms.insert(key, values.clone());
        values
    }

    pub(super) fn store(&mut self, pointer: &Pointer, values: &[Value]) -> Result {
        let leaves = pointer.pointee.leaves(pointer.spacing)?;
        if let Origin::Record(varying) = pointer.origin {
            return self.store_record(pointer, varying, &leaves, values);
        }
        self.note_store(pointer, &leaves);
        self.store_leaves(pointer, &leaves, values)
    }

    pub(super) fn store_leaves(&self, pointer: &Pointer, leaves: &[(Type, u64)], values: &[Value]) -> Result {
        let e = self.e;
        require(!matches!(pointer.space, Space::Param | Space::Constant), "it writes to what can only be read")?;
        require(leaves.len() == values.len(), "its value does not fit its pointer")?;
        let stored = |&value| if e.class(value) == Class::Pred { e.select(value, e.word(1), e.word(0)) } else { value };
        let mut values = values.iter().map(stored);
        for run in self.runs(pointer, leaves) {
            let values = Vec::from_iter(values.by_ref().take(run.count));
            if pointer.is_packed && run.ty != Type::U8 {
                let bytes = Vec::from_iter((run.offset..run.offset + run.bytes()).map(|offset| (Type::U8, offset)));
                self.store_leaves(pointer, &bytes, &e.regroup(&values, run.ty.bits(), 8))?;
            } else {
                self.access(pointer, run, MemoryOp::Store, &values, 0);
            }
        }
        Ok(())
    }

    /// Gives so many results, which are zeros if the access is left out.
    pub(super) fn access(
        &self,
        pointer: &Pointer,
        run: Run,
        op: impl Fn(Access) -> MemoryOp,
        operands: &[Value],
        results: usize,
    ) -> Vec<Value> {
        let (e, offset, results) = (self.e, pointer.constant.wrapping_add(run.offset), vec![run.ty.class(); results]);
        let near = i32::try_from(offset as i64).unwrap_or(0);
        let mut access = Access::plain(pointer.space, run.ty, near);
        if pointer.is_coherent && !matches!(pointer.space, Space::Local | Space::Param | Space::Constant) {
            (access.order, access.volatile) = (Order::Relaxed, true);
        }
        let op = op(access);
        let address = self.add(self.sum_of_terms(pointer, pointer.base), offset.wrapping_sub(near as u64));
        let make = || e.op(Op::Memory(op), &[&[address], operands].concat(), &results).to_vec();
        let checked = || match pointer.origin {
            Origin::Texel => {
                e.either(e.compare_to(Comparison::Ne, Type::U64, pointer.base, 0), make, || e.zeros(&results))
            }
            Origin::Buffer(buffer) if self.settings.bounds != Bounds::Unchecked => {
                e.either(self.is_inside(pointer, buffer, run), make, || {
                    if self.settings.bounds == Bounds::Reported {
                        let offset = self.sum_of_terms(pointer, e.wide(offset));
                        let args = [offset, e.word(run.bytes() as u32), buffer.bytes, e.wide(buffer.slot.number)];
                        e.op(Op::Service(Service::Overrun { writes: !matches!(op, MemoryOp::Load(_)) }), &args, &[]);
                    }
                    e.zeros(&results)
                })
            }
            _ => make(),
        };
        let writes_memory = pointer.space == Space::Global && !matches!(op, MemoryOp::Load(_));
        if writes_memory { self.unless_helper(&results, checked) } else { checked() }
    }

    /// All but the last comparison is the same for a whole launch.
    fn is_inside(&self, pointer: &Pointer, Buffer { bytes, .. }: Buffer, run: Run) -> Value {
        let (e, start) = (self.e, pointer.constant.wrapping_add(run.offset));
        let end = u32::try_from(start).ok().and_then(|start| start.checked_add(run.bytes() as u32));
        match (&pointer.terms[..], end) {
            (&[(index, stride)], Some(end)) if e.class(index) == Class::Word && stride > 1 => {
                let spare = e.int_by(IntOp::Div, Type::U32, e.int_by(IntOp::Sub, Type::U32, bytes, end.into()), stride);
                let is_empty = e.compare_to(Comparison::Lt, Type::U32, bytes, end.into());
                let count = e.select(is_empty, e.word(0), e.int_by(IntOp::Add, Type::U32, spare, 1));
                e.compare(Comparison::Lt, Type::U32, index, count)
            }
            _ => {
                let starts = e.int_by(IntOp::Sub, Type::S64, e.resize(Type::U64, Type::U32, bytes), run.bytes() - 1);
                let starts = e.int_by(IntOp::Max, Type::S64, starts, 0);
                e.compare(Comparison::Lt, Type::U64, self.sum_of_terms(pointer, e.wide(start)), starts)
            }
        }
    }

    pub(super) fn memory_operation(&mut self, i: Instruction) -> Result {
        match i.op {
            SpirvOp::Load => {
                let pointer = self.pointer_for(i, 0, 1)?;
                require(self.ty(i.ty)?.matches(&pointer.pointee), "its pointer is to another type")?;
                let values = self.load(&pointer)?;
                self.define(i, values)
            }
            SpirvOp::Store => {
                let pointer = self.pointer_for(i, 0, 2)?;
                let values = self.data_of(i.operand(1)?, &pointer.pointee)?;
                self.store(&pointer, &values)
            }
            SpirvOp::CopyMemory => {
                let (to, from) = (self.pointer(i.operand(0)?)?, self.pointer(i.operand(1)?)?);
                require(to.pointee.matches(&from.pointee), "its pointers are to different types")?;
                let values = self.load(&from)?;
                self.store(&to, &values)
            }
            SpirvOp::CopyMemorySized => {
                let (to, from) = (self.pointer(i.operand(0)?)?, self.pointer(i.operand(1)?)?);
                let is_aligned = i.operand(3).is_ok_and(|flags| flags & MemoryAccess::ALIGNED.bits() != 0);
                let align = if is_aligned { i.operand(4)?.min(i.operand(6).unwrap_or(u32::MAX)) } else { 1 };
                let bytes = self.integer_as(i.operand(2)?, Type::U64)?;
                self.copy_bytes(&to, &from, bytes, align.into())
            }
            _ => self.array_length(i),
        }
    }

    pub(super) fn copy_bytes(&mut self, to: &Pointer, from: &Pointer, bytes: Value, align: u64) -> Result {
        let (e, known) = (self.e, self.e.known(bytes));
        // Private variables are mostly words, and stay in registers only if they are copied as those.
        let piece = 1 << (known.unwrap_or(1) | align | 4).trailing_zeros();
        let leaf = [(unsigned(8 * piece as u32), 0)];
        let mut copy = |offset: Value| {
            let [mut to, mut from] = [to, from].map(Pointer::clone);
            [&mut to, &mut from].into_iter().for_each(|pointer| pointer.step(e.known(offset), offset, 1));
            let value = self.load_leaves(&from, &leaf)?;
            self.store_leaves(&to, &leaf, &value)
        };
        match known {
            Some(bytes) if bytes / piece <= MOST_UNROLLED_PIECES => {
                (0..bytes).step_by(piece as usize).try_for_each(|at| copy(e.wide(at)))
            }
            _ => e.for_each(Type::U64, [e.wide(0), bytes, e.wide(piece)], copy),
        }
    }

    fn array_length(&mut self, i: Instruction) -> Result {
        let (e, [buffer, member]) = (self.e, i.take()?);
        let pointer = self.pointer(buffer)?;
        let member =
            if let Shape::Struct(members) = &pointer.pointee.shape { members.get(member as usize) } else { None };
        let (Origin::Buffer(buffer), Some((start, &Shape::Array { stride: stride @ 1.., .. }))) =
            (pointer.origin, member.map(|member| (member.offset, &member.ty.shape)))
        else {
            return crate::error::invalid("it needs the last member of a buffer");
        };
        let bytes = e.int_by(IntOp::Sub, Type::U32, e.int_by(IntOp::Max, Type::U32, buffer.bytes, start), start);
        let ty = self.result_type(i, super::values::Kind::Integer)?;
        self.define_numbers(i, ty, [e.resize(ty, Type::U32, e.int_by(IntOp::Div, Type::U32, bytes, stride))])
    }
}
