//! Set-up: shaded vertices become outlines and planes on the screen.

use smallvec::SmallVec;
use warploom_engine::image::ChannelKind;
use wide::f32x4;

use super::clip::{Mixture, clip, mixed};
use super::space::{Projected, planes, snap};
use super::{Batch, PIXEL, Plane, Primitive, Primitives, Weight};
use crate::each::Each;
use crate::packet::{LANES, row};
use crate::{Area, LARGEST_POINT, Pipeline, Polygons, WIDEST_LINE};

/// A vertex of what is drawn, which clipping may have made.
#[derive(Clone, Copy)]
struct Corner {
    at: [i32; 2],
    /// As `Weight` orders them.
    weights: [f32; 6],
    /// The primitive's own corners that have a share in it, a bit for each.
    made_of: u8,
}

impl Corner {
    #[inline(always)]
    fn new(vertex: Projected, [second, third]: [f32; 2], on_screen: [f32; 2], made_of: u8) -> Self {
        let Projected { at, depth, inverse_w } = vertex;
        let weights = [depth, inverse_w, second * inverse_w, third * inverse_w, on_screen[0], on_screen[1]];
        Self { at, weights, made_of }
    }
}

/// Twice the area, which is positive if the corners go clockwise.
#[inline(always)]
fn turn(first: [i32; 2], second: [i32; 2], third: [i32; 2]) -> i64 {
    let [one, other] = [second, third].each(|to| [0, 1].each(|axis| i64::from(to[axis] - first[axis])));
    one[0] * other[1] - other[0] * one[1]
}

/// The set-up of one batch.
struct Setter<'a> {
    pipeline: &'a Pipeline,
    packet: &'a [u32],
    made: &'a mut Primitives,
    /// Where the first lane's varyings start.
    start: u32,
    /// Of the primitive in hand.
    lanes: [u8; 3],
    id: u32,
    is_front: bool,
    bias: f32,
}

impl Pipeline {
    /// Takes a batch whose packet the last stage has shaded.
    pub fn set_up(&self, batch: &Batch, packet: &[u32], made: &mut Primitives) {
        made.counts.entered += batch.primitives() as u64;
        if self.state.setup.discards || self.space.area.is_empty() {
            made.counts.culled += batch.primitives() as u64;
            return;
        }
        let mut vertices = [(0, Projected::default()); LANES];
        for (lane, vertex) in vertices.iter_mut().enumerate().take(batch.lanes()) {
            let position = self.space.position(packet, lane);
            *vertex = (self.space.outcode(packet, lane, position), self.space.project(position));
        }
        let (start, before) = (made.varyings.len() as u32, made.len());
        let mut setter =
            Setter { pipeline: self, packet, made, start, lanes: [0; 3], id: 0, is_front: true, bias: 0.0 };
        for (corners, &id) in batch.corners.chunks_exact(batch.corners_each).zip(&batch.ids) {
            let before = setter.made.len();
            (setter.lanes, setter.id) = ([0, 1, 2].each(|corner| corners[corner.min(corners.len() - 1)]), id);
            setter.primitive(corners.len(), setter.lanes.each(|lane| vertices[usize::from(lane) % LANES]));
            setter.made.counts.culled += u64::from(setter.made.len() == before);
        }
        if made.len() > before {
            self.inputs.keep_varyings(packet, batch.lanes(), &mut made.varyings);
        }
    }
}

