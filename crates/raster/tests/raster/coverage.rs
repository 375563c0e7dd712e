use fastrand::Rng;
use warploom_raster::stage::{Interpolation, Where};
use warploom_raster::{Area, Polygons, Topology};

use crate::scene::{Scene, Vertex, between};

/// In sixteenths of a pixel.
const SAMPLES: [&[[i64; 2]]; 2] = [&[[8, 8]], &[[6, 2], [14, 6], [2, 10], [10, 14]]];

/// A sample on an edge counts if a hair's breadth to its right, and less than that below it, lies inside.
fn is_inside(corners: [[i64; 2]; 3], [x, y]: [i64; 2]) -> bool {
    let side = |edge: usize| {
        let ([from_x, from_y], [to_x, to_y]) = (corners[edge], corners[(edge + 1) % 3]);
        let turn = (to_x - from_x) * (y - from_y) - (to_y - from_y) * (x - from_x);
        [turn, from_y - to_y, to_x - from_x].cmp(&[0; 3])
    };
    side(0).is_ne() && side(0) == side(1) && side(1) == side(2)
}

#[test]
fn triangles_cover_the_samples_that_the_rule_gives_them() {
    let random = &mut Rng::with_seed(1);
    for samples in SAMPLES {
        let mut scene = Scene::new([63, 47], samples.len() as u32, 1);
        scene.draw.setup.viewport.size = [64.0; 2];
        for round in 0..150 {
            // A coarse grid puts many samples on edges.
            let (reach, step) = [(60, 16), (120, 8), (900, 1), (40_000, 2)][round % 4];
            let corners = [(); 3].map(|()| [(); 2].map(|()| 512 + step * random.i64(-reach..reach)));
            let scissor =
                Area { from: [random.u32(..9), random.u32(..9)], to: [random.u32(55..70), random.u32(40..50)] };
            scene.draw.setup.scissor = scissor;
            scene.draw(&corners.map(|[x, y]| [[x as f32 / 512.0 - 1.0, y as f32 / 512.0 - 1.0, 0.5, 1.0], [1.0; 4]]));
            for (place, texel) in (0..).zip(scene.take()) {
                let (pixel, within) = ([place % 63, place / 63 % 47], samples[place as usize / 63 / 47]);
                let is_seen = (0..2).all(|axis| (scissor.from[axis]..scissor.to[axis]).contains(&pixel[axis]));
                let sample = [0, 1].map(|axis| 16 * i64::from(pixel[axis]) + within[axis]);
                assert_eq!(texel[0], f32::from(is_seen && is_inside(corners, sample)), "{corners:?} at {sample:?}");
            }
        }
    }
}

/// A jumbled grid on a floor that runs from behind the eye to far away.
fn floor(random: &mut Rng, reach: f32) -> Vec<Vertex> {
    const SIDE: usize = 9;
    let mut place =
        |index: usize| reach * (2.0 * (index as f32 + between(random, -0.2, 0.2)) / (SIDE - 1) as f32 - 1.0);
    let grid: Vec<_> = (0..SIDE * SIDE).map(|it| [place(it % SIDE), place(it / SIDE)]).collect();
    let vertex = |index: usize| {
        [[grid[index][0], 1.0, grid[index][1] - 0.01, grid[index][1]], [1.0, grid[index][0], grid[index][1], 0.0]]
    };
    let cells = (0..SIDE * (SIDE - 1)).filter(|it| it % SIDE < SIDE - 1);
    cells.flat_map(|it| [it, it + 1, it + SIDE, it + 1, it + SIDE + 1, it + SIDE]).map(vertex).collect()
}

#[test]
fn a_clipped_mesh_has_no_cracks_and_its_varyings_are_in_perspective() {
    let (random, mut scene) = (&mut Rng::with_seed(2), Scene::new([64, 64], 1, 1));
    for round in 0..60 {
        let reach = [30.0, 300.0, 30_000.0][round % 3];
        scene.draw.setup.clamps_depth = round % 2 == 1;
        scene.draw(&floor(random, reach));
        for (place, [count, x, depth, _]) in scene.take().into_iter().enumerate() {
            let [across, down] = [place % 64, place / 64].map(|pixel| (pixel as f32 + 0.5) / 32.0 - 1.0);
            if !(0.0..=0.1).contains(&down) {
                assert_eq!(count, f32::from(down > 0.0), "round {round}, pixel {place}");
            }
            let slack = 0.02 + reach * 1e-5;
            assert!(
                down < 0.2 || (depth - 1.0 / down).abs() < slack && (x - across / down).abs() < slack,
                "{round} {place}"
            );
        }
    }
}

#[test]
fn a_linear_varying_ignores_perspective_even_when_clipped() {
    let mut scene = Scene::new([32, 32], 1, 1);
    scene.interpolation = Interpolation::Linear(Where::Centre);
    let vertex = |x: f32, y: f32, z: f32, w: f32| [[x * w, y * w, z * w, w], [1.0, x, y, 0.0]];
    scene.draw(&[vertex(-1.0, -1.0, -0.3, 1.0), vertex(3.0, -1.0, 0.9, 7.0), vertex(-1.0, 3.0, 1.6, 0.2)]);
    let drawn: Vec<_> = scene.take().into_iter().enumerate().filter(|(_, texel)| texel[0] == 1.0).collect();
    assert!((500..1000).contains(&drawn.len()), "{}", drawn.len());
    for (place, [_, x, y, _]) in drawn {
        let [across, down] = [place % 32, place / 32].map(|pixel| (pixel as f32 + 0.5) / 16.0 - 1.0);
        assert!((x - across).abs() < 1e-3 && (y - down).abs() < 1e-3, "{place}: {x} {y}");
    }
}

