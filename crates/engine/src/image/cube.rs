//! Finds where a direction meets a cube map.

use super::sample::{Detail, Lookup};

/// The same lookup on one face, in normalized coordinates. The face is counted in with the layer.
pub fn project(lookup: &Lookup, cubes: u32) -> Lookup {
    let face = face_of(lookup.position);
    let [s, t, major] = on_face(face, lookup.position);
    let detail = match lookup.detail {
        Detail::Gradients(gradients) => Detail::Gradients(gradients.map(|gradient| {
            let [ds, dt, dmajor] = on_face(face, gradient);
            [ds * major - s * dmajor, dt * major - t * dmajor, 0.0].map(|change| change / (2.0 * major * major))
        })),
        level => level,
    };
    Lookup {
        dimensions: 2,
        layer: lookup.layer.min(cubes.saturating_sub(1)) * 6 + face,
        position: [(s / major + 1.0) / 2.0, (t / major + 1.0) / 2.0, 0.0],
        detail,
        ..*lookup
    }
}

/// The column, row and layer of the texel that lies just over the edge of a face, whose side is `side` texels.
pub fn over_the_edge([x, y]: [i64; 2], layer: u32, side: u32) -> [u64; 3] {
    let side = f64::from(side);
    let [s, t] = [x, y].map(|index| (2.0 * index as f64 + 1.0) / side - 1.0);
    // A face's axes are orthonormal, so their transpose leads back.
    let direction = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| {
        let [across, down, outward] = on_face(layer % 6, axis);
        across * s + down * t + outward
    });
    let face = face_of(direction);
    let [s, t, major] = on_face(face, direction);
    let [x, y] = [s, t].map(|along| ((along / major + 1.0) / 2.0 * side).min(side - 1.0) as u64);
    [x, y, (layer - layer % 6 + face).into()]
}

fn face_of([x, y, z]: [f64; 3]) -> u32 {
    let negative_is_next = |face: u32, major: f64| face + u32::from(major < 0.0);
    if x.abs() > y.abs() && x.abs() > z.abs() {
        negative_is_next(0, x)
    } else if y.abs() > z.abs() {
        negative_is_next(2, y)
    } else {
        negative_is_next(4, z)
    }
}

/// A vector in the face's own axes: across, down and outward.
fn on_face(face: u32, [x, y, z]: [f64; 3]) -> [f64; 3] {
    match face {
        0 => [-z, -y, x],
        1 => [z, -y, -x],
        2 => [x, z, y],
        3 => [x, -z, -y],
        4 => [x, -y, z],
        _ => [-x, -y, -z],
    }
}
