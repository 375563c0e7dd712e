//! Finds where a direction meets a cube map.

use std::hint::select_unpredictable as either;

/// The face that a direction meets, and where, in normalized coordinates.
#[inline(always)]
pub fn project(direction: [f32; 3]) -> (u32, [f32; 3]) {
    let face = face_of(direction);
    let [s, t, major] = on_face(face, direction);
    (face, [(s / major + 1.0) * 0.5, (t / major + 1.0) * 0.5, 0.0])
}

/// What a change of the direction does to those coordinates.
#[inline(always)]
pub fn project_change(direction: [f32; 3], change: [f32; 3]) -> [f32; 3] {
    let face = face_of(direction);
    let ([s, t, major], [ds, dt, dmajor]) = (on_face(face, direction), on_face(face, change));
    let (scale, outward) = (0.5 / major, dmajor / major);
    [(ds - s * outward) * scale, (dt - t * outward) * scale, 0.0]
}

/// The column, row and layer of the texel that lies just over the edge of a face. What is looked up as a cube need
/// not be one, so they are cut to the plane's extent.
pub fn over_the_edge([x, y]: [i64; 2], layer: u32, [side, height, layers]: [u32; 3]) -> [u32; 3] {
    // In halves of a texel from the cube's centre, where all is whole.
    let (side, last) = (side as f32, side - 1);
    let [s, t] = [x, y].map(|index| 2.0 * index as f32 + 1.0 - side);
    // A face's axes are orthonormal, so their transpose leads back.
    let direction = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| {
        let [across, down, outward] = on_face(layer % 6, axis);
        across * s + down * t + outward * side
    });
    let face = face_of(direction);
    let [s, t, major] = on_face(face, direction).map(f64::from);
    let [x, y] = [s, t].map(|along| (((along / major + 1.0) / 2.0 * f64::from(side)) as u32).min(last));
    [x, y.min(height - 1), (layer - layer % 6 + face).min(layers - 1)]
}

#[inline(always)]
fn face_of([x, y, z]: [f32; 3]) -> u32 {
    let negative_is_next = |face: u32, major: f32| face + u32::from(major < 0.0);
    let unless_x = either(y.abs() > z.abs(), negative_is_next(2, y), negative_is_next(4, z));
    either((x.abs() > y.abs()) & (x.abs() > z.abs()), negative_is_next(0, x), unless_x)
}

/// A vector in the face's own axes: across, down and outward.
#[inline(always)]
fn on_face(face: u32, [x, y, z]: [f32; 3]) -> [f32; 3] {
    let turned = |value: f32| f32::from_bits(value.to_bits() ^ face << 31);
    let by_axis = |on_x, on_y, on_z| either(face < 2, on_x, either(face < 4, on_y, on_z));
    [by_axis(turned(-z), x, turned(x)), by_axis(-y, turned(z), -y), turned(by_axis(x, y, z))]
}
