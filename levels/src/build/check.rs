//! How many shapes the engine makes of an outline, or why it refuses it, in the editor's pixels.

use tickback::{Body, Error, Fx, Prefab, Vec2, fx};

use super::{Builder, Material};
use crate::error::{ImportError, Result, invalid};
use crate::outline::{Bounds, Outline};

/// The engine's limits on a static shape.
const MIN_METRES: Fx = fx!(0.02);
const MAX_METRES: Fx = fx!(10_000);

impl Builder<'_> {
    /// Checks an outline alone, and counts its shapes. `place` says where a point of it is in the editor.
    pub(super) fn check(&self, pixels: &Outline, material: Material, place: impl Fn(Vec2) -> Vec2) -> Result<usize> {
        match Prefab::new(Body::fixed(), vec![material.part(self.outline(pixels))]) {
            Ok(prefab) => Ok(prefab.shapes().count()),
            Err(error) => Err(self.explain(error, pixels, place)),
        }
    }

    fn explain(&self, error: Error, pixels: &Outline, place: impl Fn(Vec2) -> Vec2) -> ImportError {
        let is_length = |field: &str| ["half", "radius", "size", "length"].iter().any(|word| field.contains(word));
        match error {
            Error::SelfCrossing { at, .. } => {
                let at = place(Vec2::new(at.x, -at.y) * self.pixels_per_metre);
                invalid(format_args!("an outline crosses itself near pixel {}, {}", show(at.x), show(at.y)))
            }
            Error::OutOfRange { field, .. } if is_length(field) => {
                let size = match pixels {
                    Outline::Polygon(points) | Outline::Chain(points) => Bounds::around(points.iter().copied()),
                    Outline::Round { ends, radius } => {
                        let reach = Vec2::new(*radius, *radius);
                        Bounds::around(ends.iter().flat_map(|&end| [end - reach, end + reach]))
                    }
                };
                let size = size.map_or(Vec2::ZERO, Bounds::size);
                let [least, most] = [MIN_METRES, MAX_METRES].map(|metres| metres * self.pixels_per_metre);
                let [width, height, least, most] = [size.x, size.y, least, most].map(show);
                invalid(format_args!(
                    "its shape is {width} x {height} pixels, but must be from {least} to {most} pixels across \
                     (2 cm to 10 km at this scale); resize it, or change the scale"
                ))
            }
            _ => invalid(error),
        }
    }
}

/// To a hundredth of a pixel, for a message.
fn show(pixels: Fx) -> f64 {
    (pixels.to_f64() * 100.0).round() / 100.0 + 0.0
}