impl Setter<'_> {
    #[inline(always)]
    fn primitive(&mut self, count: usize, vertices: [(u32, Projected); 3]) {
        let [first, second, third] = vertices.each(|(outcode, _)| outcode);
        let (any, all) = (first | second | third, first & second & third);
        // A large point beyond a side may still reach in.
        let beyond = if count == 1 { all & !planes::SIDES } else { all };
        if beyond != 0 || any & planes::NOWHERE != 0 {
            return;
        }
        let sides = if count == 2 { planes::SIDES } else { planes::GUARDS };
        let crossed = any & (sides | planes::DEPTHS | planes::EYE | planes::CLIP_DISTANCES);
        if crossed != 0 {
            return self.clipped(count, crossed);
        }
        let shares = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]];
        let corners = [0, 1, 2].each(|it| Corner::new(vertices[it].1, shares[it], shares[it], 1 << it));
        match count {
            1 => self.point(&corners[0]),
            2 => self.line(&corners[0], &corners[1]),
            _ => self.polygon(&corners),
        }
    }

    #[cold]
    fn clipped(&mut self, count: usize, crossed: u32) {
        let (space, packet, lanes) = (&self.pipeline.space, self.packet, self.lanes);
        let crossed = (0..32).filter(|plane| crossed >> plane & 1 != 0);
        let outline = clip(count, crossed.map(|plane| lanes.each(|lane| space.distance(packet, lane.into(), plane))));
        let positions = lanes.each(|lane| space.position(packet, lane.into()).map(f64::from));
        let corner = |&mixture: &Mixture| {
            let position = [0, 1, 2, 3].each(|axis| mixed(mixture, positions.map(|position| position[axis])));
            let on_screen = [1, 2].each(|corner| (mixture[corner] * positions[corner][3] / position[3]) as f32);
            let made_of = (0..3).filter(|&corner| mixture[corner] != 0.0).map(|corner| 1 << corner).sum();
            let vertex = space.project(position.each(|it| it as f32));
            Corner::new(vertex, [mixture[1] as f32, mixture[2] as f32], on_screen, made_of)
        };
        let is_sound = |corner: &Corner| corner.weights.iter().all(|it| it.is_finite()) && corner.weights[1] > 0.0;
        let corners: SmallVec<[_; 12]> = outline.iter().map(corner).filter(is_sound).collect();
        self.made.counts.clipped += 1;
        match (count, &corners[..]) {
            (2, [from, to]) => self.line(from, to),
            (3, [_, _, _, ..]) => self.polygon(&corners),
            _ => {}
        }
    }

    #[inline(always)]
    fn polygon(&mut self, corners: &[Corner]) {
        let setup = &self.pipeline.state.setup;
        let fan = || corners[1..].windows(2).map(|pair| [&corners[0], &pair[0], &pair[1]]);
        let turn_of = |[first, second, third]: [&Corner; 3]| turn(first.at, second.at, third.at);
        let whole: i64 = fan().map(turn_of).sum();
        self.is_front = whole != 0 && (whole > 0) == setup.front_is_clockwise;
        if if self.is_front { setup.culls_front } else { setup.culls_back } {
            return;
        }
        if setup.bias.is_some() {
            self.bias = fan().max_by_key(|&triangle| turn_of(triangle).abs()).map_or(0.0, |it| self.bias_of(it));
        }
        match setup.polygons {
            // Snapping can turn a sliver of the fan over, and its neighbours then cover it.
            Polygons::Filled => fan().for_each(|triangle| match turn_of(triangle) {
                turn if turn != 0 && turn.signum() == whole.signum() => self.triangle(triangle, turn),
                _ => {}
            }),
            Polygons::Edges => {
                // One that clipping has made runs through the triangle, and is not drawn.
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                edges.filter(|(from, to)| from.made_of | to.made_of != 0b111).for_each(|(from, to)| self.line(from, to))
            }
            Polygons::Corners => corners.iter().for_each(|corner| self.point(corner)),
        }
    }

    fn bias_of(&self, corners: [&Corner; 3]) -> f32 {
        let state = &self.pipeline.state;
        let (Some(bias), Some(depth)) = (state.setup.bias, &state.depth) else { return 0.0 };
        let turn = turn(corners[0].at, corners[1].at, corners[2].at);
        let plane = planes_of(corners, shares_in(corners, turn), [0; 2])[Weight::Depth as usize];
        let slope = if turn == 0 { 0.0 } else { plane.across.abs().max(plane.down.abs()) };
        let step = if depth.target.format.kind == ChannelKind::Float {
            let largest = corners.iter().map(|it| it.weights[Weight::Depth as usize].abs()).fold(0.0, f32::max);
            f32::from_bits(largest.to_bits() & f32::INFINITY.to_bits()) * f32::EPSILON
        } else {
            // One step could be lost in rounding.
            0.5f32.powi(i32::from(depth.target.format.bits[0]) - 1)
        };
        match slope * bias.slope + step * bias.constant {
            sum if bias.clamp > 0.0 => sum.min(bias.clamp),
            sum if bias.clamp < 0.0 => sum.max(bias.clamp),
            sum => sum,
        }
    }

    #[inline(always)]
    fn triangle(&mut self, corners: [&Corner; 3], turn: i64) {
        let [first, second, third] = corners.each(|corner| corner.at);
        let outline = if turn > 0 { [first, second, third, first] } else { [first, third, second, first] };
        self.add(outline, true, self.lanes, |origin| planes_of(corners, shares_in(corners, turn), origin));
    }

    fn line(&mut self, from: &Corner, to: &Corner) {
        let [x, y] = [0, 1].each(|axis| f64::from(to.at[axis] - from.at[axis]));
        let square = x * x + y * y;
        if square == 0.0 {
            return;
        }
        let width = self.pipeline.state.setup.line_width.max(1.0 / PIXEL as f32).min(WIDEST_LINE);
        let aside = [y, -x].each(|it| (it / square.sqrt() * f64::from(width) * f64::from(PIXEL / 2)).round() as i32);
        let beside = |end: &Corner, side: i32| [0, 1].each(|axis| end.at[axis] + side * aside[axis]);
        let outline = [beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)];
        let shares = [[x / square, y / square], [0.0; 2]];
        self.add(outline, false, self.lanes, |origin| planes_of([from, to, from], shares, origin));
    }

    fn point(&mut self, corner: &Corner) {
        if !corner.made_of.is_power_of_two() {
            return;
        }
        let lane = self.lanes[corner.made_of.ilog2() as usize];
        let given = self.pipeline.space.point_size.map(|it| f32::from_bits(row(self.packet, it)[usize::from(lane)]));
        let size = given.filter(|size| *size > 1.0).map_or(1.0, |size| size.min(LARGEST_POINT));
        let ([half, ..], [x, y]) = (snap(f32x4::splat(size / 2.0)), corner.at);
        let outline = [[x - half, y - half], [x + half, y - half], [x + half, y + half], [x - half, y + half]];
        self.add(outline, false, [lane; 3], |origin| {
            let mut planes = corner.weights.each(|base| Plane { base, ..Plane::default() });
            let base = |axis: usize| 0.5 + (origin[axis] - corner.at[axis]) as f32 / PIXEL as f32 / size;
            planes[Weight::Second as usize] = Plane { base: base(0), across: 1.0 / size, down: 0.0 };
            planes[Weight::Third as usize] = Plane { base: base(1), across: 0.0, down: 1.0 / size };
            planes
        });
    }

    /// `planes` is given their origin. Nothing is added if the outline's box holds no sample.
    #[inline(always)]
    fn add(
        &mut self,
        outline: [[i32; 2]; 4],
        is_triangle: bool,
        lanes: [u8; 3],
        planes: impl FnOnce([i32; 2]) -> [Plane; 6],
    ) {
        // How far a pixel's samples lie from its centre.
        let reach = if self.pipeline.state.sampling.samples > 1 { 3 * PIXEL / 8 } else { 0 };
        let pixels = |position: i32| (position >> PIXEL.ilog2()).max(0) as u32;
        let along = |axis: usize| outline.iter().map(move |corner| corner[axis] + PIXEL / 2);
        let from = [0, 1].each(|axis| pixels(along(axis).fold(i32::MAX, i32::min) - reach - 1));
        let to = [0, 1].each(|axis| pixels(along(axis).fold(i32::MIN, i32::max) + reach));
        let area = Area { from, to }.within(self.pipeline.space.area);
        if area.is_empty() {
            return;
        }
        let mut planes = planes(from.each(|pixel| pixel as i32 * PIXEL));
        planes[Weight::Depth as usize].base += self.bias;
        let start_of = |lane: u8| self.start + u32::from(lane) * self.pipeline.inputs.varyings();
        self.made.all.push(Primitive {
            area,
            outline,
            is_triangle,
            is_front: self.is_front,
            origin: from.each(|pixel| pixel as u16),
            planes,
            vertices: lanes.each(start_of),
            provoking: start_of(self.lanes[0]),
            id: self.id,
        });
    }
}

