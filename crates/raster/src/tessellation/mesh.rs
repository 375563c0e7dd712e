//! The points and primitives that the tessellator makes of one patch: rings, each stitched to the next one in.

use std::sync::LazyLock;

use warploom_ir::stage::{Domain, Spacing};

use super::division::{Division, ages, rounded};

#[derive(Clone, Copy)]
pub(super) struct Manner {
    pub domain: Domain,
    pub spacing: Spacing,
    pub makes_points: bool,
    /// Triangles have a negative area in u and v.
    pub is_reversed: bool,
}

impl Manner {
    pub fn corners(self) -> usize {
        match self.domain {
            _ if self.makes_points => 1,
            Domain::Isolines => 2,
            Domain::Triangles | Domain::Quads => 3,
        }
    }

    pub fn is_triangular(self) -> bool {
        self.domain == Domain::Triangles
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Levels {
    pub outer: [f32; 4],
    pub inner: [f32; 2],
}

pub(super) struct Mesh {
    pub levels: Levels,
    /// u and v.
    pub points: Vec<[f32; 2]>,
    /// The points of each primitive.
    pub corners: Vec<u32>,
}

/// A ring's sides, in the order that gives it a positive area. Each has both of its ends.
type Ring = Vec<Vec<u32>>;

impl Mesh {
    pub fn new(manner: Manner, levels: Levels) -> Self {
        let mut mesh = Self { levels, points: Vec::new(), corners: Vec::new() };
        let (sides, make): (_, fn(&mut Self, Spacing)) = match manner.domain {
            Domain::Isolines => (2, Self::isolines),
            Domain::Triangles => (3, Self::triangles),
            Domain::Quads => (4, Self::quads),
        };
        if levels.outer[..sides].iter().all(|&level| level > 0.0) {
            make(&mut mesh, manner.spacing);
        }
        if manner.makes_points {
            mesh.corners = (0..mesh.points.len() as u32).collect();
        } else if manner.is_reversed && sides > 2 {
            mesh.corners.chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));
        }
        mesh
    }

    fn point(&mut self, place: [f32; 2]) -> u32 {
        self.points.push(place);
        self.points.len() as u32 - 1
    }

    fn isolines(&mut self, spacing: Spacing) {
        let [lines, along, ..] = self.levels.outer;
        let (lines, along) = (Division::new(lines, Spacing::Equal), Division::new(along, spacing));
        for line in 0..lines.segments {
            for step in 0..=along.segments {
                let point = self.point([along.place(step), lines.place(line)]);
                self.corners.extend((step > 0).then(|| [point - 1, point]).into_iter().flatten());
            }
        }
    }

    /// `place` is given a side and a point on it.
    fn ring(&mut self, segments: &[usize], place: impl Fn(usize, usize) -> [f32; 2]) -> Ring {
        let side = |(side, &count)| (0..count).map(|step| self.point(place(side, step))).collect();
        let mut ring: Ring = segments.iter().enumerate().map(side).collect();
        for side in 0..ring.len() {
            let end = ring[(side + 1) % ring.len()][0];
            ring[side].push(end);
        }
        ring
    }

    /// Gives `None` if that is all: no level divides anything, and the ring has been filled.
    fn outer_ring(&mut self, sides: &[(f32, [f32; 2])], inner: &[f32], spacing: Spacing) -> Option<Ring> {
        let divisions: Vec<_> = sides.iter().map(|&(level, _)| Division::new(level, spacing)).collect();
        let segments: Vec<_> = divisions.iter().map(|division| division.segments).collect();
        let ring = self.ring(&segments, |side, step| {
            let (from, to, along) = (sides[side].1, sides[(side + 1) % sides.len()].1, divisions[side].place(step));
            [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * along)
        });
        let inner = inner.iter().map(|&level| Division::new(level, spacing).segments);
        if segments.into_iter().chain(inner).any(|count| count > 1) {
            return Some(ring);
        }
        (1..sides.len() as u32 - 1).for_each(|corner| self.corners.extend([0, corner, corner + 1]));
        None
    }

