//! Dragging a body with the mouse, inside the tick.

use serde::{Deserialize, Serialize};
use tickback::{BodyId, BodyKind, Error, Filter, Shape, Vec2, World, fx};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Drag {
    held: Option<(BodyId, Vec2)>,
}

impl Drag {
    /// Takes hold of the body under the pointer and pulls it along. `pointer` is `None` while the button is up.
    pub(super) fn update(&mut self, world: &mut World, pointer: Option<Vec2>) -> Result<(), Error> {
        let Some(pointer) = pointer else {
            self.held = None;
            return Ok(());
        };
        if self.held.is_none() {
            let near = world.overlap_shape_vec(Shape::circle(fx!(0.1)), pointer, Filter::new())?;
            let mut bodies = near.iter().filter_map(|party| world.body(party.body).ok());
            self.held =
                bodies.find(|body| body.kind() == BodyKind::Dynamic).map(|body| (body.id(), body.to_local(pointer)));
        }
        if let Some((Ok(mut body), local)) = self.held.map(|(id, local)| (world.body_mut(id), local)) {
            let grip = body.get().to_world(local);
            let change = ((pointer - grip) * 10 - body.get().velocity_at(grip)).clamp_length(fx!(8));
            body.apply_impulse_at(change * body.get().mass() / 4, grip);
        }
        Ok(())
    }
}
