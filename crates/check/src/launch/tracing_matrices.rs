//! Follows undefined values through matrix instructions. One in a row of A or a column of B spoils that row or column of the sums.

use warploom_engine::matrix::LINE_BYTES;
use warploom_engine::observe::{Moment, each};
use warploom_ir::op::{Major, MatrixOp, Product};
use warploom_ir::{Instruction, Value};

use super::Watcher;
use super::bounds::Located;
use super::matrices::{ALL_LANES, stored_fragments};
use super::spans::Span;
use crate::undefined::{Origin, Taint};

/// The lane and the byte of its word that hold a byte of a fragment's stored line.
fn holder(line: u32, byte: u32, transposed: bool) -> (u32, u32) {
    if transposed { (byte / 2 * 4 + line / 2, line % 2 * 2 + byte % 2) } else { (4 * line + byte / 4, byte % 4) }
}

fn all_bytes() -> impl Iterator<Item = (u32, u32)> {
    (0..8).flat_map(|line| (0..LINE_BYTES as u32).map(move |byte| (line, byte)))
}

impl Watcher<'_> {
    pub(super) fn trace_matrix(&mut self, at: &Moment, op: MatrixOp, Instruction { args, results, .. }: &Instruction) {
        if self.warp_width > ALL_LANES.count_ones() {
            self.sink(at, args, "goes into a matrix product");
            return self.define(at, results);
        }
        if at.lanes() != ALL_LANES {
            return;
        }
        let mut taints = Vec::new();
        match op {
            MatrixOp::Load { transposed, .. } | MatrixOp::Store { transposed, .. } => {
                taints.resize(results.len(), Taint::default());
                let parts = std::mem::take(&mut self.located[0]);
                for (part, (lane, start)) in
                    parts.iter().flat_map(|part| part.span.each().map(move |lane| (part, lane)))
                {
                    self.trace_line(at, part, (lane, start), transposed, &args[1..], &mut taints);
                }
                self.located[0] = parts;
            }
            MatrixOp::Transpose => {
                let Some(old) = self.warp(at).taints.get(at.frame(), args[0], ALL_LANES) else {
                    return self.define(at, results);
                };
                taints.push(Taint::default());
                for (line, byte) in all_bytes() {
                    let [(from, from_byte), (to, to_byte)] =
                        [false, true].map(|transposed| holder(line, byte, transposed));
                    old.get(from).inspect(|&(bits, origin)| {
                        taints[0].add(to, (bits >> (8 * from_byte) & 0xFF) << (8 * to_byte), origin)
                    });
                }
            }
            MatrixOp::Multiply(product) | MatrixOp::MultiplyInSets(product) => {
                let (sums, factors) = args.split_at(results.len());
                let (a, b) = factors.split_at(product.a_fragments());
                let lines = [
                    self.spoilt_lines(at, a, usize::from(product.m) / 8),
                    self.spoilt_lines(at, &b[..product.b_fragments()], 1),
                ];
                taints = self.spoilt_sums(at, &product, sums, &lines);
            }
            MatrixOp::MultiplyInGroup(shared) => {
                let (sums, a) = args[..shared.b_place()].split_at(results.len());
                let mut lines = [
                    self.spoilt_lines(at, if shared.a.is_some() { &[] } else { a }, 2),
                    vec![None; shared.product.n.into()],
                ];
                for stored in stored_fragments(at, shared, args) {
                    for (line, address) in (0..).zip(stored.lines) {
                        let Some(part) = self.locate(at, &stored.touch(), Span::single(0, (address, LINE_BYTES)))
                        else {
                            continue;
                        };
                        for (byte, origin) in self.undefined_in_line(at, &part, 0, address) {
                            let own = holder(line, byte, stored.major == Major::Line).0 as usize / 4;
                            lines[usize::from(stored.is_b)][8 * stored.down + own] = Some(origin);
                        }
                    }
                }
                let keeps_sums = at.holding(args[shared.b_place() + 1]) != 0;
                taints = self.spoilt_sums(at, &shared.product, if keeps_sums { sums } else { &[] }, &lines);
            }
            _ => {}
        }
        let own = &mut self.warp_mut(at).taints;
        results
            .iter()
            .enumerate()
            .for_each(|(index, &result)| own.set(at.frame(), result, ALL_LANES, taints.get(index)));
    }

    fn undefined_in_line(&mut self, at: &Moment, part: &Located, lane: u32, start: u64) -> Vec<(u32, Origin)> {
        let is_whole = self.shadow(part.region).is_none_or(|shadow| shadow.line(start).undefined == 0);
        let bytes = 0..if is_whole { 0 } else { LINE_BYTES };
        bytes.filter_map(|byte| Some((byte as u32, self.origin_of(at, &[], part, lane, start + byte)?))).collect()
    }

    /// Of the line whose address a lane has given, to the `loaded` fragments or from the `stored` ones.
    fn trace_line(
        &mut self,
        at: &Moment,
        part: &Located,
        (lane, start): (u32, u64),
        transposed: bool,
        stored: &[Value],
        loaded: &mut [Taint],
    ) {
        let (fragment, place) = (lane as usize / 8, |byte| holder(lane % 8, byte, transposed));
        if let Some(taint) = loaded.get_mut(fragment) {
            for (byte, origin) in self.undefined_in_line(at, part, lane, start) {
                taint.add(place(byte).0, 0xFF << (8 * place(byte).1), origin);
            }
        } else if let Some(taint) = self.warp(at).taints.get(at.frame(), stored[fragment], ALL_LANES).cloned() {
            for byte in 0..LINE_BYTES as u32 {
                if let Some((_, origin)) =
                    taint.get(place(byte).0).filter(|(bits, _)| bits >> (8 * place(byte).1) & 0xFF == 0xFF)
                {
                    self.undefine(at, part.region, lane, [start + u64::from(byte)].into_iter(), origin);
                }
            }
        }
    }

    /// For an operand in registers, of so many times 8 lines.
    fn spoilt_lines(&self, at: &Moment, fragments: &[Value], height: usize) -> Vec<Option<Origin>> {
        let mut lines = vec![None; 8 * height];
        for (index, &fragment) in fragments.iter().enumerate() {
            let Some(taint) = self.warp(at).taints.get(at.frame(), fragment, ALL_LANES) else { continue };
            each(taint.lanes).for_each(|lane| {
                lines[index % height * 8 + lane as usize / 4] = taint.get(lane).map(|(_, origin)| origin)
            });
        }
        lines
    }

    fn spoilt_sums(
        &self,
        at: &Moment,
        product: &Product,
        old: &[Value],
        [rows, columns]: &[Vec<Option<Origin>>; 2],
    ) -> Vec<Taint> {
        let old = |index: usize| self.warp(at).taints.get(at.frame(), *old.get(index)?, ALL_LANES);
        let (count, per_value) = (product.sum_fragments(), product.sum.per_value());
        if rows.iter().chain(columns).all(Option::is_none) && (0..count).all(|index| old(index).is_none()) {
            return Vec::new();
        }
        let mut taints = Vec::from_iter((0..count).map(|index| old(index).cloned().unwrap_or_default()));
        let (halves, bits) = (rows.len() / 8, product.sum.bits());
        for (index, lane) in (0..count * per_value).flat_map(|index| (0..32).map(move |lane| (index, lane))) {
            let origin =
                rows[index / 2 % halves * 8 + lane / 4].or(columns[index / 2 / halves * 8 + lane % 4 * 2 + index % 2]);
            let mask = u64::MAX >> (64 - bits) << (index % per_value * bits);
            origin.inspect(|origin| taints[index / per_value].add(lane as u32, mask, origin.as_padding(false)));
        }
        taints
    }
}
