//! Integer arithmetic on scalars and vectors alike: folds it, bounds it, and spells out what the host lacks.

use super::Int::*;
use super::Width::{Wide, Word};
use super::*;

impl Builder {
    /// A scalar beside a vector stands for all its lanes.
    pub fn int(&mut self, op: Int, width: Width, a: Var, b: Var) -> Var {
        if self.kind(a) != self.kind(b) {
            let (a, b) = (self.splat(width, a), self.splat(width, b));
            return self.int(op, width, a, b);
        }
        if op.commutes() && self.constant(a, width).is_some() && self.constant(b, width).is_none() {
            return self.int(op, width, b, a);
        }
        if let Some(simpler) = self.folded(op, width, a, b).or_else(|| self.spelled_out(op, width, a, b)) {
            return simpler;
        }
        if (op, width, self.kind(a)) == (Add, Wide, Kind::Scalar) {
            for (base, scaled) in [(a, b), (b, a)] {
                if let Some((Op::Int(ShiftLeft, Wide), args)) = self.maker(scaled)
                    && let (Some(shift @ 1..=3), None) = (self.constant(args[1], Wide), self.constant(base, Wide))
                {
                    return self.pure(Op::AddScaled(shift as u8), Kind::Scalar, &[base, args[0]]);
                }
            }
        }
        self.primitive(op, width, a, b)
    }

    pub fn int_by(&mut self, op: Int, width: Width, a: Var, bits: u64) -> Var {
        let b = self.number(bits & width.ones());
        self.int(op, width, a, b)
    }

    pub fn not(&mut self, var: Var) -> Var {
        self.int_by(Xor, Word, var, u64::MAX)
    }

    /// The bits of `a` that `b` lacks.
    pub fn without(&mut self, a: Var, b: Var) -> Var {
        let others = self.not(b);
        self.int(And, Word, a, others)
    }

    pub fn select(&mut self, condition: Var, yes: Var, no: Var) -> Var {
        if let [Some(condition), Some(yes), Some(no)] = [condition, yes, no].map(|var| self.lanes_of(var)) {
            return self.words(|lane| if condition[lane as usize] >> 31 == 1 { yes } else { no }[lane as usize]);
        }
        match self.constant(condition, Word) {
            _ if yes == no => yes,
            Some(0) => no,
            Some(0xffff_ffff) => yes,
            _ => self.bounded(
                Op::Select,
                self.kind(yes),
                &[condition, yes, no],
                self.bounds(yes).either(self.bounds(no)),
            ),
        }
    }

    /// The lower half of a scalar.
    pub fn low(&mut self, var: Var) -> Var {
        match self.constant(var, Wide) {
            Some(bits) => self.number(bits & Word.ones()),
            None => self.pure(Op::Low, Kind::Scalar, &[var]),
        }
    }

    /// A scalar's 32 bits as 64.
    pub fn extend(&mut self, var: Var, is_signed: bool) -> Var {
        match self.constant(var, Word) {
            _ if !is_signed || self.bounds(var).most >> 31 == 0 => var,
            Some(bits) => self.number(bits as i32 as u64),
            None => self.pure(Op::SignExtend, Kind::Scalar, &[var]),
        }
    }

    pub fn signs(&mut self, width: Width, var: Var) -> Var {
        match self.lanes_of(var).filter(|_| width == Word) {
            Some(words) => self.number(words.iter().rev().fold(0, |bits, &word| bits << 1 | u64::from(word >> 31))),
            None => self.pure(Op::Signs(width), Kind::Scalar, &[var]),
        }
    }

