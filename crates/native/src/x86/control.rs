//! Jumps, calls, and the passing of the host thread from warp to warp.

use std::mem::offset_of;

use super::*;
use crate::layout::{Common, Verdict, WarpHead};
use crate::low::{Int, Label, SiteId};

const SAVED: i32 = offset_of!(Common, saved) as i32;
const BLOCK: i32 = offset_of!(Common, block) as i32;
const HAS_ARRIVAL: i32 = offset_of!(Common, has_arrival) as i32;
const RESUME: i32 = offset_of!(WarpHead, resume) as i32;
const BUDGET: i32 = offset_of!(WarpHead, budget) as i32;
/// Those that a C function takes its arguments in.
const ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];

pub(super) struct Target {
    label: DynamicLabel,
    at: u32,
    /// One forward jump is the only way here, so the registers are as that left them.
    is_private: bool,
    registers: Registers,
}

pub(super) fn targets(code: &Code, asm: &mut VecAssembler<X64Relocation>) -> Vec<Target> {
    let target =
        |_| Target { label: asm.new_dynamic_label(), at: 0, is_private: false, registers: Registers::default() };
    let (mut targets, mut ways) = ((0..code.labels).map(target).collect::<Vec<_>>(), vec![0; code.labels as usize]);
    code.insts.iter().filter_map(Inst::target).for_each(|to| ways[to.0 as usize] += 1);
    for (at, inst) in code.insts.iter().enumerate() {
        if let Op::Label(Label(label)) = inst.op {
            let is_fallen_into = at == 0 || code.insts[at - 1].falls_through();
            let target = &mut targets[label as usize];
            (target.at, target.is_private) = (at as u32, ways[label as usize] == 1 && !is_fallen_into);
        }
    }
    targets
}

impl<'a> Emitter<'a> {
    /// The code around the kernel's: a C function of the common area, which sweeps over the warps until all are done.
    pub(super) fn frame(&mut self, turn: i32, warps: usize) -> Entries {
        let [sweep, out, start] = self.new_labels();
        asm!(self
            ; push rbx; push rbp; push r12; push r13; push r14; push r15; push rax
            ; mov rbx, rdi
            ; mov r15, [rbx + offset_of!(Common, shared) as i32]
            ; =>sweep
            ; mov DWORD [rbx + HAS_ARRIVAL], 0
            ; mov rbp, [rbx + offset_of!(Common, first_warp) as i32]
            ; jmp QWORD [rbp + RESUME]
        );
        let end_of_sweep = self.asm.offset().0;
        asm!(self
            ; cmp DWORD [rbx + offset_of!(Common, is_last_sweep) as i32], 0
            ; jne =>out
            ; cmp DWORD [rbx + HAS_ARRIVAL], 0
            ; jne =>sweep
            ; mov rax, [rbx + BLOCK]
            ; cmp rax, [rbx + offset_of!(Common, last_in_row) as i32]
            ; jae =>out
            ; inc rax
            ; mov [rbx + BLOCK], rax
            ; mov rbp, [rbx + offset_of!(Common, first_warp) as i32]
            ; lea rax, [=>start]
        );
        (0..warps as i32).for_each(|warp| asm!(self; mov [rbp + RESUME + warp * self.homes.warp_bytes as i32], rax));
        asm!(self
            ; jmp =>start
            ; =>out
            ; vzeroupper
            ; pop rax; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
            ; ret
        );
        self.assistance(out);
        let skip = self.asm.offset().0;
        asm!(self; ->skip:);
        self.next_warp();
        let entries = Entries { start: self.asm.offset().0, skip, end_of_sweep };
        asm!(self; =>start; mov DWORD [rbp + BUDGET], turn);
        entries
    }

    /// Called with a site in `eax`. It keeps the registers, and gives the verdict in `eax` unless that is to leave.
    fn assistance(&mut self, out: DynamicLabel) {
        let [leave] = self.new_labels();
        asm!(self
            ; =>self.assist
            ; mov [rbx + offset_of!(Common, site) as i32], eax
            ; mov [rbx + offset_of!(Common, warp) as i32], rbp
            ; push rsi; push rdi; push r8; push r9; push r10; push r11; push rax
        );
        (0..15u8).for_each(|register| asm!(self; vmovaps [rbx + SAVED + 32 * i32::from(register)], Ry(register)));
        asm!(self; vzeroupper; mov rdi, rbx; call QWORD [rbx + offset_of!(Common, assist) as i32]);
        (0..15u8).for_each(|register| asm!(self; vmovaps Ry(register), [rbx + SAVED + 32 * i32::from(register)]));
        asm!(self
            ; pop rcx; pop r11; pop r10; pop r9; pop r8; pop rdi; pop rsi
            ; cmp eax, Verdict::Leave as i32
            ; je =>leave
            ; ret
            ; =>leave
            ; pop rcx
            ; jmp =>out
        );
    }

