//! Short ways to build the IR. They fold what is constant, which also evaluates specialisation constants.

mod integer;
mod real;
mod transcendental;

pub use integer::{signed, unsigned};
pub use real::{Real, dot};

use std::cell::{Cell, RefCell, RefMut};

use warploom_ir::op::{Alu, Comparison, Conversion, IntOp, Op, Special};
use warploom_ir::{BlockId, Builder, Class, Edge, Flow, Function, Type, Value, Values};

/// Its methods take `&self`, so that calls can nest as formulas do.
#[derive(Default)]
pub struct Emitter {
    builder: RefCell<Builder>,
    /// The present instruction's products and sums may not fuse.
    pub is_precise: Cell<bool>,
    /// Grows with each instruction and each value.
    pub effort: Cell<usize>,
}

impl Emitter {
    pub fn builder(&self) -> RefMut<'_, Builder> {
        self.builder.borrow_mut()
    }

    /// And begins another.
    pub fn finish(&self) -> Function {
        self.builder.take().finish()
    }

    pub fn spend(&self, effort: usize) {
        self.effort.set(self.effort.get() + effort);
    }

    pub fn constant(&self, class: Class, bits: u64) -> Value {
        self.builder().constant(class, bits)
    }

    pub fn word(&self, bits: u32) -> Value {
        self.constant(Class::Word, bits.into())
    }

    pub fn wide(&self, bits: u64) -> Value {
        self.constant(Class::Wide, bits)
    }

    pub fn zeros(&self, classes: &[Class]) -> Vec<Value> {
        classes.iter().map(|&class| self.constant(class, 0)).collect()
    }

    pub fn known(&self, value: Value) -> Option<u64> {
        self.builder().as_constant(value)
    }

    pub fn class(&self, value: Value) -> Class {
        self.builder().class(value)
    }

    pub fn classes(&self, values: &[Value]) -> Vec<Class> {
        values.iter().map(|&value| self.class(value)).collect()
    }

    pub fn op(&self, op: Op, args: &[Value], results: &[Class]) -> Values {
        self.spend(1);
        self.builder().emit(op, args, results)
    }

    pub fn alu(&self, op: Alu, args: &[Value]) -> Value {
        let known = std::array::from_fn(|place| args.get(place).map_or(Some(0), |&arg| self.known(arg)));
        match known {
            [Some(a), Some(b), Some(c), Some(d)] => {
                self.constant(op.signature().1, warploom_meaning::evaluate(op, [a, b, c, d]))
            }
            _ => self.op(Op::Alu(op), args, &[op.signature().1])[0],
        }
    }

    pub fn special(&self, special: Special) -> Value {
        self.op(Op::Special(special), &[], &[Class::Word])[0]
    }

    pub fn int(&self, op: IntOp, ty: Type, args: &[Value]) -> Value {
        self.alu(Alu::Int(op, ty), args)
    }

    /// With a constant for the second operand.
    pub fn int_by(&self, op: IntOp, ty: Type, a: Value, b: u64) -> Value {
        self.int(op, ty, &[a, self.constant(Alu::Int(op, ty).signature().0[1], b)])
    }

    pub fn compare(&self, test: Comparison, ty: Type, a: Value, b: Value) -> Value {
        self.alu(Alu::Compare { test, ty, ftz: false }, &[a, b])
    }

    pub fn compare_to(&self, test: Comparison, ty: Type, a: Value, b: u64) -> Value {
        self.compare(test, ty, a, self.constant(ty.class(), b))
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        match self.known(condition) {
            Some(0) => no,
            Some(_) => yes,
            None => self.alu(Alu::Select(self.class(yes)), &[condition, yes, no]),
        }
    }

    pub fn both(&self, a: Value, b: Value) -> Value {
        self.int(IntOp::And, Type::Pred, &[a, b])
    }

    pub fn not(&self, a: Value) -> Value {
        self.int(IntOp::Not, Type::Pred, &[a])
    }

    pub fn convert(&self, to: Type, from: Type, value: Value) -> Value {
        if to == from { value } else { self.alu(Alu::Convert(Conversion::plain(to, from)), &[value]) }
    }

    pub fn block(&self, params: &[Class]) -> (BlockId, Vec<Value>) {
        self.spend(1 + params.len());
        let mut builder = self.builder();
        let block = builder.block();
        (block, params.iter().map(|&class| builder.block_parameter(block, class)).collect())
    }

    pub fn switch_to(&self, block: BlockId) {
        self.builder().switch_to(block);
    }

    pub fn jump(&self, edge: Edge) {
        self.builder().terminate_with(Flow::Jump, &[], [edge]);
    }

    pub fn branch(&self, condition: Value, yes: Edge, no: Edge) {
        self.builder().terminate_with(Flow::Branch, &[condition], [yes, no]);
    }

    /// Both ways give values of the same classes.
    pub fn either(
        &self,
        condition: Value,
        yes: impl FnOnce() -> Vec<Value>,
        no: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Value> {
        let [taken, other] = [(); 2].map(|()| self.block(&[]).0);
        self.branch(condition, edge(taken, &[]), edge(other, &[]));
        self.switch_to(taken);
        let values = yes();
        let (join, joined) = self.block(&self.classes(&values));
        self.jump(edge(join, &values));
        self.switch_to(other);
        self.jump(edge(join, &no()));
        self.switch_to(join);
        joined
    }

    /// Runs `body` for `first`, `first + step` and so on, below `end`. They are all of the type's class.
    pub fn for_each<T>(&self, ty: Type, [first, end, step]: [Value; 3], body: impl FnOnce(Value) -> T) -> T {
        let ((head, counter), (inside, _), (after, _)) = (self.block(&[ty.class()]), self.block(&[]), self.block(&[]));
        self.jump(edge(head, &[first]));
        self.switch_to(head);
        self.branch(self.compare(Comparison::Lt, ty, counter[0], end), edge(inside, &[]), edge(after, &[]));
        self.switch_to(inside);
        let outcome = body(counter[0]);
        self.jump(edge(head, &[self.int(IntOp::Add, ty, &[counter[0], step])]));
        self.switch_to(after);
        outcome
    }
}

pub fn edge(target: BlockId, args: &[Value]) -> Edge {
    Edge { target, args: args.to_vec() }
}
