//! Clipping. A new vertex is a mixture of its primitive's own, so varyings need no clipping.

use smallvec::SmallVec;

/// How much of each of the primitive's corners a vertex has, in clip space.
pub(super) type Mixture = [f64; 3];
pub(super) type Outline = SmallVec<[Mixture; 12]>;

const CORNERS: [Mixture; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

pub(super) fn mixed(mixture: Mixture, values: [f64; 3]) -> f64 {
    // A corner that has no share may be infinitely far from a plane.
    mixture.iter().zip(values).filter(|(share, _)| **share != 0.0).map(|(share, value)| share * value).sum()
}

/// What is left of a line or a triangle. Each plane is given as how far each corner lies inside it.
pub(super) fn clip(corners: usize, planes: impl Iterator<Item = [f64; 3]>) -> Outline {
    planes.fold(Outline::from_slice(&CORNERS[..corners]), |outline, plane| {
        let plane = plane.map(|distance| distance.clamp(f64::from(f32::MIN) * 1e6, f64::from(f32::MAX) * 1e6));
        let mut kept = Outline::new();
        for (place, &from) in outline.iter().enumerate() {
            let to = outline[(place + 1) % outline.len()];
            let [from, to] = [from, to].map(|vertex| (vertex, mixed(vertex, plane)));
            let [from_is_in, to_is_in] = [from, to].map(|(_, distance)| distance >= 0.0);
            kept.extend(from_is_in.then_some(from.0));
            // A line has one edge, where a polygon has a way back.
            if from_is_in != to_is_in && (corners > 2 || place == 0) {
                kept.push(if from_is_in { crossing(from, to) } else { crossing(to, from) });
            }
        }
        kept
    })
}

/// It is the same for both triangles that share an edge, so that no crack opens.
fn crossing((inner, inside): (Mixture, f64), (outer, outside): (Mixture, f64)) -> Mixture {
    let whole = inside - outside;
    [0, 1, 2].map(|corner| inner[corner] * (-outside / whole) + outer[corner] * (inside / whole))
}