#[test]
fn lines_are_rectangles_and_points_are_squares() {
    let mut scene = Scene::new([16, 16], 1, 1);
    (scene.draw.source.topology, scene.draw.setup.line_width) = (Topology::Lines, 3.0);
    scene.draw(&[scene.at(2.0, 4.5, 2.0), scene.at(10.0, 4.5, 10.0)]);
    for (place, texel) in scene.take().into_iter().enumerate() {
        let is_on_it = (2..10).contains(&(place % 16)) && (3..6).contains(&(place / 16));
        assert_eq!(texel[0], if is_on_it { (place % 16) as f32 + 0.5 } else { 0.0 }, "{place}");
    }
    scene.draw.source.topology = Topology::Points;
    scene.draw(&[scene.at(3.4, 2.9, 1.0), scene.at(16.2, 5.0, 1.0), scene.at(7.0, 7.0, 1.0)]);
    let lit = scene.take().into_iter().enumerate().filter(|(_, texel)| texel[0] != 0.0).map(|(place, _)| place);
    assert_eq!(Vec::from_iter(lit), [2 * 16 + 3, 6 * 16 + 6]);
}

#[test]
fn faces_are_culled_by_their_winding() {
    let mut scene = Scene::new([8, 8], 1, 1);
    let [corner, right, below] = [[0.0, 0.0], [8.0, 0.0], [0.0, 8.0]];
    let vertices = [(corner, 1.0), (right, 1.0), (below, 1.0), (corner, 2.0), (below, 2.0), (right, 2.0)];
    let vertices = vertices.map(|([x, y], colour)| scene.at(x, y, colour));
    for (is_clockwise, culls_front, expected) in [(true, true, 2.0), (true, false, 1.0), (false, true, 1.0)] {
        let setup = &mut scene.draw.setup;
        (setup.front_is_clockwise, setup.culls_front, setup.culls_back) = (is_clockwise, culls_front, !culls_front);
        scene.draw(&vertices);
        assert_eq!(scene.take()[0][0], expected);
    }
}

#[test]
fn wild_geometry_covers_no_sample_more_often_than_it_has_edges() {
    let wild = [0.0, -0.0, 1.0, -1.0, 0.3, 1e-40, -1e-30, 1e9, -1e19, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
    let (random, mut scene) = (&mut Rng::with_seed(3), Scene::new([21, 19], 4, 1));
    for round in 0..3000 {
        let mut number = || wild[random.usize(..if round % 2 == 0 { wild.len() } else { 9 })];
        let vertices = [(); 3].map(|()| [[(); 4].map(|()| number()), [1.0; 4]]);
        let setup = &mut scene.draw.setup;
        (setup.line_width, setup.clamps_depth) = (number(), round % 5 == 0);
        setup.viewport.size = if round % 7 == 0 { [number(), number()] } else { [21.0, 19.0] };
        setup.polygons = [Polygons::Filled, Polygons::Filled, Polygons::Edges, Polygons::Corners][round / 3 % 4];
        scene.draw.source.topology = [Topology::Triangles, Topology::LineStrip, Topology::Points][round % 3];
        scene.interpolation = Interpolation::Flat;
        scene.draw(&vertices);
        let most = if round % 3 == 0 && round / 3 % 4 < 2 { 1.0 } else { 12.0 };
        assert!(scene.take().iter().all(|texel| texel[0] <= most), "{vertices:?}");
    }
}

#[test]
fn a_point_reaches_in_from_beyond_a_side() {
    let mut scene = Scene::new([4, 4], 4, 1);
    scene.draw.source.topology = Topology::Points;
    scene.draw(&[scene.at(4.2, 1.5, 1.0)]);
    assert_eq!(scene.take().iter().position(|texel| texel[0] == 1.0), Some(16 + 4 + 3));
}

#[test]
fn a_wireframe_lacks_the_edge_along_the_near_plane() {
    let mut scene = Scene::new([16, 16], 1, 1);
    scene.draw.setup.polygons = Polygons::Edges;
    let mut vertices = [scene.at(0.5, 0.5, 1.0), scene.at(15.5, 0.5, 1.0), scene.at(8.0, 16.5, 1.0)];
    vertices[2][0][2] = -0.5;
    scene.draw(&vertices);
    let lit = Vec::from_iter(scene.take().chunks(16).map(|row| row.iter().filter(|texel| texel[0] > 0.0).count()));
    assert!(lit[0] >= 15 && lit[1..8].iter().all(|&it| (2..5).contains(&it)) && lit[8] <= 2 && lit[9] == 0, "{lit:?}");
}

#[test]
fn shading_each_sample_moves_only_the_inputs_that_may_lie_anywhere() {
    let mut scene = Scene::new([1, 1], 4, 1);
    scene.draw.sampling.shades_samples = true;
    for (place, expected) in [(Where::Anywhere, [0.375, 0.875, 0.125, 0.625]), (Where::Centre, [0.5; 4])] {
        scene.interpolation = Interpolation::Perspective(place);
        scene.draw(&[scene.at(0.0, 0.0, 0.0), scene.at(4.0, 0.0, 4.0), scene.at(0.0, 4.0, 0.0)]);
        assert_eq!(scene.take(), expected.map(|x| [x; 4]));
    }
}
