//! Checks, loads and stores. Gathers are made of plain loads, since microcode has made the host's own slow on many chips.

use std::mem::offset_of;

use super::encode::VPBLENDD;
use super::*;
use crate::QUARTER;
use crate::layout::{Common, OFFSETS, PACKED, STACK, STAGING, WINDOW_HOST, WINDOW_ROOM, WINDOW_START};
use crate::low::{Element, Memory, SiteId, Spacing, Test, Width};

const LOCATED: i32 = offset_of!(Common, located) as i32;
const RAX: u8 = 0;
const RCX: u8 = 1;

impl<'a> Emitter<'a> {
    pub(super) fn locate(&mut self, inst: &'a Inst, site: SiteId, test: Test, memory: Memory) {
        let args: Vec<_> = inst.args.iter().map(|&arg| self.register(arg)).collect();
        let (to, address, [refused]) = (self.result(inst, &[]), args[0], self.new_labels());
        let align = match (test, memory) {
            (Test::Clear, _) => {
                asm!(self; vptest Ry(address), Ry(address); jnz =>refused);
                1
            }
            (Test::Below { room, align }, _) => {
                asm!(self; cmp Rd(address), room as i32; jae =>refused);
                align
            }
            (Test::InWindow { offset, align, most, is_signed }, Memory::Window(window)) => {
                match args.get(1) {
                    Some(&index) if is_signed => asm!(self; cmp Rd(index), most as i32; jg =>refused),
                    Some(&index) => asm!(self; cmp Rd(index), most as i32; ja =>refused),
                    None => {}
                }
                asm!(self
                    ; lea Rq(to), [Rq(address) + offset]
                    ; sub Rq(to), [rbx + window + WINDOW_START]
                    ; cmp Rq(to), [rbx + window + WINDOW_ROOM]
                    ; jae =>refused
                );
                align
            }
            _ => unreachable!("only a window is tested as one"),
        };
        if align > 1 {
            let tested = if let Test::InWindow { .. } = test { to } else { address };
            asm!(self; test Rd(tested), align as i32 - 1; jnz =>refused);
        }
        match (test, memory) {
            (Test::Clear, Memory::Shared) => asm!(self; mov Rq(to), r15),
            (Test::Clear, Memory::Stack) => asm!(self; mov Rq(to), [rbp + STACK]),
            (Test::Clear, Memory::Window(window)) => asm!(self; mov Rq(to), [rbx + window + WINDOW_HOST]),
            (_, Memory::Shared) => asm!(self; lea Rq(to), [r15 + Rq(address)]),
            (_, Memory::Stack) => asm!(self; imul Rq(to), Rq(address), crate::LANES as i32; add Rq(to), [rbp + STACK]),
            (_, Memory::Window(window)) => asm!(self; add Rq(to), [rbx + window + WINDOW_HOST]),
        }
        let ask = self.asking(site);
        self.detour(refused, move |emitter, _| {
            ask(emitter);
            asm!(emitter; mov Rq(to), [rbx + LOCATED]);
        });
    }

    pub(super) fn load(&mut self, inst: &Inst) {
        let (pointer, out) = (self.register(inst.args[0]), inst.out.expect("a load has a result"));
        match inst.op {
            Op::Load(element, offset) if self.kind(out) == Kind::Scalar => {
                let to = self.result(inst, &inst.args);
                self.load_scalar(element, to, pointer, offset);
            }
            Op::Load(Element { bytes: 4.., .. }, offset) if self.is_operand_of_next(out) => {
                self.deferred = Some((out, Source::Memory(pointer, offset)));
            }
            Op::Load(element, offset) => {
                let to = self.result(inst, &[]);
                self.load_vector(element, to, pointer, offset);
            }
            Op::LoadSplat(width, offset) => {
                let to = self.result(inst, &[]);
                self.splat(width, to, Source::Memory(pointer, offset));
            }
            Op::LoadHalves([low, high]) => {
                let (other, to) = (self.register(inst.args[1]), self.result(inst, &[]));
                asm!(self; vmovups Rx(to), [Rq(pointer) + low]; vinsertf128 Ry(to), Ry(to), [Rq(other) + high], 1);
            }
            Op::Gather { element, spacing, first, offset } => {
                let (ramp, to) = (inst.args.get(1).map(|&ramp| self.source(ramp)), self.result(inst, &[]));
                let [scattered, done] = self.new_labels();
                if let Some(ramp) = ramp {
                    self.skip_unless_consecutive(first, ramp, scattered);
                    asm!(self; add rax, Rq(pointer));
                    self.load_vector(element, to, RAX, offset);
                    asm!(self; jmp =>done; =>scattered);
                }
                self.gather(element, to, first, |emitter, lane| emitter.lane_at(pointer, offset, spacing, lane));
                asm!(self; =>done);
            }
            _ => unreachable!("these are the loads"),
        }
    }

    /// A vector instruction changes no scalar register, so the pointer will still be there.
    fn is_operand_of_next(&self, var: Var) -> bool {
        let next = &self.code.insts[self.at as usize + 1];
        self.homes.ends[var.index()] == self.at + 1 && matches!(next.op, Op::Vector(_) | Op::Int(..))
    }

