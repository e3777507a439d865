//! One outline as the engine will hold it, or why it cannot, in the editor's pixels.

use tickback::{Body, Error, Fx, Geometry, Prefab, Vec2, fx};

use super::{Builder, Material};
use crate::error::{ImportError, Result, invalid};
use crate::outline::{Bounds, Outline};

/// The engine's limits on a static shape.
const MIN_METRES: Fx = fx!(0.02);
const MAX_METRES: Fx = fx!(10_000);

/// An outline in metres, in parts that cost little to check again.
pub(super) struct Cut {
    pub(super) outlines: Vec<Outline>,
    pub(super) shape_count: usize,
}

impl Builder<'_> {
    /// Checks an outline alone, and returns the shapes that it makes. `place` says where a point of it is in the editor.
    pub(super) fn check(
        &self,
        pixels: &Outline,
        material: Material,
        place: impl Fn(Vec2) -> Vec2,
    ) -> Result<Vec<Geometry>> {
        match Prefab::new(Body::fixed(), vec![material.part(self.outline(pixels))]) {
            Ok(prefab) => Ok(prefab.shapes().map(|shape| shape.geometry()).collect()),
            Err(error) => Err(self.explain(error, pixels, place)),
        }
    }

    /// Cuts a tile's polygon into convex pieces once, so that the engine need not do so for every cell.
    pub(super) fn cut(&self, pixels: &Outline, material: Material) -> Result<Cut> {
        let shapes = self.check(pixels, material, |point| point)?;
        if shapes.len() == 1 || !matches!(pixels, Outline::Polygon(_)) {
            return Ok(Cut { outlines: vec![self.outline(pixels)], shape_count: shapes.len() });
        }
        let mut cut = Cut { outlines: Vec::new(), shape_count: 0 };
        for shape in shapes {
            let Geometry::Polygon { points } = shape else { unreachable!("an outline is cut into polygons") };
            let outline = Outline::Polygon(points.to_vec());
            let Ok(prefab) = Prefab::new(Body::fixed(), vec![outline.clone().into_part()]) else {
                // A sliver can be too thin to stand alone, and then the outline must stay whole.
                let shape_count = self.check(pixels, material, |point| point)?.len();
                return Ok(Cut { outlines: vec![self.outline(pixels)], shape_count });
            };
            cut.shape_count += prefab.shapes().count();
            cut.outlines.push(outline);
        }
        Ok(cut)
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
