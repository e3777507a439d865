//! Keeps one entity for each body, whatever a rollback did.
//!
//! Entities follow the view's list of bodies, not spawn and despawn events, so a spawn or a despawn that is taken
//! back needs no code of its own. They are matched by tag: after a rollback, a body's id may name another body.

use std::collections::HashMap;

use bevy::prelude::*;
use tickback::view::Drawn;

use crate::online::{self, Match};

/// Marks the entity that stands for the body with this tag. No two bodies may share a tag.
#[derive(Component, Clone, Copy)]
pub struct Mirrors(pub u64);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, follow_bodies.after(online::advance));
}

pub fn follow_bodies(
    mut commands: Commands,
    online: NonSend<Match>,
    mut entities: Query<(Entity, &Mirrors, &mut Transform)>,
) {
    let mut unmatched: HashMap<u64, Drawn> = online.view().bodies().map(|body| (body.tag, body)).collect();
    for (entity, Mirrors(tag), mut transform) in &mut entities {
        match unmatched.remove(tag) {
            Some(body) => *transform = pose(body),
            None => commands.entity(entity).despawn(),
        }
    }
    for (tag, body) in unmatched {
        commands.spawn((Mirrors(tag), pose(body)));
    }
}

fn pose(body: Drawn) -> Transform {
    let [x, y] = body.position.to_f32();
    Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(body.angle.to_radians().to_f32()))
}

#[cfg(test)]
mod tests;
