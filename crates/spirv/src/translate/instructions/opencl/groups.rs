//! What a whole work-group does together.

use rspirv::spirv::{Op, Scope};
use warploom_ir::op::{Comparison, IntOp};
use warploom_ir::{Space, Type};

use crate::binary::Instruction;
use crate::emit::signed;
use crate::error::{OrInvalid, Result, unsupported};
use crate::translate::Translator;
use crate::translate::values::{Kind, Numbers};

impl Translator<'_> {
    pub(in crate::translate::instructions) fn group_operation(&mut self, i: Instruction) -> Result {
        let own = Instruction { operands: i.from(1), ..i };
        match (i.op, self.scope(i.operand(0)?)?) {
            (Op::GroupAsyncCopy, Scope::Workgroup) => self.copy_together(own),
            (Op::GroupWaitEvents, Scope::Workgroup) => {
                self.barrier();
                Ok(())
            }
            (_, Scope::Workgroup) if self.outline.is_physical => self.collective(own),
            (Op::GroupAsyncCopy | Op::GroupWaitEvents, _) => unsupported("a copy by anything but a work-group"),
            _ => self.subgroup_operation(i),
        }
    }

    fn copy_together(&mut self, i: Instruction) -> Result {
        let (e, [to, from, count, stride, event]) = (self.e, i.take()?);
        let (count, stride) = (self.integer_as(count, Type::U32)?, self.integer_as(stride, Type::U32)?);
        let mut ends = [self.pointer(to)?, self.pointer(from)?];
        let (bytes, align) = (ends[0].pointee.size, ends[0].pointee.align);
        e.for_each(Type::U32, [self.local_index(), count, self.threads()], |index| {
            for end in &mut ends {
                end.step(
                    None,
                    if end.space == Space::Shared { index } else { e.int(IntOp::MulLow, Type::U32, &[index, stride]) },
                    bytes,
                );
            }
            self.copy_bytes(&ends[0], &ends[1], e.wide(bytes), align)
        })?;
        let event = self.data(event)?.values;
        self.define(i, event)
    }

    fn collective(&mut self, i: Instruction) -> Result {
        use Op::*;
        let e = self.e;
        if matches!(i.op, GroupAll | GroupAny) {
            let (holds, name) =
                (self.scalar(i.operand(0)?, Kind::Boolean)?.1, if i.op == GroupAll { "all" } else { "any" });
            let operand = (Type::S32, e.select(holds, e.word(1), e.word(0)));
            let answer =
                self.call_library(Type::U32, &[operand], |words| format!("return work_group_{name}({});", words[0]))?;
            return self.define(i, vec![e.compare_to(Comparison::Ne, Type::U32, answer, 0)]);
        }
        let (name, value, others) = if i.op == GroupBroadcast {
            let Numbers { ty, values } = self.numbers(i.operand(1)?, Kind::Integer)?;
            ("broadcast".to_owned(), i.operand(0)?, Vec::from_iter(values.into_iter().map(|id| (ty, id))))
        } else {
            let kind = ["reduce", "scan_inclusive", "scan_exclusive"]
                .get(i.operand(0)? as usize)
                .or_invalid("its operation is unknown")?;
            let op = match i.op {
                GroupIAdd | GroupFAdd => "add",
                GroupFMin | GroupUMin | GroupSMin => "min",
                _ => "max",
            };
            (format!("{kind}_{op}"), i.operand(1)?, Vec::new())
        };
        let Numbers { ty, values } = self.any_numbers(value)?;
        let read_as = if matches!(i.op, GroupSMin | GroupSMax) { signed(ty) } else { ty };
        let call = |value| {
            self.call_library(ty, &[&[(read_as, value)], &others[..]].concat(), |words| {
                format!("return work_group_{name}({});", words.join(", "))
            })
        };
        let results = values.into_iter().map(call).collect::<Result<Vec<_>>>()?;
        self.define_numbers(i, ty, results)
    }
}
