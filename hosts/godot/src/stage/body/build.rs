//! Makes a body in the physics, and keeps its shapes and settings those of its node.

use tickback::{BodyId, BodyKind, Character, Fx, Shape, ShapeId, World};

use super::{Body, Source};
use crate::level::{AREA_LAYER, solid};
use crate::stage::{Actor, Definition};
use crate::state::Walk;
use crate::units::{Placement, Units};
use tickback_hosting::{Fallible, Fault};

impl Body {
    /// The body that holds its shapes.
    pub fn id(&self, actor: &Actor) -> Fallible<BodyId> {
        let holder = self.frame.anchor.as_deref().filter(|_| self.is_carried).unwrap_or(actor);
        holder.record().body.ok_or_else(|| Fault::new("it has no body in the match"))
    }

    pub fn create(&self, actor: &Actor, world: &mut World, units: Units) -> Fallible {
        let definition = self.definition();
        if self.is_carried {
            return self.rebuild(actor, world, units);
        }
        let pose = units.pose(self.frame.placement(units) * self.first_place);
        let kind = match definition {
            // An area becomes kinematic when it is first moved. Until then it costs nothing, and may be as large as the level.
            Definition::Area { .. } => BodyKind::Static,
            _ if definition.is_static() => BodyKind::Static,
            Definition::Rigid(_) | Definition::Unit(_) => BodyKind::Dynamic,
            _ => BodyKind::Kinematic,
        };
        let mut body = tickback::Body::new(kind).at(pose.position).angle(pose.angle).tag(actor.id().into());
        if let (Source::Nodes { physical, .. }, Definition::Rigid(_) | Definition::Kinematic) =
            (&self.source, definition)
        {
            let (velocity, spin) = physical.dyn_bind().first_motion();
            body = body.velocity(units.vector(velocity)).spin(Fx::from_f64(-spin));
        }
        if let Definition::Rigid(rigid) = definition {
            body = body.mass(Fx::from_f64(rigid.mass));
        }
        let id = world.spawn_compound(body, &self.shapes(actor, units)?)?;
        let character = Character::new(id);
        let walk = Walk { character, wall: None, ceiling: None, is_crushed: false };
        actor.change(|record| {
            (record.body, record.walk) = (Some(id), matches!(definition, Definition::Character(_)).then_some(walk))
        });
        self.shown.set(None);
        self.show(pose, units);
        self.tune(id, world, units)
    }

    pub fn destroy(&self, actor: &Actor, world: &mut World) -> Fallible {
        let id = self.id(actor)?;
        if !self.is_carried {
            return Ok(world.despawn(id)?);
        }
        own_shapes(actor, id, world).into_iter().try_for_each(|shape| Ok(world.remove_shape(shape)?))
    }

    /// Gives the physics the node's present shapes and settings. Shapes keep their ids, so their contacts go on.
    pub fn rebuild(&self, actor: &Actor, world: &mut World, units: Units) -> Fallible {
        let id = self.id(actor)?;
        let (old, new) = (own_shapes(actor, id, world), self.shapes(actor, units)?);
        for (index, &shape) in new.iter().enumerate() {
            match old.get(index) {
                Some(&old) if world.shape(old)?.def() == shape => {}
                Some(&old) => world.set_shape(old, shape)?,
                None => drop(world.add_shape(id, shape)?),
            }
        }
        old.iter().skip(new.len()).try_for_each(|&shape| world.remove_shape(shape))?;
        self.tune(id, world, units)
    }

    /// Gives the physics the node's settings.
    pub fn tune(&self, id: BodyId, world: &mut World, units: Units) -> Fallible {
        if let Definition::Rigid(rigid) = self.definition() {
            let mut body = world.body_mut(id)?;
            let [linear, angular] = rigid.damping.map(Fx::from_f64);
            body.set_mass(Some(Fx::from_f64(rigid.mass)))?;
            body.set_gravity_scale(Fx::from_f64(rigid.gravity_scale))?;
            body.set_damping(linear, angular)?;
            body.set_rotation_locked(rigid.is_rotation_locked);
            body.set_frozen(rigid.is_frozen);
            body.set_fast(rigid.is_fast);
        } else if let Definition::Unit(steering) = self.definition() {
            let mut body = world.body_mut(id)?;
            let kind = if steering.is_stationary { BodyKind::Static } else { BodyKind::Dynamic };
            if body.get().kind() != kind {
                body.set_kind(kind)?;
            }
            body.set_mass(Some(Fx::from_f64(steering.mass)))?;
            body.set_gravity_scale(Fx::ZERO)?;
            body.set_rotation_locked(true);
            // A scene's bodies are made before `_start` lays the grid, and that tunes them again.
            let unit = steering.unit(units)?;
            if world.grid().is_some() {
                world.set_unit(id, unit)?;
            }
        }
        Ok(())
    }

    fn shapes(&self, actor: &Actor, units: Units) -> Fallible<Vec<Shape>> {
        let tag = |shape: Shape| shape.tag(actor.id().into());
        let (node, children, material) = match &self.source {
            Source::Tiles(shapes) => return Ok(shapes.iter().copied().map(tag).collect()),
            Source::Nodes { layers, children, material, .. } => (layers, children, material),
        };
        let top = self.frame.anchor().filter(|_| self.is_carried).unwrap_or(self).stretch;
        let place = self.pivots().fold(top, |place, pivot| place * Placement::of(pivot));
        let mut shapes = Vec::new();
        for child in children {
            shapes.extend(child.shapes(place, units)?);
        }
        let (definition, layers, mask) = (self.definition(), node.get_collision_layer(), node.get_collision_mask());
        if matches!(definition, Definition::Character(_)) && shapes.len() > 1 {
            return Err(Fault::new(
                "a character moves as one convex shape; disable the others, or put them in a TickbackArea2D",
            ));
        }
        // A character needs an outline to move, so with every shape disabled it has one that meets nothing.
        if matches!(definition, Definition::Character(_)) && shapes.is_empty() {
            return Ok(vec![tag(Shape::circle(Fx::from_ratio(1, 10)).layers(0, 0))]);
        }
        let surface_speed = units.length(node.get_constant_linear_velocity().x.into());
        let finish = |shape: Shape| match definition {
            Definition::Area { is_monitoring } => {
                shape.sensor().layers(AREA_LAYER, if is_monitoring { mask & !AREA_LAYER } else { 0 })
            }
            // As in Godot, the mask of what is never pushed does not count.
            _ if definition.is_static() || definition == Definition::Kinematic => {
                solid(material.apply(shape), layers, u32::MAX).surface_speed(surface_speed)
            }
            Definition::Unit(_) => solid(shape.friction(Fx::ZERO), layers, mask),
            _ => solid(material.apply(shape), layers, mask),
        };
        Ok(shapes.into_iter().map(finish).map(tag).collect())
    }

    /// Its own shapes, without the sensors of any areas that it carries.
    pub fn shape_ids(&self, actor: &Actor, world: &World) -> Fallible<Vec<ShapeId>> {
        Ok(own_shapes(actor, self.id(actor)?, world))
    }
}

fn own_shapes(actor: &Actor, body: BodyId, world: &World) -> Vec<ShapeId> {
    let shapes = world.body(body).into_iter().flat_map(|body| body.shapes());
    shapes.filter(|shape| shape.tag() == u64::from(actor.id())).map(|shape| shape.id()).collect()
}
