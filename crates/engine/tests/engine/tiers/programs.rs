//! Random kernels with divergence, barriers wherever they fall, races, faults and loops that outlast a turn.

use warploom_engine::Launch;

use super::{BLOCKS, Tiers};
use crate::support::*;

const SEEDS: u64 = 160;
/// Of global memory that the kernel scribbles on. Each thread's registers follow.
const SCRATCH_BYTES: usize = 1 << 15;
const REGISTERS_BYTES: usize = 128;
/// Enough for a host thread to claim several at once.
const GRID: [u32; 3] = [9, 2, 1];

/// Each `R`, `D`, `F` and `P` stands for a register, `K` for a constant, and `T` for something that a thread knows of itself.
const COMPUTATIONS: &[&str] = &[
    "mov.b32 R, K",
    "mov.b32 R, T",
    "mov.b32 R, T",
    "mov.b32 R, R",
    "add.s32 R, R, K",
    "add.s32 R, R, T",
    "add.s32 R, R, R",
    "sub.s32 R, R, R",
    "mad.lo.s32 R, T, K, R",
    "mul.lo.s32 R, R, R",
    "shl.b32 R, R, 2",
    "shr.u32 R, R, 5",
    "and.b32 R, R, K",
    "or.b32 R, R, K",
    "xor.b32 R, R, R",
    "rem.u32 R, R, K",
    "bfi.b32 R, R, R, T, 3",
    "cvt.s64.s32 D, R",
    "mad.wide.u32 D, R, 4, D",
    "add.s64 D, D, K",
    "add.s64 D, D, D",
    "cvt.u32.u64 R, D",
    "mov.b64 D, D",
    "setp.lt.s32 P, R, R",
    "setp.lt.u32 P, T, K",
    "setp.ge.u32 P, R, K",
    "setp.gt.u64 P, D, D",
    "setp.lt.f32 P, F, F",
    "xor.pred P, P, P",
    "selp.b32 R, R, R, P",
    "selp.f32 F, F, F, P",
    "@P add.s32 R, R, 1",
    "mov.b32 F, R",
    "mov.b32 R, F",
    "mov.f32 F, 0f3F800000",
    "fma.rn.f32 F, F, F, F",
    "sqrt.rn.f32 F, F",
    "ex2.approx.f32 F, F",
    "activemask.b32 R",
    "mov.u32 R, %nctaid.x",
    "mov.u32 R, %smid",
    "activemask.b32 mask; vote.sync.ballot.b32 R, P, mask",
    "activemask.b32 mask; vote.sync.all.pred P, P, mask",
    "activemask.b32 mask; match.any.sync.b32 R, R, mask",
    "atom.global.add.u32 R, [data+8], 1",
    "ld.volatile.global.u32 R, [data+8]",
];
/// These make the interpreter take over, or may. A shuffle from a lane that is not there gives anything, so that is masked.
const MEETINGS: &[&str] = &[
    "bar.sync 0",
    "bar.sync 0",
    "bar.sync 0",
    "bar.sync 0",
    "bar.red.popc.u32 R, 0, P",
    "vote.sync.any.pred P, P, -1",
    "bar.warp.sync -1",
    "activemask.b32 mask; setp.eq.u32 q, mask, -1; @q shfl.sync.down.b32 R|P, R, 3, 31, -1",
    "activemask.b32 mask; setp.eq.u32 q, mask, -1; @q shfl.sync.up.b32 F|P, F, R, 0x1000, -1",
    "activemask.b32 mask; setp.eq.u32 q, mask, -1; @q shfl.sync.idx.b32 R, R, R, R, -1",
    "activemask.b32 mask; setp.eq.u32 q, mask, -1; @q shfl.sync.bfly.b32 R, R, 9, 31, -1",
    "call (R), mix, (R, R)",
    "@P exit",
    "@P bra done",
];
const CONSTANTS: &[&str] = &["0", "1", "3", "4", "16", "31", "32", "40", "-1", "-32", "255", "0x7ffffff0"];
const IDENTITIES: &[&str] = &["own", "own", "x", "y", "block", "lane"];
/// With the bytes that they move and what holds those.
const SHAPES: &[(&str, usize, &str)] = &[
    ("u32", 4, "R"),
    ("u32", 4, "R"),
    ("f32", 4, "F"),
    ("s8", 1, "R"),
    ("u16", 2, "R"),
    ("u8", 1, "R"),
    ("u64", 8, "D"),
    ("v2.u32", 8, "{r0, r3}"),
    ("v4.f32", 16, "{f0, f1, f2, f3}"),
    ("v2.u64", 16, "{d1, d2}"),
    ("v4.s8", 4, "{r0, r1, r2, r3}"),
    ("v4.u16", 8, "{r3, r1, r2, r0}"),
    ("v2.u8", 2, "{r1, r2}"),
];

struct Writer<'a> {
    random: &'a mut Random,
    text: String,
    labels: usize,
    may_fault: bool,
    may_loop: bool,
    /// One loop may outlast a warp's turn.
    may_linger: bool,
}