    fn next_warp(&mut self) {
        asm!(self; add rbp, self.homes.warp_bytes as i32; jmp QWORD [rbp + RESUME]);
    }

    fn give_way(&mut self, resume: DynamicLabel) {
        asm!(self; lea rax, [=>resume]; mov [rbp + RESUME], rax);
        self.next_warp();
    }

    /// Writes, then or later, a call to the assistant with the registers as they are now.
    pub(super) fn asking(&self, site: SiteId) -> impl FnOnce(&mut Self) + use<'a> {
        let shown = &self.code.shown[site as usize];
        let saves = self.saves(|var| shown.binary_search_by_key(&var.0, |var| var.0).is_ok());
        move |emitter| {
            saves.into_iter().for_each(|save| emitter.save(save));
            asm!(emitter; mov eax, site as i32; call =>emitter.assist);
        }
    }

    /// Readies the registers for a jump, and leaves the flags alone.
    fn depart(&mut self, to: Label) -> DynamicLabel {
        let target = &mut self.labels[to.0 as usize];
        let (label, at) = (target.label, target.at);
        if target.is_private {
            target.registers = self.registers.clone()
        } else {
            self.write_back(at)
        }
        label
    }

    pub(super) fn control(&mut self, inst: &'a Inst) {
        match inst.op {
            Op::Label(Label(label)) => {
                self.write_back(self.at);
                let target = &mut self.labels[label as usize];
                self.registers = std::mem::take(&mut target.registers);
                asm!(self; =>target.label);
            }
            Op::Jump(to) => {
                let to = self.depart(to);
                asm!(self; jmp =>to);
            }
            Op::JumpIf { test, width, holds, to } => {
                self.compare(inst, width);
                let to = self.depart(to);
                match (test, holds) {
                    (Int::Equal, true) => asm!(self; je =>to),
                    (Int::Equal, false) => asm!(self; jne =>to),
                    (Int::Above, true) => asm!(self; ja =>to),
                    (Int::Above, false) => asm!(self; jbe =>to),
                    (_, true) => asm!(self; jg =>to),
                    (_, false) => asm!(self; jle =>to),
                }
            }
            Op::JumpBack(Label(head), site) => {
                self.write_back(self.at);
                let head = self.labels[head as usize].label;
                asm!(self; sub DWORD [rbp + BUDGET], 1; jns =>head);
                self.asking(site)(self);
                asm!(self; cmp eax, Verdict::GoOn as i32; je =>head);
                self.give_way(head);
            }
            Op::Barrier(site) => {
                self.write_back(self.at);
                let [resume] = self.new_labels();
                asm!(self; mov DWORD [rbp + offset_of!(WarpHead, site) as i32], site as i32);
                asm!(self; mov DWORD [rbx + HAS_ARRIVAL], 1);
                self.give_way(resume);
                asm!(self; =>resume);
                self.registers = Registers::default();
            }
            Op::Leave(site) | Op::Assist(site) if !inst.args.is_empty() => {
                let (condition, [leave]) = (self.register(inst.args[0]), self.new_labels());
                asm!(self; test Rd(condition), Rd(condition); jnz =>leave);
                let ask = self.asking(site);
                self.detour(leave, |emitter, _| ask(emitter));
            }
            Op::Leave(site) | Op::Assist(site) => self.asking(site)(self),
            Op::Finish => {
                asm!(self; lea rax, [->skip]; mov [rbp + RESUME], rax);
                self.next_warp();
            }
            Op::CountEffect => asm!(self; add DWORD [rbp + offset_of!(WarpHead, effects) as i32], 1),
            Op::Call(function) => {
                self.write_back(self.at);
                self.registers = Registers::default();
                ARGUMENTS.into_iter().zip(&inst.args).for_each(|(to, &arg)| self.fetch(to, arg));
                asm!(self; vzeroupper; mov rax, QWORD function as i64; call rax);
            }
            _ => unreachable!("the other operations are written elsewhere"),
        }
        if !inst.falls_through() {
            self.registers = Registers::default();
        }
    }
}
