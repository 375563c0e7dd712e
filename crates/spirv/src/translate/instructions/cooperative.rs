//! `SPV_KHR_cooperative_matrix`, on the matrix units.
//!
//! Lane `4g + t` of each 32 holds parts of lines `g`, `g + 8` and so on, as the IR's fragments do. A line is a column of
//! B, and a row of the others. In a wider subgroup each 32 lanes have all of A, and take turns at 8 columns of the others.

use rspirv::spirv::{CooperativeMatrixOperands as Flags, CooperativeMatrixUse as Role, Op as SpirvOp};
use warploom_ir::op::{Collective, Comparison, Element, IntOp, MatrixOp, Op, Product, Special, SumMode};
use warploom_ir::{Type, Value};

use crate::binary::{Id, Instruction};
use crate::error::{OrInvalid, Result, invalid, require, unsupported};
use crate::module::{Cooperative, Shape, Ty};
use crate::translate::Translator;
use crate::translate::pointer::Pointer;
use crate::translate::values::Data;

const SET_LANES: u32 = 32;
const LONGEST_SIDE: u64 = 128;

/// A product of `m` by `k` and `k` by `n`, within a subgroup.
#[derive(Clone, Copy, Debug)]
pub struct MatrixShape {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    pub factors: Element,
    /// `S32` with `U8` factors stands for unsigned sums.
    pub sums: Element,
}

pub const MATRIX_SHAPES: &[MatrixShape] = {
    use Element::{F16, F32, S8, S32, U8};
    const fn shape(n: u32, k: u32, factors: Element, sums: Element) -> MatrixShape {
        MatrixShape { m: 16, n, k, factors, sums }
    }
    &[
        shape(16, 16, F16, F16),
        shape(8, 16, F16, F16),
        shape(8, 8, F16, F16),
        shape(16, 16, F16, F32),
        shape(8, 16, F16, F32),
        shape(8, 8, F16, F32),
        shape(16, 32, U8, S32),
        shape(16, 32, S8, S32),
        shape(8, 32, U8, S32),
        shape(8, 32, S8, S32),
    ]
};

/// Where a lane's elements lie.
struct Spread {
    /// A lane has so many neighbours in a line. It depends on no element type, so that conversions move nothing.
    run: u32,
    /// The line and the place in it at which each of lane 0's runs starts.
    starts: Vec<[u32; 2]>,
    /// How many sets of lanes hold different columns.
    sets: u32,
}

impl Spread {
    fn of(role: Role, [rows, columns]: [u32; 2], lanes: u32) -> Self {
        let sets = if role != Role::MatrixAKHR && columns % (lanes / 4) == 0 { lanes / SET_LANES } else { 1 };
        let (all_rows, own_columns) = ((0..rows).step_by(8), (0..columns).step_by(8 * sets as usize));
        let (lines, depth) = match role {
            Role::MatrixAKHR => (all_rows, columns),
            Role::MatrixBKHR => (own_columns, rows),
            Role::MatrixAccumulatorKHR => {
                let tile = |top: u32| own_columns.clone().flat_map(move |left| [[top, left], [top + 8, left]]);
                return Self { run: 2, starts: all_rows.step_by(2).flat_map(tile).collect(), sets };
            }
        };
        let run = if depth % 32 == 0 { 4 } else { 2 };
        Self {
            run,
            starts: lines.flat_map(|line| (0..depth).step_by(4 * run as usize).map(move |at| [line, at])).collect(),
            sets,
        }
    }
}