impl Writer<'_> {
    fn write(&mut self, template: &str) {
        for letter in template.chars() {
            match letter {
                'R' | 'D' | 'F' | 'P' if !self.text.ends_with("0f3") => {
                    self.text += &format!("{}{}", letter.to_ascii_lowercase(), self.random.below(4))
                }
                'K' => self.text += self.random.pick(CONSTANTS),
                'T' => self.text += self.random.pick(IDENTITIES),
                _ => self.text.push(letter),
            }
        }
        self.text += if template.ends_with(':') { "\n" } else { ";\n" };
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    fn statements(&mut self, depth: usize) {
        for _ in 0..1 + self.random.below(5) {
            match self.random.below(if depth == 0 { 12 } else { 19 }) {
                0..=6 => self.one_of(COMPUTATIONS),
                7..=10 => self.access(),
                11 => self.one_of(MEETINGS),
                12..=14 => self.choice(depth - 1),
                15..=17 if self.may_loop => self.repetition(depth - 1),
                15..=17 => self.choice(depth - 1),
                _ => self.switch(depth - 1),
            }
        }
    }

    fn one_of(&mut self, templates: &[&str]) {
        let template = self.random.pick(templates);
        self.write(template);
    }

    fn access(&mut self) {
        let (shape, bytes, registers) = self.random.pick(SHAPES);
        let (space, base, room) = self.random.pick(&[
            (".global", "data", SCRATCH_BYTES),
            (".global", "data", SCRATCH_BYTES),
            (".shared", "tile", 8192),
            (".shared", "tile", 8192),
            (".local", "stack", 64),
            ("", "other", 64),
            ("", "generic", 8192),
        ]);
        let scale = bytes * self.random.pick(&[1, 1, 1, 2, 3]);
        let indices = [
            "mov.b32 at, T",
            "add.s32 at, T, y",
            "sub.s32 at, 99, T",
            "xor.b32 at, T, 5",
            "mov.b32 at, 3",
            "and.b32 at, R, 63",
        ];
        self.one_of(&indices);
        if room == 64 {
            self.write(&format!("rem.u32 at, at, {}", (room / scale / 2).max(1)));
        }
        let mut offset = bytes * self.random.below(2);
        match self.random.below(if self.may_fault { 16 } else { 1 }) {
            1 => self.write("add.s32 at, at, R"),
            2 => self.write("sub.s32 at, at, 300"),
            3 => offset += room - 64 * bytes.min(room / 64),
            4 => offset += 1,
            _ => {}
        }
        let ty = self.random.pick(&["s32", "u32"]);
        self.write("cvta.local.u64 other, stack");
        self.write(&format!("mov.u64 pointer, {base}; mad.wide.{ty} pointer, at, {scale}, pointer"));
        if self.random.below(8) == 0 {
            self.write("selp.b64 pointer, pointer, pointer, P; add.s64 other, pointer, 32; selp.b64 pointer, pointer, other, P");
        }
        let (guard, place) = (self.random.pick(&["", "", "@P "]), format!("[pointer+{offset}]"));
        match self.random.below(9) {
            7.. if !registers.starts_with('{') && room > 64 => {
                for _ in 0..4 {
                    let (step, stray) = (self.random.below(5), self.may_fault && self.random.below(8) == 0);
                    let pointer = if stray { "D" } else { "pointer" };
                    self.write(&format!("ld{space}.{shape} {registers}, [{pointer}+{}]", offset + bytes * step));
                    self.write("xor.b32 R, R, R");
                }
            }
            0 if matches!(shape, "u32" | "f32" | "u64") && room > 64 => {
                self.write(&format!("{guard}red{space}.add.{shape} {place}, {registers}"))
            }
            0..=3 => self.write(&format!("{guard}ld{space}.{shape} {registers}, {place}")),
            _ => self.write(&format!("{guard}st{space}.{shape} {place}, {registers}")),
        }
    }

    fn choice(&mut self, depth: usize) {
        let [otherwise, end] = [self.label(), self.label()];
        self.write(&format!("@P bra {otherwise}"));
        self.statements(depth);
        if self.random.below(2) == 0 {
            self.write(&format!("bra {end}; {otherwise}:"));
            self.statements(depth);
            self.write(&format!("{end}:"));
        } else {
            self.write(&format!("{otherwise}:"));
        }
    }

    /// Its rounds are the same for all lanes or not, and lanes may leave it or skip the rest of a round.
    fn repetition(&mut self, depth: usize) {
        let ([head, next, end], count) = ([self.label(), self.label(), self.label()], format!("count{depth}"));
        let lingers = depth == 0 && self.random.below(4) == 0 && std::mem::take(&mut self.may_linger);
        let start = if lingers {
            "mad.lo.u32 #, y, 4000, 200"
        } else {
            self.random.pick(&["mov.b32 #, 3", "and.b32 #, T, 3", "and.b32 #, R, 3"])
        };
        self.write(&format!("{}; {head}:", start.replace('#', &count)));
        for target in [&end, &next] {
            self.statements(depth);
            if self.random.below(3) == 0 {
                self.write(&format!("@P bra {target}"));
            }
        }
        self.write(&format!("mad.wide.u32 D, x, 0, D; {next}:"));
        self.write(&format!("sub.s32 {count}, {count}, 1; setp.gt.s32 q, {count}, 0; @q bra {head}; {end}:"));
    }

    fn switch(&mut self, depth: usize) {
        let [table, first, second, third, end] = std::array::from_fn(|_| self.label());
        self.write(&format!("rem.u32 at, R, {}", 3 + usize::from(self.may_fault)));
        self.write(&format!("{table}: .branchtargets {first}, {second}, {third}; brx.idx at, {table}"));
        for case in [first, second, third] {
            self.write(&format!("{case}:"));
            self.statements(depth);
            if self.random.below(3) > 0 {
                self.write(&format!("bra {end}"));
            }
        }
        self.write(&format!("{end}:"));
    }
}