    /// The upper half of a product of words.
    pub fn mul_high(&mut self, a: Var, b: Var, is_signed: bool) -> Var {
        if self.kind(a) == Kind::Scalar {
            let [a, b] = [a, b].map(|var| self.extend(var, is_signed));
            let product = self.int(Mul, Wide, a, b);
            return self.int_by(ShiftRight, Wide, product, 32);
        }
        let [a_odd, b_odd] = [a, b].map(|var| self.int_by(ShiftRight, Wide, var, 32));
        let [even, odd] = [[a, b], [a_odd, b_odd]].map(|args| self.vector(Vector::MulWide { is_signed }, &args));
        let even = self.int_by(ShiftRight, Wide, even, 32);
        self.vector(Vector::Blend(0xaa), &[even, odd])
    }

    fn primitive(&mut self, op: Int, width: Width, a: Var, b: Var) -> Var {
        let bounds = match width {
            Word => bounds_of(op, self.bounds(a), self.bounds(b), self.constant(b, Word)),
            Wide => Bounds::NONE,
        };
        self.bounded(Op::Int(op, width), self.kind(a), &[a, b], bounds)
    }

    fn folded(&mut self, op: Int, width: Width, a: Var, b: Var) -> Option<Var> {
        if let (Some(a), Some(b), Word) = (self.lanes_of(a), self.lanes_of(b), width) {
            return Some(
                self.words(|lane| evaluate(op, Word, a[lane as usize].into(), b[lane as usize].into()) as u32),
            );
        }
        let by = self.constant(b, width)?;
        if let (Some(a), Kind::Scalar) = (self.constant(a, width), self.kind(a)) {
            return Some(self.number(evaluate(op, width, a, by)));
        }
        match op {
            Add | Sub | Or | Xor | ShiftLeft | ShiftRight | ShiftRightSigned if by == 0 => Some(a),
            ShiftRight if width == Word && self.bounds(a).most.unbounded_shr(by.min(32) as u32) == 0 => {
                Some(self.int_by(And, Word, a, 0))
            }
            Mul | And if by == 0 => Some(b),
            And if by == width.ones() => Some(a),
            Mul if by.is_power_of_two() => Some(self.int_by(ShiftLeft, width, a, by.ilog2().into())),
            _ => None,
        }
    }

    fn spelled_out(&mut self, op: Int, width: Width, a: Var, b: Var) -> Option<Var> {
        let (last, top) = (u64::from(width.bits() - 1), 1 << (width.bits() - 1));
        let is_short = self.constant(b, width).map_or(width == Word && self.bounds(b).most < 32, |by| by <= last);
        Some(match (self.kind(a), op, width) {
            // The host takes the amount of a scalar shift modulo the width.
            (Kind::Scalar, ShiftRightSigned, _) if !is_short => {
                let amount = self.int_by(Min, width, b, last);
                self.primitive(op, width, a, amount)
            }
            (Kind::Scalar, ShiftLeft | ShiftRight, _) if !is_short => {
                let (amount, is_long) = (self.int_by(And, width, b, last), self.int_by(Above, width, b, last));
                let (shifted, zero) = (self.primitive(op, width, a, amount), self.number(0));
                self.select(is_long, zero, shifted)
            }
            (Kind::Vector, Above, _) => {
                let [a, b] = [a, b].map(|var| self.int_by(Xor, width, var, top));
                self.int(Greater, width, a, b)
            }
            (Kind::Vector, Min | Max | MinSigned | MaxSigned, Wide) => {
                let is_greater = self.int(if matches!(op, Min | Max) { Above } else { Greater }, Wide, a, b);
                if matches!(op, Max | MaxSigned) {
                    self.select(is_greater, a, b)
                } else {
                    self.select(is_greater, b, a)
                }
            }
            (Kind::Vector, ShiftRightSigned, Wide) => {
                let zero = self.number(0);
                let sign = self.int(Greater, Wide, zero, a);
                let flipped = self.int(Xor, Wide, a, sign);
                let shifted = self.int(ShiftRight, Wide, flipped, b);
                self.int(Xor, Wide, shifted, sign)
            }
            (Kind::Vector, Mul, Wide) => {
                let [a_high, b_high] = [a, b].map(|var| self.int_by(ShiftRight, Wide, var, 32));
                let [low, left, right] = [[a, b], [a_high, b], [a, b_high]]
                    .map(|args| self.vector(Vector::MulWide { is_signed: false }, &args));
                let crossed = self.int(Add, Wide, left, right);
                let high = self.int_by(ShiftLeft, Wide, crossed, 32);
                self.int(Add, Wide, low, high)
            }
            _ => return None,
        })
    }
}