    fn load_scalar(&mut self, element: Element, to: u8, pointer: u8, offset: i32) {
        match (element.bytes, element.is_signed) {
            (1, false) => asm!(self; movzx Rd(to), BYTE [Rq(pointer) + offset]),
            (1, true) => asm!(self; movsx Rd(to), BYTE [Rq(pointer) + offset]),
            (2, false) => asm!(self; movzx Rd(to), WORD [Rq(pointer) + offset]),
            (2, true) => asm!(self; movsx Rd(to), WORD [Rq(pointer) + offset]),
            (4, _) => asm!(self; mov Rd(to), [Rq(pointer) + offset]),
            _ => asm!(self; mov Rq(to), [Rq(pointer) + offset]),
        }
    }

    fn load_vector(&mut self, element: Element, to: u8, pointer: u8, offset: i32) {
        match (element.bytes, element.is_signed) {
            (1, false) => asm!(self; vmovq Rx(to), QWORD [Rq(pointer) + offset]; vpmovzxbd Ry(to), Rx(to)),
            (1, true) => asm!(self; vmovq Rx(to), QWORD [Rq(pointer) + offset]; vpmovsxbd Ry(to), Rx(to)),
            (2, false) => asm!(self; vmovups Rx(to), [Rq(pointer) + offset]; vpmovzxwd Ry(to), Rx(to)),
            (2, true) => asm!(self; vmovups Rx(to), [Rq(pointer) + offset]; vpmovsxwd Ry(to), Rx(to)),
            _ => asm!(self; vmovups Ry(to), [Rq(pointer) + offset]),
        }
    }

    /// Tests the listed offsets of eight lanes, and leaves the first in `rax`.
    fn skip_unless_consecutive(&mut self, first: u32, ramp: Source, to: DynamicLabel) {
        let listed = OFFSETS + 4 * first as i32;
        asm!(self; vpbroadcastd ymm15, DWORD [rbx + listed]);
        match ramp {
            Source::Register(ramp) => asm!(self; vpaddd ymm15, ymm15, Ry(ramp)),
            Source::Memory(base, offset) => asm!(self; vpaddd ymm15, ymm15, [Rq(base) + offset]),
        }
        asm!(self; vpxor ymm15, ymm15, [rbx + listed]; vptest ymm15, ymm15; jnz =>to; mov eax, [rbx + listed]);
    }

    /// The base, the index if there is one, and the offset of a lane's address.
    fn lane_at(&mut self, pointer: u8, offset: i32, spacing: Spacing, lane: u32) -> (u8, bool, i32) {
        match spacing {
            Spacing::Stride(stride) => (pointer, false, offset + (lane * stride) as i32),
            Spacing::Listed => {
                asm!(self; mov eax, [rbx + OFFSETS + 4 * lane as i32]);
                (pointer, true, offset)
            }
        }
    }

    fn gather(&mut self, element: Element, to: u8, first: u32, locate: impl Fn(&mut Self, u32) -> (u8, bool, i32)) {
        let words = element.bytes.div_ceil(4);
        for lane in 0..QUARTER as u32 / words {
            let ((pointer, is_indexed, offset), into) = (locate(self, first + lane), if lane == 0 { to } else { 15 });
            match (element.bytes, is_indexed) {
                (4, true) => asm!(self; vpbroadcastd Ry(into), DWORD [Rq(pointer) + rax + offset]),
                (8, true) => asm!(self; vpbroadcastq Ry(into), QWORD [Rq(pointer) + rax + offset]),
                (4, false) => self.splat(Width::Word, into, Source::Memory(pointer, offset)),
                (8, false) => self.splat(Width::Wide, into, Source::Memory(pointer, offset)),
                _ => {
                    if is_indexed {
                        asm!(self; add rax, Rq(pointer));
                    }
                    self.load_scalar(element, RAX, if is_indexed { RAX } else { pointer }, offset);
                    self.splat(Width::Word, into, Source::Register(RAX));
                }
            }
            if lane > 0 {
                self.encode(VPBLENDD, to, to, Source::Register(15), Some(((1 << words) - 1) << (lane * words)));
            }
        }
    }

