//! Writes low code, computing nothing twice between labels.

use rustc_hash::FxHashMap;

use super::*;

pub struct Builder {
    pub code: Code,
    numbers: FxHashMap<u64, Var>,
    tables: FxHashMap<(bool, Box<[Bits]>), Var>,
    /// Loads are told apart by how many effects came before them.
    seen: FxHashMap<(Op, Args, bool, u32), Var>,
    effects: u32,
    /// The instructions behind `seen`.
    makers: FxHashMap<Var, usize>,
}

impl Builder {
    pub fn new() -> Self {
        let (code, numbers, tables, seen, makers) = Default::default();
        let mut builder = Self { code, numbers, tables, seen, effects: 0, makers };
        for _ in [Var::COMMON, Var::WARP, Var::SHARED] {
            builder.var(Kind::Scalar, Origin::Pinned, Bounds::NONE);
        }
        builder
    }

    pub fn var(&mut self, kind: Kind, origin: Origin, bounds: Bounds) -> Var {
        self.code.vars.push(VarData { kind, origin, bounds });
        Var(self.code.vars.len() as u32 - 1)
    }

    /// One that [`Builder::assign`] can change.
    pub fn variable(&mut self, kind: Kind) -> Var {
        self.var(kind, Origin::Assigned, Bounds::NONE)
    }

    pub fn kind(&self, var: Var) -> Kind {
        self.code.vars[var.index()].kind
    }

    pub fn bounds(&self, var: Var) -> Bounds {
        self.code.vars[var.index()].bounds
    }

    pub fn number(&mut self, bits: u64) -> Var {
        if let Some(&var) = self.numbers.get(&bits) {
            return var;
        }
        let var = self.var(Kind::Scalar, Origin::Number(bits), Bounds::of([bits as u32]));
        *self.numbers.entry(bits).or_insert(var)
    }

    /// A constant with an entry for each warp.
    pub fn table(&mut self, kind: Kind, entries: &[Bits]) -> Var {
        let is_same = entries.iter().all(|entry| *entry == entries[0]);
        if is_same && kind == Kind::Scalar {
            return self.number(u64::from(entries[0][0]) | u64::from(entries[0][1]) << 32);
        }
        let key = (kind == Kind::Vector, Box::<[Bits]>::from(if is_same { &entries[..1] } else { entries }));
        if let Some(&var) = self.tables.get(&key) {
            return var;
        }
        let used = if kind == Kind::Vector { QUARTER } else { 1 };
        let bounds = Bounds::of(key.1.iter().flat_map(|entry| entry[..used].iter().copied()));
        let var = self.var(kind, Origin::Table(key.1.clone()), bounds);
        *self.tables.entry(key).or_insert(var)
    }

    pub fn words(&mut self, word: impl Fn(u32) -> u32) -> Var {
        self.table(Kind::Vector, &[std::array::from_fn(|lane| word(lane as u32))])
    }

    pub fn wides(&mut self, wide: impl Fn(u32) -> u64) -> Var {
        self.words(|word| (wide(word / 2) >> (word % 2 * 32)) as u32)
    }

    /// The words of a vector that is known, and the same in all warps.
    pub fn lanes_of(&self, var: Var) -> Option<Bits> {
        match &self.code.vars[var.index()] {
            VarData { kind: Kind::Vector, origin: Origin::Table(entries), .. } if entries.len() == 1 => {
                Some(entries[0])
            }
            _ => None,
        }
    }

    /// The value of a scalar, or of every lane of a vector, if it is known.
    pub fn constant(&self, var: Var, width: Width) -> Option<u64> {
        if let Origin::Number(bits) = self.code.vars[var.index()].origin {
            return Some(bits);
        }
        let (words, period) = (self.lanes_of(var)?, width.bits() as usize / 32);
        let first = (u64::from(words[0]) | u64::from(words[1]) << 32) & width.ones();
        (words[period..] == words[..QUARTER - period]).then_some(first)
    }

    pub fn pure(&mut self, op: Op, kind: Kind, args: &[Var]) -> Var {
        self.bounded(op, kind, args, Bounds::NONE)
    }

    pub(super) fn bounded(&mut self, op: Op, kind: Kind, args: &[Var], bounds: Bounds) -> Var {
        let key = (op, Args::from(args), kind == Kind::Vector, if op.reads_memory() { self.effects } else { 0 });
        if let Some(&var) = self.seen.get(&key) {
            return var;
        }
        let out = self.var(kind, Origin::Computed, bounds);
        self.seen.insert(key, out);
        self.makers.insert(out, self.code.insts.len());
        self.code.insts.push(Inst { op, args: args.into(), out: Some(out) });
        out
    }

