//! Products of vectors and matrices, and inverses.

use rspirv::spirv::Op;
use warploom_ir::op::{Alu, Conversion, DotShape, IntOp};
use warploom_ir::{Type, Value};

use crate::binary::{Id, Instruction};
use crate::emit::{Real, dot, signed};
use crate::error::{Result, invalid, require};
use crate::module::Shape;
use crate::translate::Translator;
use crate::translate::values::{Kind, Numbers};

/// By columns.
type Matrix<'e> = Vec<Vec<Real<'e>>>;

impl<'a> Translator<'a> {
    /// A vector is one column.
    fn matrix(&mut self, id: Id) -> Result<Matrix<'a>> {
        let (ty, reals) = (self.data(id)?.ty, self.reals(id)?);
        let rows = if let Shape::Matrix(column, _) = &ty.shape { column.scalars as usize } else { reals.len() };
        Ok(reals.chunks(rows).map(<[_]>::to_vec).collect())
    }

    pub(super) fn linear(&mut self, i: Instruction) -> Result {
        if matches!(i.op, Op::VectorTimesScalar | Op::MatrixTimesScalar) {
            return self.scale(i);
        }
        let left = self.matrix(i.operand(0)?)?;
        if i.op == Op::Transpose {
            return self.define_reals(i, transposed(&left).concat());
        }
        let right = self.matrix(i.operand(1)?)?;
        let (rows, columns) = match i.op {
            Op::Dot | Op::VectorTimesMatrix => (left, right),
            Op::OuterProduct => (transposed(&left), transposed(&right)),
            _ => (transposed(&left), right),
        };
        require(
            (rows[0].len(), rows[0][0].ty) == (columns[0].len(), columns[0][0].ty),
            "its operands do not fit each other",
        )?;
        self.define_reals(i, columns.iter().flat_map(|column| rows.iter().map(|row| dot(row, column))))
    }

    fn scale(&mut self, i: Instruction) -> Result {
        let (e, [whole, factor]) = (self.e, i.take()?);
        let Numbers { ty, values } = self.any_numbers(whole)?;
        let factor = self.data_of(factor, &crate::module::Ty::scalar(ty))?[0];
        require(ty != Type::Pred, "it needs numbers")?;
        let scaled = |value| match ty.is_float() {
            true => (e.real(ty, value) * e.real(ty, factor)).value,
            false => e.integer(IntOp::MulLow, ty, &[value, factor]),
        };
        self.define_numbers(i, ty, values.into_iter().map(scaled))
    }

    pub(super) fn invert(&mut self, i: Instruction, wants_inverse: bool) -> Result {
        let matrix = self.matrix(i.operand(0)?)?;
        let size = matrix.len();
        require(size > 1 && size == matrix[0].len(), "it needs a square matrix")?;
        let determinant = determinant(&matrix);
        if !wants_inverse {
            return self.define_reals(i, [determinant]);
        }
        let scale = 1.0 / determinant;
        self.define_reals(i, (0..size * size).map(|place| cofactor(&matrix, place % size, place / size) * scale))
    }

    pub(super) fn integer_dot(&mut self, i: Instruction) -> Result {
        let (e, to) = (self.e, self.result_type(i, Kind::Integer)?);
        let saturates = matches!(i.op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
        let (a_signed, b_signed) =
            (!matches!(i.op, Op::UDot | Op::UDotAccSat), matches!(i.op, Op::SDot | Op::SDotAccSat));
        let typed = |ty, is_signed| if is_signed { signed(ty) } else { ty };
        let (ty, pairs) = self.alike(i.take()?, Kind::Integer)?;
        // A sum that saturates must be exact up to there.
        let (own, exact) = (typed(to, a_signed), typed(if saturates { Type::U64 } else { to }, a_signed));
        let sum = match pairs[..] {
            [[a, b]] if ty == Type::U32 => {
                let word = typed(ty, a_signed);
                e.resize(exact, word, e.int(IntOp::Dot { shape: DotShape::Four, b_signed }, word, &[a, b, e.word(0)]))
            }
            [_] => return invalid("a packed vector has 32 bits"),
            _ => pairs.into_iter().fold(e.constant(exact.class(), 0), |sum: Value, [a, b]| {
                let [a, b] = [(a, a_signed), (b, b_signed)]
                    .map(|(value, is_signed)| e.resize(exact, typed(ty, is_signed), value));
                e.integer(IntOp::MadLow, exact, &[a, b, sum])
            }),
        };
        if !saturates {
            return self.define_numbers(i, to, [sum]);
        }
        let start = e.resize(exact, own, self.data_of(i.operand(2)?, &*self.ty(i.ty)?)?[0]);
        let total = e.int(IntOp::AddSaturate, exact, &[sum, start]);
        self.define_numbers(
            i,
            to,
            [e.alu(Alu::Convert(Conversion { saturate: true, ..Conversion::plain(own, exact) }), &[total])],
        )
    }
}

fn transposed<'e>(matrix: &Matrix<'e>) -> Matrix<'e> {
    (0..matrix[0].len()).map(|row| matrix.iter().map(|column| column[row]).collect()).collect()
}

fn determinant<'e>(matrix: &Matrix<'e>) -> Real<'e> {
    match &matrix[..] {
        [only] => only[0],
        _ => dot(&matrix[0], &Vec::from_iter((0..matrix.len()).map(|row| cofactor(matrix, 0, row)))),
    }
}

fn cofactor<'e>(matrix: &Matrix<'e>, column: usize, row: usize) -> Real<'e> {
    let mut minor = matrix.clone();
    minor.remove(column);
    minor.iter_mut().for_each(|column| _ = column.remove(row));
    if (column + row).is_multiple_of(2) { determinant(&minor) } else { -determinant(&minor) }
}
