//! `printf`, `malloc`, `free` and `assert` in kernels.

use warploom_ir::op::Service;

use super::general::Then;
use super::{Core, Group, Outcome, Warp, each, trouble};
use crate::code::General;
use crate::run::unflatten;
use crate::{FaultKind, printf};

/// An assertion's texts are cut off here.
const LONGEST_TEXT: u64 = 1 << 16;

impl Core<'_> {
    pub(super) fn service(&mut self, warp: &mut Warp, service: Service, step: &General, group: Group) -> Outcome<Then> {
        let (run, machine) = (self.run, self.run.machine);
        for lane in each(group.lanes) {
            let args: [u64; 4] = self.args(step, lane);
            let result = match service {
                Service::Printf | Service::PrintDescribed => {
                    let read = &mut |address, into: &mut [u8]| self.read_bytes(warp, lane, address, into);
                    let (text, result) = match service {
                        Service::Printf => printf::format(args[0], args[1], read)?,
                        _ => printf::format_described(machine.memory.constant_base(), args[0], args[1], read)?,
                    };
                    run.print(self.block.id, text);
                    result.into()
                }
                Service::Malloc | Service::AlignedMalloc => {
                    let align = if service == Service::Malloc { 1 } else { args[1] };
                    machine.heap.allocate(&machine.memory, run.launch.heap_bytes, args[0], align).unwrap_or(0)
                }
                Service::Free if args[0] == 0 || machine.heap.free(&machine.memory, args[0]) => 0,
                Service::Free => {
                    let cause =
                        format!("free of {:#x}, which no kernel's malloc returned, or which was freed before", args[0]);
                    return trouble(FaultKind::IllegalAddress, lane, cause);
                }
                Service::Overrun { .. } => 0,
                Service::AssertFail => {
                    self.report_assertion(warp, lane, args)?;
                    0
                }
            };
            self.give(step, lane, &[result]);
        }
        if service == Service::AssertFail {
            self.exit(warp, group);
            return Ok(Then::Reschedule);
        }
        Ok(Then::GoOn)
    }

    fn report_assertion(&mut self, warp: &mut Warp, lane: u32, [message, file, line, function]: [u64; 4]) -> Outcome {
        let thread = warp.index * self.run.warp_width + lane;
        let ([bx, by, bz], [tx, ty, tz]) = (self.block.id, unflatten(thread.into(), self.run.launch.block));
        let [message, file, function] = [message, file, function].map(|address| self.read_text(warp, lane, address));
        let text = format!(
            "{}:{line}: {}: block: [{bx},{by},{bz}], thread: [{tx},{ty},{tz}] Assertion `{}` failed.",
            file?, function?, message?
        );
        self.run.fail_assertion(self.block.id, thread, text);
        Ok(())
    }

    fn read_text(&mut self, warp: &mut Warp, lane: u32, address: u64) -> Outcome<String> {
        let mut text = Vec::new();
        for offset in (0..LONGEST_TEXT).take_while(|_| address != 0) {
            let mut byte = [0];
            self.read_bytes(warp, lane, address.wrapping_add(offset), &mut byte)?;
            if byte == [0] {
                break;
            }
            text.extend(byte);
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}