    /// The instruction that made it, if that could be repeated here.
    pub(super) fn maker(&self, var: Var) -> Option<(Op, Args)> {
        self.makers.get(&var).map(|&index| (self.code.insts[index].op, self.code.insts[index].args.clone()))
    }

    pub fn vector(&mut self, op: Vector, args: &[Var]) -> Var {
        self.pure(Op::Vector(op), Kind::Vector, args)
    }

    /// A vector is left as it is.
    pub fn splat(&mut self, width: Width, var: Var) -> Var {
        match (self.kind(var), self.constant(var, width), width) {
            (Kind::Vector, ..) => var,
            (_, Some(bits), Width::Word) => self.words(|_| bits as u32),
            (_, Some(bits), Width::Wide) => self.wides(|_| bits),
            (_, None, Width::Word) => self.bounded(Op::Splat(width), Kind::Vector, &[var], self.bounds(var)),
            (_, None, Width::Wide) => self.pure(Op::Splat(width), Kind::Vector, &[var]),
        }
    }

    pub fn load(&mut self, kind: Kind, element: Element, pointer: Var, offset: i32) -> Var {
        let is_small = element.bytes < 4 && !element.is_signed;
        let bounds = if is_small { Bounds { zeros: 0, most: (1 << (8 * element.bytes)) - 1 } } else { Bounds::NONE };
        self.bounded(Op::Load(element, offset), kind, &[pointer], bounds)
    }

    /// Stores consecutive vectors in the common area.
    pub fn stage(&mut self, offset: i32, vectors: &[Var]) {
        for (offset, &vector) in (offset..).step_by(32).zip(vectors) {
            self.effect(Op::Store(offset), &[Var::COMMON, vector]);
        }
    }

    pub fn effect(&mut self, op: Op, args: &[Var]) {
        self.effects += 1;
        self.code.insts.push(Inst { op, args: args.into(), out: None });
    }

    pub fn locate(&mut self, site: SiteId, test: Test, memory: Memory, args: &[Var]) -> Var {
        let out = self.var(Kind::Scalar, Origin::Computed, Bounds::NONE);
        self.effects += 1;
        self.code.insts.push(Inst { op: Op::Locate { site, test, memory }, args: args.into(), out: Some(out) });
        out
    }

    /// What was computed from the variable's old value must not be asked for again before [`Builder::forget`].
    pub fn assign(&mut self, variable: Var, value: Var) {
        if variable != value {
            self.code.insts.push(Inst { op: Op::Copy, args: [value][..].into(), out: Some(variable) });
        }
    }

    /// The same value, safe from later assignments.
    pub fn detach(&mut self, var: Var) -> Var {
        match self.code.vars[var.index()] {
            VarData { origin: Origin::Assigned, kind, bounds } => self.bounded(Op::Copy, kind, &[var], bounds),
            _ => var,
        }
    }

    pub fn forget(&mut self) {
        // Clearing takes as long as the tables have ever been, which one long block would make quadratic.
        (self.seen, self.makers) = Default::default();
    }

    pub fn new_label(&mut self) -> Label {
        self.code.labels += 1;
        Label(self.code.labels - 1)
    }

    pub fn label(&mut self, label: Label) {
        self.forget();
        self.effect(Op::Label(label), &[]);
    }

    /// Jumps if the scalar is zero, or else if it is not.
    pub fn jump_if(&mut self, var: Var, is_zero: bool, to: Label) {
        match (self.constant(var, Width::Word), self.maker(var)) {
            (Some(bits), _) if (bits == 0) == is_zero => self.effect(Op::Jump(to), &[]),
            (Some(_), _) => {}
            (_, Some((Op::Int(test, width), args))) if test.compares() => {
                self.effect(Op::JumpIf { test, width, holds: !is_zero, to }, &args)
            }
            (_, Some((Op::Int(Int::Xor, Width::Word), args))) if self.is_negation(&args) => {
                self.jump_if(args[0], !is_zero, to)
            }
            _ => {
                let zero = self.number(0);
                self.effect(Op::JumpIf { test: Int::Equal, width: Width::Word, holds: is_zero, to }, &[var, zero])
            }
        }
    }

    fn is_negation(&self, args: &[Var]) -> bool {
        self.constant(args[1], Width::Word) == Some(Width::Word.ones())
            && matches!(self.maker(args[0]), Some((Op::Int(test, _), _)) if test.compares())
    }
}