fn program(seed: u64) -> String {
    let mut writer = Writer {
        random: &mut Random(seed),
        text: String::new(),
        labels: 0,
        may_fault: seed.is_multiple_of(4),
        may_loop: !seed.is_multiple_of(3),
        may_linger: seed % 24 == 1,
    };
    for index in 0..4 {
        writer.write(&format!(
            "mov.b32 r{index}, T; cvt.u64.u32 d{index}, T; cvt.rn.f32.u32 f{index}, T; setp.lt.u32 p{index}, T, K"
        ));
    }
    for _ in 0..3 {
        writer.statements(3);
        writer.one_of(&["bar.sync 0", "mov.b32 R, R"]);
    }
    writer.write(&format!("mad.lo.u32 at, block, 96, own; mad.wide.u32 pointer, at, {REGISTERS_BYTES}, data"));
    for index in 0..4 {
        let place = format!("pointer+{}", SCRATCH_BYTES + 32 * index);
        writer.write(&format!("selp.u32 at, 1, 0, p{index}; st.global.v2.u32 [{place}], {{r{index}, at}}"));
        writer.write(&format!("st.global.u64 [{place}+8], d{index}; st.global.f32 [{place}+16], f{index}"));
    }
    format!(
        ".version 8.0\n.target sm_90\n.address_size 64
        .func (.reg .b32 out) mix(.reg .b32 a, .reg .b32 b) {{ mad.lo.u32 out, a, 31, b; ret; }}
        .entry test(.param .u64 address) {{
        .shared .align 16 .b8 tile[8192]; .local .align 16 .b8 stack[128];
        .reg .b64 data, generic, pointer, other, d<4>; .reg .b32 own, x, y, block, lane, at, mask, count<3>, r<4>;
        .reg .f32 f<4>; .reg .pred q, p<4>;
        ld.param.u64 data, [address]; cvta.shared.u64 generic, tile;
        mov.u32 x, %tid.x; mov.u32 y, %tid.y; mov.u32 block, %ctaid.x; mov.u32 lane, %laneid;
        mov.u32 own, %tid.z; mov.u32 at, %ntid.y; mad.lo.u32 own, own, at, y; mov.u32 at, %ntid.x; mad.lo.u32 own, own, at, x;
        {}done: ret; }}",
        writer.text
    )
}

#[test]
fn programs_give_the_same_bits_and_errors() {
    let (mut tiers, random) = (Tiers::new(), &mut Random(11));
    let bytes = SCRATCH_BYTES + REGISTERS_BYTES * 96 * GRID[0] as usize;
    let data: Vec<u8> = (0..bytes / 8).flat_map(|_| random.bits().to_le_bytes()).collect();
    let (mut compiled, mut failed) = (0, 0);
    for seed in 0..SEEDS {
        let text = program(seed);
        let launch = Launch::new(
            if text.contains("sub.s32 count") { [2, 1, 1] } else { GRID },
            random.pick(&BLOCKS),
            Vec::new(),
        );
        let ([expected, got], is_compiled) = tiers.run(|| module_from(&text), &launch, &data);
        let difference = match (&expected, &got) {
            (Ok(expected), Ok(got)) => {
                expected.iter().zip(got).position(|(a, b)| a != b).map(|at| format!("byte {at}"))
            }
            _ => (expected != got).then(|| format!("{:?} is not {:?}", got.as_ref().err(), expected.as_ref().err())),
        };
        assert!(difference.is_none(), "{text}\nseed {seed}, {:?}: {difference:?}", launch.block);
        (compiled, failed) = (compiled + u64::from(is_compiled), failed + u64::from(expected.is_err()));
    }
    assert!(
        compiled > SEEDS * 9 / 10 && (SEEDS / 20..SEEDS / 2).contains(&failed),
        "{compiled} compiled, {failed} failed"
    );
}
