//! `OpVariable`.

use rspirv::spirv::{Decoration, StorageClass};
use warploom_ir::op::{BarrierOp, Op, Symbol};
use warploom_ir::source::Role;
use warploom_ir::{Class, Local, Space, Type, Value, Variable, VariableId};

use super::Translator;
use super::constants::Content;
use super::pointer::Pointer;
use super::values::Item;
use crate::binary::{Id, Instruction};
use crate::error::{OrInvalid, Result, require, unsupported};

impl Translator<'_> {
    fn class_of(&self, variable: Instruction) -> Result<StorageClass> {
        let class = StorageClass::from_u32(variable.operand(0)?).or_invalid("the storage class is unknown")?;
        let is_pointers = matches!(self.ty(variable.ty)?.shape, crate::module::Shape::Pointer(it) if it == class);
        require(is_pointers, "a variable's storage class is not that of its type").map(|()| class)
    }

    pub(super) fn align_of(&self, variable: Instruction) -> Result<u64> {
        let asked = self.outline.decoration(variable.id, Decoration::Alignment).unwrap_or(1);
        require(asked.is_power_of_two() && asked <= 1 << 16, "an alignment is not a power of two up to 65536")?;
        Ok(self.pointee(variable.ty)?.align.max(asked.into()).max(4))
    }

    /// Of offsets within the spaces on the chip.
    fn offset_class(&self) -> Class {
        if self.outline.is_physical { Class::Wide } else { Class::Word }
    }

    /// To be called in the prologue.
    pub(super) fn global_variable(&mut self, i: Instruction) -> Result<Item> {
        use StorageClass::*;
        let pointer = match self.class_of(i)? {
            Private => self.local(i)?,
            class @ (Input | Output) if self.packet.is_some() => self.stage_variable(i, class == Output)?,
            Input => self.builtin_variable(i)?,
            Workgroup => self.shared(i)?,
            class @ (CrossWorkgroup | UniformConstant) if self.outline.is_physical => {
                self.program_variable(i, class)?
            }
            PushConstant => self.new_pointer(i.ty, self.e.word(0), 4)?,
            class @ (Uniform | StorageBuffer | UniformConstant) => self.descriptor_variable(i, class)?,
            class => return unsupported(format!("a variable of the storage class {class:?}")),
        };
        let item = Item::Pointer(pointer);
        let variables = self.name_variable(i.id, &item, Role::Local);
        self.kernel.scopes.globals.extend(variables);
        Ok(item)
    }

    pub(super) fn function_variable(&mut self, i: Instruction) -> Result {
        require(self.class_of(i)? == StorageClass::Function, "a function's variable needs the class Function")?;
        let pointer = self.local(i)?;
        self.frame.items.insert(i.id, Item::Pointer(pointer));
        self.name_own(i.id, Role::Local);
        Ok(())
    }

    pub(super) fn builtin_variable(&mut self, i: Instruction) -> Result<Pointer> {
        let (pointer, values) = (self.local(i)?, self.builtin(i)?);
        self.store(&pointer, &values).map(|()| pointer)
    }

    pub(super) fn local(&mut self, i: Instruction) -> Result<Pointer> {
        let (pointee, align) = (self.pointee(i.ty)?, self.align_of(i)?);
        let pointer = self.new_pointer(i.ty, self.stack_space(self.outline.name(i.id), pointee.size, align), align)?;
        if let Ok(initial) = i.operand(1) {
            let values = self.data_of(initial, &pointee)?;
            self.store(&pointer, &values)?;
        }
        Ok(pointer)
    }

    pub(super) fn stack_space(&self, name: String, size: u64, align: u64) -> Value {
        let local = self.e.builder().local(Local { name, size: size as u32, align: align as u32, ..Local::default() });
        self.e.op(Op::AddressOf(Symbol::Local(local)), &[], &[self.offset_class()])[0]
    }

    pub(super) fn allocate(&mut self, name: String, space: Space, size: u64, align: u64) -> VariableId {
        let (initial, relocations) = Default::default();
        self.variables.push(Variable {
            name,
            space,
            size,
            align,
            dynamic: false,
            managed: false,
            initial,
            relocations,
        });
        VariableId::new(self.variables.len() - 1)
    }

    pub(super) fn address_of(&self, variable: VariableId, class: Class) -> Value {
        self.e.op(Op::AddressOf(Symbol::Variable(variable)), &[], &[class])[0]
    }

    /// Kernels of one module share it. Says whether it is new.
    pub(super) fn allocate_once(&mut self, i: Instruction, space: Space) -> Result<(VariableId, bool)> {
        if let Some(&known) = self.allocated.get(&i.id) {
            return Ok((known, false));
        }
        let variable = self.allocate(self.outline.name(i.id), space, self.pointee(i.ty)?.size, self.align_of(i)?);
        self.allocated.insert(i.id, variable);
        Ok((variable, true))
    }

    fn shared(&mut self, i: Instruction) -> Result<Pointer> {
        let (e, pointee) = (self.e, self.pointee(i.ty)?);
        if self.outline.decoration(pointee.id, Decoration::Block).is_some() {
            return unsupported("workgroup memory with an explicit layout");
        }
        let (variable, _) = self.allocate_once(i, Space::Shared)?;
        let pointer = self.new_pointer(i.ty, self.address_of(variable, self.offset_class()), self.align_of(i)?)?;
        if let (Ok(initial), false) = (i.operand(1), self.outline.is_physical) {
            require(self.is_zeros(initial), "workgroup memory can only start as zeros")?;
            let words = pointee.size.div_ceil(4);
            self.variables[variable.index()].size = 4 * words;
            e.for_each(Type::U32, [self.local_index(), e.word(words as u32), self.threads()], |index| {
                let mut word = pointer.clone();
                word.step(None, index, 4);
                self.store_leaves(&word, &[(Type::U32, 0)], &[e.word(0)])
            })?;
            self.barrier();
        }
        Ok(pointer)
    }

    pub(super) fn barrier(&self) {
        self.e.op(Op::Barrier(BarrierOp::Sync { aligned: true }), &[self.e.word(0); 2], &[]);
    }

    pub(super) fn is_zeros(&self, id: Id) -> bool {
        self.constants.get(&id).is_some_and(|constant| matches!(constant.content, Content::Zeros))
    }
}
