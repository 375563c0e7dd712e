//! Keeps variables in registers between labels. When none is free, the one that is needed last goes to its home.

use super::*;
use crate::layout::Home;
use crate::low::Origin;

/// For scalars and for vectors.
const FREE_TO_USE: [&[u8]; 2] =
    [&[6, 7, 8, 9, 10, 11, 12, 13, 14], &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Register(u8),
    /// A register and an offset from it.
    Memory(u8, i32),
}

#[derive(Clone, Copy)]
struct Held {
    var: Var,
    /// Its home does not have this value.
    is_dirty: bool,
}

#[derive(Clone, Default)]
pub struct Registers {
    /// For scalars and for vectors.
    held: [[Option<Held>; 16]; 2],
    /// Those that the present instruction uses.
    locked: [u16; 2],
}

/// The store of a register to its variable's home.
#[derive(Clone, Copy)]
pub struct Save(Kind, u8, Home);

impl Home {
    pub(super) fn base(self) -> u8 {
        if self.is_per_warp { RBP } else { RBX }
    }
}

/// In the order of [`Var::COMMON`], [`Var::WARP`] and [`Var::SHARED`].
fn pinned(var: Var) -> Option<u8> {
    [RBX, RBP, R15].get(var.index()).copied()
}

impl Emitter<'_> {
    pub(super) fn begin(&mut self, at: u32, inst: &Inst) {
        (self.at, self.registers.locked) = (at, [0; 2]);
        for &arg in &inst.args {
            self.uses[arg.index()].pop();
            self.find(arg).inspect(|&register| self.lock(self.kind(arg), register));
        }
    }

    fn lock(&mut self, kind: Kind, register: u8) {
        self.registers.locked[kind as usize] |= 1 << register;
    }

    fn find(&self, var: Var) -> Option<u8> {
        let held = &self.registers.held[self.kind(var) as usize];
        held.iter().position(|held| held.is_some_and(|held| held.var == var)).map(|register| register as u8)
    }

    fn home(&self, var: Var) -> Home {
        self.homes.of[var.index()].expect("each variable that is used has a home")
    }

    pub(super) fn number(&self, var: Var) -> Option<u64> {
        if let Origin::Number(bits) = self.code.vars[var.index()].origin { Some(bits) } else { None }
    }

    /// Where an argument that is not a number is now.
    pub(super) fn source(&self, var: Var) -> Source {
        match (self.find(var).or(pinned(var)), self.deferred) {
            (Some(register), _) => Source::Register(register),
            (_, Some((deferred, source))) if deferred == var => source,
            _ => Source::Memory(self.home(var).base(), self.home(var).offset),
        }
    }

    /// Brings an argument into a register, which must not be changed.
    pub(super) fn register(&mut self, var: Var) -> u8 {
        if let Some(register) = self.find(var) {
            return register;
        }
        if let Some(pinned) = pinned(var) {
            return pinned;
        }
        let register = self.vacate(self.kind(var));
        self.fetch(register, var);
        self.registers.held[self.kind(var) as usize][usize::from(register)] = Some(Held { var, is_dirty: false });
        register
    }

    /// Copies an argument into that register, and leaves the flags alone.
    pub(super) fn fetch(&mut self, to: u8, var: Var) {
        match self.number(var) {
            Some(bits @ ..=0xffff_ffff) => asm!(self; mov Rd(to), bits as i32),
            Some(bits) => asm!(self; mov Rq(to), QWORD bits as i64),
            None => self.transfer(self.kind(var), to, self.source(var)),
        }
    }

    pub(super) fn transfer(&mut self, kind: Kind, to: u8, from: Source) {
        match (kind, from) {
            (_, Source::Register(from)) if from == to => {}
            (Kind::Scalar, Source::Register(from)) => asm!(self; mov Rq(to), Rq(from)),
            (Kind::Scalar, Source::Memory(base, offset)) => asm!(self; mov Rq(to), [Rq(base) + offset]),
            (Kind::Vector, Source::Register(from)) => asm!(self; vmovaps Ry(to), Ry(from)),
            (Kind::Vector, Source::Memory(base, offset)) => asm!(self; vmovups Ry(to), [Rq(base) + offset]),
        }
    }

    /// The register for the result. It may be that of one of `overwritten`, the arguments that are read first.
    pub(super) fn result(&mut self, inst: &Inst, overwritten: &[Var]) -> u8 {
        let var = inst.out.expect("the operation has a result");
        let kind = self.kind(var);
        let mut spent = overwritten.iter().filter(|&&arg| self.kind(arg) == kind && self.is_spent(arg));
        let register = self.find(var).or_else(|| spent.find_map(|&arg| self.find(arg)));
        let register = register.unwrap_or_else(|| self.vacate(kind));
        self.registers.held[kind as usize][usize::from(register)] = Some(Held { var, is_dirty: true });
        register
    }

    /// Whether this instruction is the last to want an argument in its register.
    fn is_spent(&self, var: Var) -> bool {
        let held =
            self.find(var).and_then(|register| self.registers.held[self.kind(var) as usize][usize::from(register)]);
        self.homes.ends[var.index()] <= self.at
            || self.uses[var.index()].is_empty() && held.is_some_and(|it| !it.is_dirty)
    }

    fn vacate(&mut self, kind: Kind) -> u8 {
        let (held, locked) = (self.registers.held[kind as usize], self.registers.locked[kind as usize]);
        let is_live = |held: &Held| self.homes.ends[held.var.index()] >= self.at;
        // A dirty register costs a store as well as a load.
        let idleness = |&register: &u8| {
            held[usize::from(register)].filter(is_live).map_or(u64::MAX, |held| {
                let wait = self.uses[held.var.index()].last().map_or(u32::MAX, |&next| next - self.at);
                u64::from(wait) << u32::from(!held.is_dirty)
            })
        };
        let unlocked = FREE_TO_USE[kind as usize].iter().copied().filter(|register| locked >> register & 1 == 0);
        let register = unlocked.rev().max_by_key(idleness).expect("no instruction takes all registers");
        if let Some(held) = held[usize::from(register)].filter(|held| held.is_dirty && is_live(held)) {
            self.save(Save(kind, register, self.home(held.var)));
        }
        self.registers.held[kind as usize][usize::from(register)] = None;
        self.lock(kind, register);
        register
    }

    pub(super) fn save(&mut self, Save(kind, register, home): Save) {
        match kind {
            Kind::Scalar => asm!(self; mov [Rq(home.base()) + home.offset], Rq(register)),
            Kind::Vector => asm!(self; vmovaps [Rq(home.base()) + home.offset], Ry(register)),
        }
    }

    /// What would bring the homes of these variables up to date.
    pub(super) fn saves(&self, wanted: impl Fn(Var) -> bool) -> Vec<Save> {
        let all =
            [Kind::Scalar, Kind::Vector].into_iter().flat_map(|kind| (0..16).map(move |register| (kind, register)));
        let saves = all.filter_map(|(kind, register)| {
            let held = self.registers.held[kind as usize][usize::from(register)]?;
            (held.is_dirty && wanted(held.var)).then(|| Save(kind, register, self.home(held.var)))
        });
        saves.collect()
    }

    /// Brings home all that is needed at that instruction or later.
    pub(super) fn write_back(&mut self, from: u32) {
        for save @ Save(kind, register, _) in self.saves(|var| self.homes.ends[var.index()] >= from) {
            self.save(save);
            self.registers.held[kind as usize][usize::from(register)].iter_mut().for_each(|held| held.is_dirty = false);
        }
    }

    pub(super) fn copy(&mut self, inst: &Inst) {
        let (from, kind) = (inst.args[0], self.kind(inst.args[0]));
        // The variable's old value is of no use, and without it the source's register can be taken over.
        if let Some(old) = inst.out.and_then(|out| self.find(out)) {
            self.registers.held[kind as usize][usize::from(old)] = None;
        }
        let source = self.number(from).is_none().then(|| self.source(from));
        let to = self.result(inst, &[from]);
        match source {
            Some(source) => self.transfer(kind, to, source),
            None => self.fetch(to, from),
        }
    }
}
