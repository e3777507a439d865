//! The reference for the searches: the same exact tests, run on every shape with no tree.

use super::Scene;
use super::cast::{Cast, Castable};
use super::nearest::MAX_RANGE;
use crate::{Filter, Fx, Party, Vec2};

/// A scene whose first `shapes` slots are all in use.
pub(crate) struct Unpruned<'w> {
    pub(crate) scene: Scene<'w>,
    pub(crate) shapes: u32,
}

impl Unpruned<'_> {
    fn seen(&self, filter: Filter) -> impl Iterator<Item = u32> {
        (0..self.shapes).filter(move |&shape| filter.sees(&self.scene, shape))
    }

    pub(crate) fn nearest(&self, point: Vec2, range: Fx, filter: Filter) -> Option<(Fx, Party)> {
        let distances =
            self.seen(filter).filter_map(|shape| Some((self.scene.distance(shape, point, MAX_RANGE)?, shape)));
        let (distance, shape) = distances.min().filter(|found| found.0 <= range.min(MAX_RANGE))?;
        Some((distance, self.scene.state.party(shape)))
    }
}

impl Castable for Unpruned<'_> {
    fn cast_each(&self, cast: &mut Cast<'_>, filter: Filter) {
        let scene = self.scene;
        cast.aim();
        for shape in self.seen(filter) {
            cast.test(&scene.proxy(shape).bounds, &scene.placed(shape), || scene.state.party(shape));
        }
    }
}