fn evaluate(op: Int, width: Width, a: u64, b: u64) -> u64 {
    let signed = |bits: u64| if width == Word { i64::from(bits as i32) } else { bits as i64 };
    let truth = |holds: bool| if holds { Word.ones() } else { 0 };
    let amount = b.min(64) as u32;
    width.ones()
        & match op {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            ShiftLeft => a.unbounded_shl(amount),
            ShiftRight => a.unbounded_shr(amount),
            ShiftRightSigned => signed(a).unbounded_shr(amount) as u64,
            Min => a.min(b),
            Max => a.max(b),
            MinSigned => signed(a).min(signed(b)) as u64,
            MaxSigned => signed(a).max(signed(b)) as u64,
            Equal => truth(a == b),
            Above => truth(a > b),
            Greater => truth(signed(a) > signed(b)),
            Divide => a.checked_div(b).unwrap_or(0),
            LowBits => a & !u64::MAX.unbounded_shl(amount),
        }
}

/// `by` is the second operand, if it is known.
fn bounds_of(op: Int, a: Bounds, b: Bounds, by: Option<u64>) -> Bounds {
    let (fewer, amount) = (a.zeros.min(b.zeros), by.map(|by| by.min(32) as u32));
    let (zeros, most) = match (op, amount) {
        (Add, _) => (fewer, a.most.saturating_add(b.most)),
        (Sub, _) => (fewer, u32::MAX),
        (Mul, _) => (a.zeros + b.zeros, a.most.saturating_mul(b.most)),
        (And, _) => (a.zeros.max(b.zeros), a.most.min(b.most)),
        (Or | Xor, _) => (fewer, u32::MAX.unbounded_shr((a.most | b.most).leading_zeros())),
        (ShiftLeft, Some(by)) => (a.zeros + by, (u64::from(a.most) << by).try_into().unwrap_or(u32::MAX)),
        (ShiftLeft, None) => (a.zeros, u32::MAX),
        (ShiftRight, Some(by)) => (a.zeros.saturating_sub(by), a.most.unbounded_shr(by)),
        (ShiftRightSigned, Some(by)) if a.most >> 31 == 0 => (a.zeros.saturating_sub(by), a.most.unbounded_shr(by)),
        (ShiftRight | Divide, _) => (0, a.most),
        (Min, _) => (fewer, a.most.min(b.most)),
        (Max | MinSigned | MaxSigned, _) => (fewer, a.most.max(b.most)),
        _ => return Bounds::NONE,
    };
    Bounds { zeros: zeros.min(32), most }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Accesses go unchecked on the strength of these.
    #[test]
    fn results_keep_within_their_bounds() {
        let words = [0, 1, 2, 3, 5, 12, 31, 32, 33, 255, 256, 0xffff, 1 << 16, 1 << 30, (1 << 31) - 1, 1 << 31, !3, !0];
        let pairs = || words.iter().flat_map(|&a| words.map(|b| [a, b]));
        let ops = [Add, Sub, Mul, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned, Divide, LowBits];
        for op in ops.into_iter().chain([Min, Max, MinSigned, MaxSigned, Equal, Above, Greater]) {
            for (a, b) in pairs().flat_map(|a| pairs().map(move |b| (a, b))) {
                let bounds = bounds_of(op, Bounds::of(a), Bounds::of(b), (b[0] == b[1]).then_some(b[0].into()));
                let result = evaluate(op, Word, a[0].into(), b[0].into()) as u32;
                assert_eq!(bounds.either(Bounds::of([result])), bounds, "{op:?} of {a:x?} and {b:x?}");
            }
        }
    }
}