impl Translator<'_> {
    pub(in crate::translate) fn cooperative_type(
        &self,
        element: &Ty,
        size: [u64; 2],
        role: Role,
    ) -> Result<Cooperative> {
        let element = element
            .number()
            .filter(|&ty| element.scalars == 1 && ty != Type::Pred)
            .or_invalid("its elements must be numbers")?;
        let steps = [if role == Role::MatrixBKHR { 8 } else { 16 }, 8];
        if element.bits() > 32
            || size.iter().zip(steps).any(|(&side, step)| side % step != 0 || !(1..=LONGEST_SIDE).contains(&side))
        {
            return unsupported(format!(
                "a cooperative matrix of {} by {} elements of {} bits",
                size[0],
                size[1],
                element.bits()
            ));
        }
        let [rows, columns] = size.map(|side| side as u32);
        let Spread { run, starts, .. } = Spread::of(role, [rows, columns], self.settings.lanes);
        Ok(Cooperative { element, rows, columns, role, length: run * starts.len() as u32 })
    }

    fn cooperative(&mut self, id: Id) -> Result<(Cooperative, Vec<Value>)> {
        let Data { ty, values } = self.data(id)?;
        if let Shape::Cooperative(matrix) = ty.shape {
            Ok((matrix, values))
        } else {
            invalid("it needs a cooperative matrix")
        }
    }

    /// A load or a store.
    pub(super) fn move_matrix(&mut self, i: Instruction) -> Result {
        let (e, is_store) = (self.e, i.op == SpirvOp::CooperativeMatrixStoreKHR);
        let (matrix, words) = match is_store {
            true => self.cooperative(i.operand(1)?)?,
            false => {
                if let Shape::Cooperative(matrix) = self.ty(i.ty)?.shape {
                    (matrix, Vec::new())
                } else {
                    return invalid("it needs a cooperative matrix");
                }
            }
        };
        let first = 1 + usize::from(is_store);
        let (pointer, order) = (self.pointer_for(i, 0, first + 2)?, self.number(i.operand(first)?)?);
        require(order < 2, "its layout is neither by rows nor by columns")?;
        let stride = e.int_by(
            IntOp::MulLow,
            Type::U32,
            self.integer_as(i.operand(first + 1)?, Type::U32)?,
            pointer.pointee.size,
        );
        let lines_are_whole = (order == 0) != (matrix.role == Role::MatrixBKHR);
        let spread = Spread::of(matrix.role, [matrix.rows, matrix.columns], self.settings.lanes);
        let (ty, places) = self.places(matrix, &spread, &pointer, stride, lines_are_whole);
        if !is_store {
            let pieces = places.iter().map(|place| self.load_leaves(place, &[(ty, 0)])).collect::<Result<Vec<_>>>()?;
            return self.define(i, e.regroup(&pieces.concat(), ty.bits(), 32));
        }
        // Where two lanes hold an element, the first writes it.
        let writes =
            e.compare_to(Comparison::Lt, Type::U32, e.special(Special::LaneId), (spread.sets * SET_LANES).into());
        let writes = if spread.sets * SET_LANES == self.settings.lanes {
            e.constant(warploom_ir::Class::Pred, 1)
        } else {
            writes
        };
        let (pieces, mut outcome) = (e.regroup(&words, 32, ty.bits()), Ok(()));
        let store = || {
            outcome =
                places.iter().zip(pieces).try_for_each(|(place, piece)| self.store_leaves(place, &[(ty, 0)], &[piece]));
            Vec::new()
        };
        // The subgroup acts as one, whichever of its lanes read these elements before or will read them next.
        let meet = || e.op(Op::Collective(Collective::Sync), &[e.constant(self.mask_type().class(), u64::MAX)], &[]);
        meet();
        e.either(writes, store, Vec::new);
        meet();
        outcome
    }

    /// Where a lane's elements lie in memory: as whole words if they are neighbours there too, else one by one.
    fn places(
        &self,
        matrix: Cooperative,
        spread: &Spread,
        start: &Pointer,
        stride: Value,
        lines_are_whole: bool,
    ) -> (Type, Vec<Pointer>) {
        let (e, bytes, lane) = (self.e, matrix.element.bytes(), self.e.special(Special::LaneId));
        let field =
            |shift, mask| e.int_by(IntOp::And, Type::U32, e.int_by(IntOp::ShiftRight, Type::U32, lane, shift), mask);
        let mad = |a, b, c| e.int(IntOp::MadLow, Type::U32, &[a, b, c]);
        let mut own = [field(2, 7), e.int_by(IntOp::MulLow, Type::U32, field(0, 3), spread.run.into())];
        if spread.sets > 1 {
            let columns = &mut own[usize::from(matrix.role != Role::MatrixBKHR)];
            *columns = mad(field(5, 1), e.word(8), *columns);
        }
        let (major, minor) = if lines_are_whole { (0, 1) } else { (1, 0) };
        let base = mad(own[major], stride, e.int_by(IntOp::MulLow, Type::U32, own[minor], bytes.into()));
        let is_in_words = lines_are_whole && (spread.run * bytes).is_multiple_of(4);
        let (ty, step) = if is_in_words { (Type::U32, 4 / bytes) } else { (matrix.element, 1) };
        let place = |at: [u32; 2]| {
            let (mut pointer, skipped) =
                (Pointer { align: 1, ..start.clone() }, e.int_by(IntOp::MulLow, Type::U32, stride, at[major].into()));
            pointer.step(
                None,
                if at[major] == 0 || e.known(skipped).is_some() {
                    base
                } else {
                    e.int(IntOp::Add, Type::U32, &[base, skipped])
                },
                1,
            );
            pointer.constant =
                pointer.constant.wrapping_add(e.known(skipped).unwrap_or(0) + u64::from(at[minor] * bytes));
            pointer
        };
        let along =
            |&[line, first]: &[u32; 2]| (first..first + spread.run).step_by(step as usize).map(move |at| [line, at]);
        (ty, spread.starts.iter().flat_map(along).map(place).collect())
    }

    pub(super) fn multiply_matrices(&mut self, i: Instruction) -> Result {
        let ([a, b, c], flags) = (i.take()?, Flags::from_bits_retain(i.operand(3).unwrap_or(0)));
        let ((a, a_words), (b, b_words), (c, mut sums)) =
            (self.cooperative(a)?, self.cooperative(b)?, self.cooperative(c)?);
        let roles = [Role::MatrixAKHR, Role::MatrixBKHR, Role::MatrixAccumulatorKHR];
        require(
            [a.role, b.role, c.role] == roles && (a.rows, a.columns, b.columns) == (c.rows, b.rows, c.columns),
            "its matrices do not fit each other",
        )?;
        let byte = |flag| if flags.contains(flag) { Element::S8 } else { Element::U8 };
        let saturates = flags.contains(Flags::SATURATING_ACCUMULATION_KHR);
        let (a_type, b_type, sum) = match (a.element, b.element, c.element) {
            _ if self.ty(i.ty)?.number() != Some(c.element) => {
                return unsupported("a result of another type than the addend");
            }
            (Type::F16, Type::F16, Type::F16) => (Element::F16, Element::F16, Element::F16),
            (Type::F16, Type::F16, Type::F32) => (Element::F16, Element::F16, Element::F32),
            (Type::U8, Type::U8, Type::U32)
                if a.columns % 16 == 0
                    && (!saturates || flags.contains(Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR)) =>
            {
                (byte(Flags::MATRIX_A_SIGNED_COMPONENTS_KHR), byte(Flags::MATRIX_B_SIGNED_COMPONENTS_KHR), Element::S32)
            }
            _ => return unsupported("a product of matrices of these types"),
        };
        // Any order along k will do, since A and B have the same.
        let depth = a.columns as usize / (4 * a_type.per_value());
        let step = if depth.is_multiple_of(2) { 2 } else { 1 };
        let mode = if saturates && !sum.is_float() { SumMode::Saturating } else { SumMode::Plain };
        let product = Product {
            m: 16,
            n: 8,
            k: (4 * a_type.per_value() * step) as u16,
            a: a_type,
            b: b_type,
            sum,
            mode,
            sparse: None,
        };
        let tiles =
            a_words.chunks(2 * depth).flat_map(|rows| b_words.chunks(depth).map(move |columns| (rows, columns)));
        self.kernel.meetings += 1;
        for ((rows, columns), sums) in tiles.zip(sums.chunks_mut(product.sum_fragments())) {
            for along in (0..depth).step_by(step) {
                let factors = (along..along + step)
                    .flat_map(|at| [rows[at], rows[depth + at]])
                    .chain(columns[along..along + step].iter().copied());
                let args = Vec::from_iter(sums.iter().copied().chain(factors));
                sums.copy_from_slice(&self.e.op(
                    Op::Matrix(MatrixOp::MultiplyInSets(product)),
                    &args,
                    &self.e.classes(sums),
                ));
            }
        }
        self.define(i, sums)
    }
}