    pub(super) fn store(&mut self, inst: &Inst) {
        let pointer = self.register(inst.args[0]);
        match inst.op {
            Op::Store(offset) => {
                let value = self.register(inst.args[1]);
                match self.kind(inst.args[1]) {
                    Kind::Scalar => asm!(self; mov [Rq(pointer) + offset], Rq(value)),
                    Kind::Vector => asm!(self; vmovups [Rq(pointer) + offset], Ry(value)),
                }
            }
            Op::Prefetch(offset) => asm!(self; prefetcht1 BYTE [Rq(pointer) + offset]),
            Op::StoreSome { offset, part, is_private } => {
                let [value, lanes] = [1, 2].map(|index| self.register(inst.args[index]));
                let (shifts, [partly, whole]) = (self.source(inst.args[3]), self.new_labels());
                asm!(self; cmp Rd(lanes), -1; jne =>partly; =>whole; vmovups [Rq(pointer) + offset], Ry(value));
                self.detour(partly, move |emitter, resume| {
                    asm!(emitter; test Rd(lanes), part as i32; jz =>resume);
                    asm!(emitter; mov eax, Rd(lanes); not eax; test eax, part as i32; jz =>whole);
                    emitter.splat(Width::Word, 15, Source::Register(if is_private { RAX } else { lanes }));
                    match shifts {
                        Source::Register(shifts) => asm!(emitter; vpsllvd ymm15, ymm15, Ry(shifts)),
                        Source::Memory(base, at) => asm!(emitter; vpsllvd ymm15, ymm15, [Rq(base) + at]),
                    }
                    if is_private {
                        asm!(emitter; vblendvps ymm15, Ry(value), [Rq(pointer) + offset], ymm15);
                        asm!(emitter; vmovups [Rq(pointer) + offset], ymm15);
                    } else {
                        asm!(emitter; vmaskmovps [Rq(pointer) + offset], ymm15, Ry(value));
                    }
                });
            }
            Op::Scatter { bytes, spacing, part, offset } => {
                let (ramp, [partly, done]) = (inst.args.get(2).map(|&ramp| self.source(ramp)), self.new_labels());
                self.fetch(RCX, inst.args[1]);
                if bytes <= 8 {
                    asm!(self; cmp ecx, -1; jne =>partly);
                    self.scatter_all(pointer, offset, bytes, spacing, part, ramp);
                    asm!(self; jmp =>done);
                }
                asm!(self; =>partly; and ecx, part as i32; jz =>done);
                self.scatter_some(pointer, offset, bytes, spacing);
                asm!(self; =>done);
            }
            _ => unreachable!("these are the stores"),
        }
    }

    fn scatter_all(&mut self, pointer: u8, offset: i32, bytes: u32, spacing: Spacing, part: u32, ramp: Option<Source>) {
        let staged = |lane: u32| STAGING + (lane * bytes.max(4)) as i32;
        for first in (0..crate::LANES as u32).step_by(QUARTER).filter(|first| part >> first & 1 != 0) {
            if spacing == Spacing::Stride(bytes) {
                for at in (first * bytes..).step_by(8).take(bytes as usize).map(|at| at as i32) {
                    asm!(self; mov rdx, [rbx + PACKED + at]; mov [Rq(pointer) + offset + at], rdx);
                }
                continue;
            }
            let [scattered, done] = self.new_labels();
            if let Some(ramp) = ramp {
                self.skip_unless_consecutive(first, ramp, scattered);
                asm!(self; vmovups ymm15, [rbx + staged(first)]; vmovups [Rq(pointer) + rax + offset], ymm15);
                asm!(self; jmp =>done; =>scattered);
            }
            for lane in first..first + QUARTER as u32 {
                if bytes == 8 {
                    asm!(self; mov rdx, [rbx + staged(lane)])
                } else {
                    asm!(self; mov edx, [rbx + staged(lane)])
                }
                let (pointer, is_indexed, offset) = self.lane_at(pointer, offset, spacing, lane);
                self.store_rdx(bytes, pointer, is_indexed, offset);
            }
            asm!(self; =>done);
        }
    }

    /// Stores the lanes of `ecx`, which has some.
    fn scatter_some(&mut self, pointer: u8, offset: i32, bytes: u32, spacing: Spacing) {
        let [next] = self.new_labels();
        asm!(self; =>next; tzcnt edx, ecx);
        match spacing {
            Spacing::Stride(stride) => asm!(self; imul eax, edx, stride as i32),
            Spacing::Listed => asm!(self; mov eax, [rbx + rdx * 4 + OFFSETS]),
        }
        match bytes {
            ..=4 => asm!(self; mov edx, [rbx + rdx * 4 + STAGING]),
            8 => asm!(self; mov rdx, [rbx + rdx * 8 + STAGING]),
            16 => {
                asm!(self; shl edx, 4; vmovups xmm15, [rbx + rdx + STAGING]; vmovups [Rq(pointer) + rax + offset], xmm15)
            }
            _ => {
                asm!(self; shl edx, 5; vmovups ymm15, [rbx + rdx + STAGING]; vmovups [Rq(pointer) + rax + offset], ymm15)
            }
        }
        if bytes <= 8 {
            self.store_rdx(bytes, pointer, true, offset);
        }
        asm!(self; blsr ecx, ecx; jnz =>next);
    }

    fn store_rdx(&mut self, bytes: u32, pointer: u8, is_indexed: bool, offset: i32) {
        macro_rules! store {
            ($value:ident) => {
                if is_indexed {
                    asm!(self; mov [Rq(pointer) + rax + offset], $value)
                } else {
                    asm!(self; mov [Rq(pointer) + offset], $value)
                }
            };
        }
        match bytes {
            1 => store!(dl),
            2 => store!(dx),
            4 => store!(edx),
            _ => store!(rdx),
        }
    }
}
