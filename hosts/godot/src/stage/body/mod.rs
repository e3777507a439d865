//! A body or an area, between its node and the physics.

mod build;
mod motion;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{StaticBody2D, TileMapLayer};
use godot::prelude::*;
use tickback::{Fx, Shape, UnitState, Vec2};

use super::{Actor, Definition, Physical};
use crate::direct;
use crate::level::{Material, ShapeNode, tile_shapes};
use crate::units::{Placement, Pose, Units};
use tickback_hosting::Fallible;

/// Where a node's parent is: below the nearest body above it, or below the match.
pub struct Frame {
    pub anchor: Option<Rc<Actor>>,
    /// The nodes in between, from the top, and their transforms together.
    pub chain: Vec<Gd<Node2D>>,
    pub offset: Placement,
}

impl Frame {
    fn anchor(&self) -> Option<&Body> {
        self.anchor.as_ref()?.body.as_ref()
    }

    /// The anchor's pose, which has no scale.
    fn base(&self, units: Units) -> Placement {
        self.anchor().and_then(|body| body.shown.get()).map_or(Placement::IDENTITY, |pose| units.placement(pose))
    }

    /// The parent's place in [`base`](Self::base).
    fn parent(&self) -> Placement {
        self.anchor().map_or(self.offset, |body| body.stretch * self.offset)
    }

    /// The parent's place in the match.
    pub fn placement(&self, units: Units) -> Placement {
        if self.anchor.is_some() { self.base(units) * self.parent() } else { self.offset }
    }
}

enum Source {
    Nodes {
        physical: DynGd<Node, dyn Physical>,
        layers: Gd<StaticBody2D>,
        children: Vec<ShapeNode>,
        material: Material,
    },
    Tiles(Vec<Shape>),
}

/// A quick reading of all that shapes a body. The slow one, by property, is needed only when this changes.
#[derive(Default)]
struct Stamp {
    definition: Option<(Definition, [u32; 2])>,
    parts: Vec<(Transform2D, bool)>,
}

pub struct Body {
    node: Gd<Node2D>,
    frame: Frame,
    source: Source,
    /// Its place in its parent, as the scene has it, and the properties that gave that.
    first_place: Placement,
    first_properties: (Vector2, f32, Vector2, f32),
    /// What is left of its transform once the pose is taken out: a scale, a skew or a mirror.
    stretch: Placement,
    is_carried: bool,
    /// The pose that the node was last given, and the transform that this gave it.
    pub shown: Cell<Option<Pose>>,
    shown_transform: Cell<Transform2D>,
    /// The velocity and the spin, for a script that asks outside a tick.
    pub motion: Cell<(Vec2, Fx)>,
    /// Its order, likewise.
    pub unit: Cell<Option<UnitState>>,
    stamp: RefCell<Stamp>,
}

impl Body {
    pub fn new(physical: DynGd<Node, dyn Physical>, frame: Frame, units: Units) -> Fallible<Self> {
        let layers: Gd<StaticBody2D> = physical.clone().into_gd().cast();
        let is_carried = frame.anchor.is_some() && matches!(physical.dyn_bind().definition(), Definition::Area { .. });
        let (children, material) =
            (ShapeNode::children_of(&layers, units)?, Material::new(layers.get_physics_material_override()));
        let body =
            Self::with(layers.clone().upcast(), frame, Source::Nodes { physical, layers, children, material }, units);
        Ok(Self { is_carried, ..body })
    }

    /// A map with no collision is no body.
    pub fn of_tiles(map: Gd<TileMapLayer>, frame: Frame, units: Units) -> Fallible<Option<Self>> {
        let body = Self::with(map.clone().upcast(), frame, Source::Tiles(Vec::new()), units);
        let shapes = tile_shapes(&map, body.stretch, units)?;
        Ok((!shapes.is_empty()).then(|| Self { source: Source::Tiles(shapes), ..body }))
    }

    fn with(node: Gd<Node2D>, frame: Frame, source: Source, units: Units) -> Self {
        let first_place = Placement::of(&node);
        let place = frame.parent() * first_place;
        Self {
            first_properties: (node.get_position(), node.get_rotation(), node.get_scale(), node.get_skew()),
            stretch: Placement { origin: [0.0; 2], ..units.placement(units.pose(place)).inverse() * place },
            node,
            frame,
            source,
            first_place,
            is_carried: false,
            shown: Cell::default(),
            shown_transform: Cell::default(),
            motion: Cell::default(),
            unit: Cell::default(),
            stamp: RefCell::default(),
        }
    }

    /// Whether it is an area below a body. It then has no body of its own, and its shapes are that body's sensors.
    pub fn is_carried(&self) -> bool {
        self.is_carried
    }

    pub fn definition(&self) -> Definition {
        match &self.source {
            Source::Nodes { physical, .. } => physical.dyn_bind().definition(),
            Source::Tiles(_) => Definition::Static,
        }
    }

    fn children(&self) -> &[ShapeNode] {
        if let Source::Nodes { children, .. } = &self.source { children } else { &[] }
    }

    /// The nodes whose transforms lie between a carried area's shapes and their body.
    fn pivots(&self) -> impl Iterator<Item = &Gd<Node2D>> + Clone {
        self.frame.chain.iter().chain([&self.node]).filter(|_| self.is_carried)
    }

    pub fn is_whole(&self) -> bool {
        self.children().iter().all(|child| direct::is_alive(&child.node))
    }

    /// The properties of Godot's own that a tick may change.
    pub fn properties(&self) -> Vec<(Gd<Node>, &'static str)> {
        let of = |node: &Gd<Node2D>, names: &[&'static str]| {
            names.iter().map(|&name| (node.clone().upcast(), name)).collect::<Vec<_>>()
        };
        let layers =
            matches!(self.source, Source::Nodes { .. }).then(|| of(&self.node, &["collision_layer", "collision_mask"]));
        let pivots = self.pivots().map(|pivot| of(pivot, &["position", "rotation", "scale"]));
        let shapes =
            self.children().iter().map(|child| of(&child.node, &["position", "rotation", "scale", "disabled"]));
        layers.into_iter().chain(pivots).chain(shapes).flatten().collect()
    }

    /// Whether a property may have changed since the last call.
    pub fn restamp(&self) -> bool {
        let Source::Nodes { layers, children, .. } = &self.source else { return false };
        let definition = Some((self.definition(), direct::layers(layers)));
        let pivots = self.pivots().map(|pivot| (direct::transform(pivot), false));
        let parts = pivots.chain(children.iter().map(|child| (direct::transform(&child.node), child.is_disabled())));
        let mut last = self.stamp.borrow_mut();
        let has_changed = last.definition != definition || !parts.clone().eq(last.parts.iter().copied());
        if has_changed {
            *last = Stamp { definition, parts: parts.collect() };
        }
        has_changed
    }

    /// Leaves the node where the scene had it.
    pub fn put_back(&self) {
        let (mut node, (position, rotation, scale, skew)) = (self.node.clone(), self.first_properties);
        node.set_position(position);
        node.set_rotation(rotation);
        node.set_scale(scale);
        node.set_skew(skew);
    }
}
