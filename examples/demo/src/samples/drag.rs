//! Dragging a body with the mouse: a target joint that the tick adds, moves and removes.

use serde::{Deserialize, Serialize};
use tickback::{Body, BodyId, BodyKind, Error, Filter, Joint, JointId, Shape, Vec2, World, fx};

/// The hardest pull, in newtons for each kilogram of the body: forty times its weight.
const STRENGTH: i32 = 400;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Drag {
    /// A static body with no shapes, for the joint's other end.
    anchor: BodyId,
    hand: Option<JointId>,
}

impl Drag {
    pub(super) fn new(world: &mut World) -> Result<Self, Error> {
        Ok(Self { anchor: world.spawn_compound(Body::fixed(), &[])?, hand: None })
    }

    /// Takes hold of the body under the pointer and pulls it along. `pointer` is `None` while the button is up.
    pub(super) fn update(&mut self, world: &mut World, pointer: Option<Vec2>) -> Result<(), Error> {
        // A sample may have despawned the body, and the joint with it.
        self.hand = self.hand.filter(|&hand| world.joint(hand).is_ok());
        match (self.hand, pointer) {
            (Some(hand), Some(pointer)) => world.joint_mut(hand)?.set_target(pointer),
            (None, Some(pointer)) => self.grab(world, pointer),
            (_, None) => self.hand.take().map_or(Ok(()), |hand| world.remove_joint(hand)),
        }
    }

    fn grab(&mut self, world: &mut World, pointer: Vec2) -> Result<(), Error> {
        let near = world.overlap_shape_vec(Shape::circle(fx!(0.1)), pointer, Filter::new())?;
        let mut bodies = near.iter().filter_map(|party| world.body(party.body).ok());
        if let Some(body) = bodies.find(|body| body.kind() == BodyKind::Dynamic) {
            let (held, joint) = (body.id(), Joint::target(pointer, body.mass() * STRENGTH));
            self.hand = Some(world.add_joint(self.anchor, held, joint)?);
        }
        Ok(())
    }
}