    fn triangles(&mut self, spacing: Spacing) {
        let Levels { outer, inner } = self.levels;
        let sides = [(outer[0], [0.0, 1.0]), (outer[1], [0.0, 0.0]), (outer[2], [1.0, 0.0])];
        let Some(mut outside) = self.outer_ring(&sides, &inner[..1], spacing) else { return };
        let division = Division::inner(inner[0], spacing);
        for depth in 1..=division.segments / 2 {
            let (segments, inset) = (division.segments - 2 * depth, f64::from(division.place(depth)) / 3.0);
            let inside = match segments {
                0 => vec![vec![self.point([rounded(1.0 / 3.0); 2])]; 3],
                _ => self.ring(&[segments; 3], |side, step| {
                    let across = rounded(2.0 * inset);
                    let along = rounded(f64::from(division.place(depth + step)) - inset);
                    let rest = 1.0 - across - along;
                    [[across, rest], [along, across], [rest, along]][side]
                }),
            };
            outside.iter().zip(&inside).for_each(|(outer, inner)| self.stitch(outer, inner));
            outside = inside;
        }
        if division.segments % 2 == 1 {
            self.corners.extend(outside.iter().map(|side| side[0]));
        }
    }

    fn quads(&mut self, spacing: Spacing) {
        let Levels { outer, inner } = self.levels;
        let sides = [(outer[0], [0.0, 1.0]), (outer[1], [0.0, 0.0]), (outer[2], [1.0, 0.0]), (outer[3], [1.0, 1.0])];
        let Some(mut outside) = self.outer_ring(&sides, &inner, spacing) else { return };
        let [along_u, along_v] = inner.map(|level| Division::inner(level, spacing));
        let (columns, rows, first) = (along_u.segments, along_v.segments, self.points.len());
        for (column, row) in (1..rows).flat_map(|row| (1..columns).map(move |column| (column, row))) {
            self.point([along_u.place(column), along_v.place(row)]);
        }
        let at = |column: usize, row: usize| (first + (row - 1) * (columns - 1) + column - 1) as u32;
        let deepest = columns.min(rows) / 2;
        for depth in 1..=deepest {
            let (across, down) = (depth..=columns - depth, depth..=rows - depth);
            let inside: Ring = vec![
                down.clone().rev().map(|row| at(depth, row)).collect(),
                across.clone().map(|column| at(column, depth)).collect(),
                down.map(|row| at(columns - depth, row)).collect(),
                across.rev().map(|column| at(column, rows - depth)).collect(),
            ];
            outside.iter().zip(&inside).for_each(|(outer, inner)| self.stitch(outer, inner));
            outside = inside;
        }
        for (u, v) in (deepest..rows - deepest).flat_map(|v| (deepest..columns - deepest).map(move |u| (u, v))) {
            let [low, right, high, left] = [at(u, v), at(u + 1, v), at(u + 1, v + 1), at(u, v + 1)];
            // Direct3D fixes these diagonals, so chips have them.
            let is_turned = columns > rows || 2 * v + 1 == rows;
            self.corners.extend(if is_turned {
                [left, low, right, left, right, high]
            } else {
                [low, right, high, low, high, left]
            });
        }
    }

    /// Fills the gap between a side and the one within it. Their segments are taken in the order of their ages, so
    /// that no triangle jumps as a level rises, and the second half mirrors the first.
    fn stitch(&mut self, outer: &[u32], inner: &[u32]) {
        static AGES: LazyLock<Vec<usize>> = LazyLock::new(ages);
        let [outer_segments, inner_segments] = [outer.len() - 1, inner.len() - 1];
        // Each step takes a segment of the outer side, or of the inner, which lacks the one at the corner.
        let steps = AGES.iter().flat_map(|&age| {
            let is_inner = (1..=inner_segments / 2).contains(&age);
            [is_inner.then_some(false), (age < outer_segments / 2).then_some(true)].into_iter().flatten()
        });
        let middle = [(inner_segments % 2 == 1).then_some(false), (outer_segments % 2 == 1).then_some(true)];
        let (mut out, mut within) = (0, 0);
        for is_outer in steps.clone().chain(middle.into_iter().flatten()).chain(steps.rev()) {
            if is_outer {
                self.corners.extend([outer[out], outer[out + 1], inner[within]]);
                out += 1;
            } else {
                self.corners.extend([inner[within], outer[out], inner[within + 1]]);
                within += 1;
            }
        }
    }
}
