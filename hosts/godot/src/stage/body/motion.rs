//! A body's pose: from the physics to the node, and back when a script has moved the node.

use godot::prelude::*;
use tickback::{Angle, BodyKind, BodyMut, Fx, Vec2, World};

use super::Body;
use crate::direct;
use crate::stage::{Actor, Definition, Turn};
use crate::units::{Placement, Pose, Units};
use tickback_hosting::{Fallible, Fault};

impl Body {
    /// The matrix is worked out here, so the positions of the node's children are the same on every machine too.
    pub fn show(&self, pose: Pose, units: Units) {
        // The node of a body below another moves with that one, so it must be put right each time.
        if self.shown.replace(Some(pose)) == Some(pose) && self.frame.anchor.is_none() {
            return;
        }
        let transform = (self.frame.placement(units).inverse() * units.placement(pose) * self.stretch).to_transform();
        self.shown_transform.set(transform);
        direct::set_transform(&self.node, transform);
    }

    /// Its place in the match, unless it is carried.
    pub fn placement(&self, units: Units) -> Option<Placement> {
        Some(units.placement(self.shown.get()?) * self.stretch)
    }

    /// Shows the pose that the physics has.
    pub fn follow(&self, actor: &Actor, world: &World, units: Units) -> Fallible {
        if let Some(id) = actor.record().body {
            let body = world.body(id)?;
            self.show(Pose { position: body.position(), angle: body.angle() }, units);
        }
        Ok(())
    }

    /// The transform that a script has given the node since it was last shown.
    fn assigned_transform(&self) -> Option<Transform2D> {
        (!self.is_carried).then(|| direct::transform(&self.node)).filter(|&now| now != self.shown_transform.get())
    }

    fn is_turned(&self, now: Transform2D) -> bool {
        let shown = self.shown_transform.get();
        [(now.a, shown.a), (now.b, shown.b)].iter().any(|&(now, shown)| now.distance_to(shown) > 1e-4 * shown.length())
    }

    /// Makes the next [`show`](Self::show) undo whatever a script has assigned, and names that.
    pub fn forget_if_moved(&self) -> Option<&'static str> {
        let now = self.assigned_transform()?;
        self.shown.set(None);
        Some(if self.is_turned(now) { "transform" } else { "position" })
    }

    /// Gives the physics a position that a script has assigned, and perhaps an angle.
    pub fn take_pose(&self, actor: &Actor, turn: &Turn, angle: Option<Angle>) -> Fallible {
        let now = self.assigned_transform();
        if now.is_some_and(|now| self.is_turned(now)) {
            return Err(Fault::new(
                "a rule changed its rotation or its scale; turn a body by its angle, and scale or flip a child",
            ));
        }
        let position = now.map(|now| now.origin).filter(|&position| position != self.shown_transform.get().origin);
        if position.is_none() && angle.is_none() {
            // Any assignment makes Godot work the matrix out again, with the system's sine.
            now.inspect(|_| direct::set_transform(&self.node, self.shown_transform.get()));
            return Ok(());
        }
        let pose = self.target(position, angle, turn.units())?;
        let (id, step) = (self.id(actor)?, turn.world().steps());
        let is_steered = matches!(self.definition(), Definition::Kinematic | Definition::Area { .. });
        let steer = |mut body: BodyMut| {
            if body.get().kind() != BodyKind::Kinematic {
                body.set_kind(BodyKind::Kinematic)?;
            }
            body.move_to(pose.position, pose.angle)
        };
        // What is too large to move, or leaps too far for one step, is teleported, as every other kind of body is.
        if !is_steered || steer(turn.world().body_mut(id)?).is_err() {
            return self.teleport(actor, turn, pose);
        }
        actor.change(|record| record.steered_step = Some(step));
        self.shown.set(None);
        self.show(pose, turn.units());
        Ok(())
    }

    /// The pose that it has now, with another position in its parent or another angle.
    pub fn target(&self, position: Option<Vector2>, angle: Option<Angle>, units: Units) -> Fallible<Pose> {
        let now = self
            .shown
            .get()
            .ok_or_else(|| Fault::new("an area below a body moves with it; set its position or rotation"))?;
        if position.is_some_and(|position| !position.is_finite()) {
            return Err(Fault::new("its position is not a number"));
        }
        let place =
            |position: Vector2| units.point(self.frame.placement(units).apply([position.x.into(), position.y.into()]));
        Ok(Pose { position: position.map_or(now.position, place), angle: angle.unwrap_or(now.angle) })
    }

    pub fn teleport(&self, actor: &Actor, turn: &Turn, pose: Pose) -> Fallible {
        turn.world().body_mut(self.id(actor)?)?.teleport(pose.position, pose.angle)?;
        self.shown.set(None);
        self.show(pose, turn.units());
        self.stop_steering(actor, &mut turn.world())
    }

    /// Takes away the velocity that an assignment to the position gave it.
    pub fn stop_steering(&self, actor: &Actor, world: &mut World) -> Fallible {
        if actor.record().steered_step.is_some() {
            let mut body = world.body_mut(self.id(actor)?)?;
            body.set_velocity(Vec2::ZERO);
            body.set_spin(Fx::ZERO);
            actor.change(|record| record.steered_step = None);
        }
        Ok(())
    }
}