/// How the shares of a triangle's second and third corners change along each axis.
#[inline(always)]
fn shares_in([first, second, third]: [&Corner; 3], turn: i64) -> [[f64; 2]; 2] {
    let scale = 1.0 / turn as f64;
    let [one, other] = [second, third].each(|to| [0, 1].each(|axis| f64::from(to.at[axis] - first.at[axis]) * scale));
    [[other[1], -other[0]], [-one[1], one[0]]]
}

#[inline(always)]
fn planes_of([first, second, third]: [&Corner; 3], shares: [[f64; 2]; 2], origin: [i32; 2]) -> [Plane; 6] {
    let [x, y] = [0, 1].each(|axis| f64::from(origin[axis] - first.at[axis]));
    [0, 1, 2, 3, 4, 5].each(
        #[inline(always)]
        |weight| {
            let [base, second, third] = [first, second, third].each(|corner| f64::from(corner.weights[weight]));
            let [across, down] =
                [0, 1].each(|axis| (second - base) * shares[0][axis] + (third - base) * shares[1][axis]);
            let [across_pixel, down_pixel] = [across, down].each(|slope| (slope * f64::from(PIXEL)) as f32);
            Plane { base: (base + across * x + down * y) as f32, across: across_pixel, down: down_pixel }
        },
    )
}
