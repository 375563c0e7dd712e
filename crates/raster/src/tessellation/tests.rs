use std::collections::HashSet;

use fastrand::Rng;
use warploom_ir::stage::{Domain, Spacing};

use super::division::Division;
use super::mesh::{Levels, Manner, Mesh};

const SPACINGS: [Spacing; 3] = [Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd];

fn mesh(domain: Domain, spacing: Spacing, outer: [f32; 4], inner: [f32; 2]) -> Mesh {
    Mesh::new(Manner { domain, spacing, makes_points: false, is_reversed: false }, Levels { outer, inner })
}

#[test]
fn triangles_tile_the_domain_and_its_sides_have_their_own_levels() {
    let random = &mut Rng::with_seed(6);
    for round in 0..600 {
        let (domain, sides) = [(Domain::Triangles, 3), (Domain::Quads, 4)][round % 2];
        let mut level = || [1.0, 0.3, 2.0, 1.0 + 4.0 * random.f32(), 70.0 * random.f32() + 0.1][random.usize(..5)];
        let (outer, inner, spacing) = ([(); 4].map(|()| level()), [level(), level()], SPACINGS[round % 3]);
        let Mesh { points, corners, .. } = mesh(domain, spacing, outer, inner);
        let (mut area, mut edges) = (0.0, HashSet::new());
        for triangle in corners.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| points[triangle[corner] as usize].map(f64::from));
            let own = ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2.0;
            assert!(own > -1e-5, "{domain:?} {spacing:?} {outer:?} {inner:?}");
            assert!((0..3).all(|corner| edges.insert([triangle[corner], triangle[(corner + 1) % 3]])));
            area += own;
        }
        assert!((area - f64::from(sides - 2) / 2.0).abs() < 1e-9);
        let open: Vec<_> = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from])).collect();
        let is_on = |side, [u, v]: [f32; 2]| [u, v, if sides == 3 { u + v } else { u } - 1.0, v - 1.0][side] == 0.0;
        let expected: Vec<_> = outer[..sides as usize].iter().map(|&it| Division::new(it, spacing).segments).collect();
        let on_side = |side| open.iter().filter(|edge| edge.iter().all(|&it| is_on(side, points[it as usize]))).count();
        assert!((0..expected.len()).all(|side| on_side(side) >= expected[side]));
        assert_eq!(open.len(), expected.iter().sum());
    }
}

#[test]
fn a_side_has_equal_segments_and_two_shorter_ones() {
    for (spacing, level, count) in [(0, 4.2, 5), (0, 900.0, 64), (1, 0.5, 2), (1, 6.1, 8), (2, 3.5, 5), (2, 64.0, 63)] {
        assert_eq!(Division::new(level, SPACINGS[spacing]).segments, count);
    }
    for (spacing, tenths) in SPACINGS[1..].iter().flat_map(|&spacing| (31..630).map(move |it| (spacing, it))) {
        let division = Division::new(tenths as f32 / 10.0, spacing);
        let mut lengths: Vec<_> =
            (0..division.segments).map(|it| division.place(it + 1) - division.place(it)).collect();
        assert!(lengths.iter().eq(lengths.iter().rev()));
        lengths.sort_by(f32::total_cmp);
        assert!(lengths[0] > 0.0 && lengths[division.segments - 1] - lengths[2] < 1e-4, "{lengths:?}");
    }
}

#[test]
fn levels_that_are_not_positive_drop_a_patch_only_if_its_domain_uses_them() {
    let count = |domain, outer| mesh(domain, Spacing::Equal, outer, [f32::NAN, -1.0]).corners.len();
    assert_eq!(count(Domain::Triangles, [1.0, 1.0, 1.0, 0.0]), 3);
    assert_eq!(count(Domain::Quads, [1.0, 1.0, 1.0, f32::NAN]), 0);
    assert_eq!(count(Domain::Quads, [1.0, 1.0, 2.0, 1.0]), 3 * 5);
    assert_eq!(count(Domain::Isolines, [3.0, 4.0, -1.0, 0.0]), 2 * 12);
}
