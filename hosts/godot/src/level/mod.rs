//! Reads collision shapes and tiles from a scene.

mod outline;
mod tiles;

pub use outline::{Outline, ShapeNode};
pub use tiles::tile_shapes;

use godot::classes::PhysicsMaterial;
use godot::prelude::*;
use tickback::{Fx, Mix, Shape};

/// Shapes meet only if each is in the other's mask, but in Godot an area sees a body whatever the body's mask. So areas
/// are all in this layer, which is in every mask.
pub const AREA_LAYER: u32 = 1 << 31;

/// A `PhysicsMaterial`, with Godot's defaults and its rule for mixing friction.
#[derive(Clone, Copy)]
pub struct Material {
    friction: Fx,
    bounce: Fx,
    is_rough: bool,
    is_absorbent: bool,
}

impl Material {
    pub fn new(material: Option<Gd<PhysicsMaterial>>) -> Self {
        let material = material.unwrap_or_else(PhysicsMaterial::new_gd);
        Self {
            friction: Fx::from_f32(material.get_friction()),
            bounce: Fx::from_f32(material.get_bounce()),
            is_rough: material.is_rough(),
            is_absorbent: material.is_absorbent(),
        }
    }

    pub fn apply(self, shape: Shape) -> Shape {
        let shape = shape.friction(self.friction).friction_mix(if self.is_rough { Mix::Max } else { Mix::Min });
        if self.is_absorbent { shape.restitution_mix(Mix::Min) } else { shape.restitution(self.bounce) }
    }
}

/// Puts a solid shape in Godot's layers.
pub fn solid(shape: Shape, layers: u32, mask: u32) -> Shape {
    shape.layers(layers & !AREA_LAYER, mask | AREA_LAYER)
}
