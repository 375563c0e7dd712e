//! OpenCL's variables at program scope, which have their first values before any kernel runs.

use rspirv::spirv::{Op, StorageClass};
use warploom_ir::{Class, Relocation, RelocationTarget, Space, VariableId};

use super::Translator;
use super::constants::Content;
use super::pointer::Pointer;
use super::values::Item;
use crate::binary::{Id, Instruction};
use crate::error::{Result, require, unsupported};
use crate::module::Spacing;

/// Bits, or an offset from a variable.
type Scalar = (Option<VariableId>, u64);

impl Translator<'_> {
    pub(super) fn program_variable(&mut self, i: Instruction, class: StorageClass) -> Result<Pointer> {
        let space = if class == StorageClass::UniformConstant { Space::Constant } else { Space::Global };
        let (variable, is_new) = self.allocate_once(i, space)?;
        let address = self.address_of(variable, Class::Wide);
        self.kernel.addresses.insert(address, variable);
        if let Some(initial) = i.operand(1).ok().filter(|&initial| is_new && !self.is_zeros(initial)) {
            let pointee = self.pointee(i.ty)?;
            self.data_of(initial, &pointee)?;
            let scalars = self.scalars_of(initial)?;
            let own = &mut self.variables[variable.index()];
            for ((ty, offset), (target, bits)) in pointee.leaves(Spacing::default())?.into_iter().zip(scalars) {
                let place = offset as usize..(offset + u64::from(ty.bytes())) as usize;
                require(place.end as u64 <= pointee.size, "a variable's parts lie outside it")?;
                own.initial.resize(own.initial.len().max(place.end), 0);
                own.initial[place].copy_from_slice(&bits.to_le_bytes()[..ty.bytes() as usize]);
                let relocation = |target| Relocation { offset, bytes: 8, shift: 0, target, addend: bits as i64 };
                own.relocations.extend(target.map(RelocationTarget::Variable).map(relocation));
            }
        }
        self.new_pointer(i.ty, address, self.align_of(i)?)
    }

    /// Of a constant or a variable that has been evaluated already, and so does not nest without end.
    fn scalars_of(&mut self, id: Id) -> Result<Vec<Scalar>> {
        if let Some(&Content::Deferred(place)) = self.constants.get(&id).map(|constant| &constant.content)
            && let composite = self.outline.globals[place]
            && composite.op != Op::SpecConstantOp
        {
            return Ok(composite
                .operands
                .iter()
                .map(|&part| self.scalars_of(part))
                .collect::<Result<Vec<_>>>()?
                .concat());
        }
        let scalars = match self.item(id)? {
            Item::Data(data) => data.values.into_iter().map(|value| Some((None, self.e.known(value)?))).collect(),
            Item::Pointer(pointer) => {
                self.kernel.addresses.get(&pointer.base).map(|&it| vec![(Some(it), pointer.constant)])
            }
        };
        scalars.map_or_else(
            || unsupported("a variable that starts with a generic address, or with arithmetic on an address,"),
            Ok,
        )
    }
}
