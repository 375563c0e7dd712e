use warploom_raster::stage::Interpolation;
use warploom_raster::{Counts, Indices, Run, Topology};

use crate::scene::{Scene, Vertex};

/// A ribbon of two rows, in which each vertex's colour is its number plus 1.
fn ribbon(scene: &Scene) -> Vec<Vertex> {
    (0..200).map(|it| scene.at((it / 2 * 4) as f32, (it % 2 * 4) as f32, it as f32 + 1.0)).collect()
}

fn picture(topology: Topology, indices: &[u16], runs: &[[u32; 5]]) -> Vec<[f32; 4]> {
    let mut scene = Scene::new([512, 4], 1, 1);
    (scene.interpolation, scene.draw.setup.culls_front) = (Interpolation::Flat, true);
    let (address, bytes) = (scene.upload(indices), size_of_val(indices) as u64);
    let counts = Counts::Indirect { address: scene.upload(runs), stride: 20, count: runs.len() as u32, count_at: None };
    let source = &mut scene.draw.source;
    (source.topology, source.counts) = (topology, counts);
    source.indices = Some(Indices { address, bytes, width: 2, restarts: true });
    scene.draw_counted(&ribbon(&scene));
    let picture = scene.take();
    assert!(picture.iter().any(|texel| texel[0] != 0.0));
    picture
}

fn list(indices: &[u16]) -> Vec<[f32; 4]> {
    picture(Topology::Triangles, indices, &[[indices.len() as u32, 1, 0, 0, 0]])
}

#[test]
fn strips_and_fans_keep_their_winding_and_their_first_vertices() {
    let strip: Vec<u16> = (0..101).chain([u16::MAX]).chain(120..200).collect();
    let triangles = (0..99).chain(120..198).flat_map(|it| [it, it + 1 + it % 2, it + 2 - it % 2]);
    assert_eq!(picture(Topology::TriangleStrip, &strip, &[[182, 1, 0, 0, 0]]), list(&Vec::from_iter(triangles)));
    assert_eq!(
        picture(Topology::TriangleFan, &[0, 1, 3, 5, 4], &[[5, 1, 0, 0, 0]]),
        list(&[1, 3, 0, 3, 5, 0, 5, 4, 0])
    );
}

#[test]
fn runs_have_their_own_offsets_and_instances() {
    let runs = [[3, 2, 0, 10, 0], [2, u32::MAX, 0, 0, 0], [4, 1, 3, -20i32 as u32, 0], [3, 0, 0, 0, 0]];
    assert_eq!(
        picture(Topology::Triangles, &[0, 1, 2, 60, 61, 62], &runs),
        list(&[10, 11, 12, 10, 11, 12, 40, 41, 42])
    );
}

#[test]
fn the_picture_and_the_count_of_samples_are_the_same_on_any_number_of_threads() {
    let pictures = [1, 3].map(|threads| {
        let (random, mut scene) = (&mut fastrand::Rng::with_seed(4), Scene::new([150, 131], 1, threads));
        let triangle = |_| {
            let [x, y] = [(); 2].map(|()| 150.0 * random.f32());
            [(); 3].map(|()| scene.at(x + 9.0 * random.f32(), y + 9.0 * random.f32(), random.f32()))
        };
        let (vertices, counter): (Vec<_>, _) = ((0..20_000).flat_map(triangle).collect(), scene.upload(&[0u64]));
        scene.draw.passed_samples = Some(counter);
        scene.draw.source.counts = Counts::Direct(Run { vertices: 60_000, instances: 1, ..Run::default() });
        scene.draw_counted(&vertices);
        (scene.take(), scene.download::<u64>(counter, 1)[0])
    });
    assert!(pictures[0] == pictures[1] && pictures[0].1 > 50_000);
}
