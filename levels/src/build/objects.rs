//! Each object becomes an entity, and a body of its own if it has a role.

use tickback::{Body, BodyKind, Level, LevelEntity, Vec2};

use super::{Builder, level_body};
use crate::Role;
use crate::drawing::{Layer, Object};
use crate::error::{Result, unsupported};
use crate::label::Physics;
use crate::roles::Subject;

impl Builder<'_> {
    pub(super) fn add_object(&mut self, layer: &Layer, object: &Object, level: &mut Level) -> Result<()> {
        let (subject, label) = (Subject::object(layer, object), &object.label);
        self.budget.copied_bytes.spend(layer.label.name.len())?;
        let mut entity = LevelEntity::default();
        entity.id.clone_from(&object.id);
        entity.name.clone_from(&label.name);
        entity.class.clone_from(&label.class);
        entity.layer.clone_from(&layer.label.name);
        entity.position = self.point(object.position + layer.offset);
        entity.center = self.point(object.center + layer.offset);
        entity.size = object.size / self.pixels_per_metre;
        entity.angle = -object.angle;
        entity.points = object.points.iter().map(|&point| self.point(point + layer.offset)).collect();
        entity.fields = self.fields(&label.fields, layer.offset);

        let (mut parts, mut role, mut kind) = (Vec::new(), Role::Scenery, None);
        for piece in &object.pieces {
            let material = self.material(&subject.piece(piece))?;
            if material.role != Role::Scenery {
                let place = |point: Vec2| layer.offset + object.center + point.rotate(object.angle);
                self.budget.spend_shapes(self.check(&piece.outline, material, place)?)?;
                kind = kind.or(piece.label.as_ref().and_then(|label| label.physics.kind));
                parts.push(material.part(self.outline(&piece.outline)));
                role = role.min(material.role);
            }
        }
        let is_marked_solid = Physics::of(subject.own_labels()).solid == Some(true);
        if object.pieces.is_empty() && is_marked_solid && self.roles.of(&subject) != Role::Scenery {
            return Err(unsupported("it is marked as solid, but has no size"));
        }
        if !parts.is_empty() {
            let body = Body::new(kind.or(subject.physics().kind).unwrap_or(BodyKind::Static));
            entity.body = Some(level.bodies.len() as u32);
            level.bodies.push(level_body(label.title(), body.at(entity.center).angle(entity.angle), parts)?);
        }
        self.count(label.title(), role, 1);
        level.entities.push(entity);
        Ok(())
    }
}
