//! `CollisionShape2D` and `CollisionPolygon2D`.

use godot::classes::collision_polygon_2d::BuildMode;
use godot::classes::{
    CapsuleShape2D, CircleShape2D, CollisionPolygon2D, CollisionShape2D, ConcavePolygonShape2D, ConvexPolygonShape2D,
    RectangleShape2D, SegmentShape2D, Shape2D, WorldBoundaryShape2D,
};
use godot::prelude::*;
use tickback::Shape;

use crate::direct;
use crate::units::{Placement, Units};
use tickback_hosting::{Fallible, Fault};

/// How far a `WorldBoundaryShape2D` reaches to each side, and how deep it is, in metres.
const BOUNDARY_M: [f64; 2] = [4000.0, 100.0];

/// A figure in pixels, in its own node's frame.
pub enum Outline {
    /// A circle or an upright capsule.
    Round {
        half_spine: f64,
        radius: f64,
    },
    Solid(Vec<[f64; 2]>),
    Loop(Vec<[f64; 2]>),
    Segments(Vec<[f64; 2]>),
}

pub(super) fn points(points: &[Vector2]) -> Vec<[f64; 2]> {
    points.iter().map(|point| [point.x.into(), point.y.into()]).collect()
}

impl Outline {
    pub fn of(shape: Gd<Shape2D>, units: Units) -> Fallible<Self> {
        Ok(match_class! { shape,
            circle @ CircleShape2D => Self::Round { half_spine: 0.0, radius: circle.get_radius().into() },
            capsule @ CapsuleShape2D => {
                let radius = f64::from(capsule.get_radius());
                Self::Round { half_spine: f64::from(capsule.get_height()) / 2.0 - radius, radius }
            },
            rectangle @ RectangleShape2D => {
                let Vector2 { x, y } = rectangle.get_size() / 2.0;
                Self::Solid([[-x, -y], [x, -y], [x, y], [-x, y]].map(|corner| corner.map(f64::from)).into())
            },
            segment @ SegmentShape2D => Self::Segments(points(&[segment.get_a(), segment.get_b()])),
            convex @ ConvexPolygonShape2D => Self::Solid(points(convex.get_points().as_slice())),
            concave @ ConcavePolygonShape2D => Self::Segments(points(concave.get_segments().as_slice())),
            boundary @ WorldBoundaryShape2D => Self::boundary(&boundary, units),
            other => return Err(Fault(format!("a {} cannot be used; give it another shape", other.get_class()))),
        })
    }

    fn boundary(boundary: &WorldBoundaryShape2D, units: Units) -> Self {
        let [x, y] = points(&[boundary.get_normal()])[0];
        let (length, distance) = ((x * x + y * y).sqrt(), f64::from(boundary.get_distance()));
        let frame = Placement { x: [-y / length, x / length], y: [x / length, y / length], origin: [0.0; 2] };
        let [reach, depth] = BOUNDARY_M.map(|metres| metres * units.pixels_per_meter);
        let corners = [[-reach, distance], [reach, distance], [reach, distance - depth], [-reach, distance - depth]];
        Self::Solid(corners.map(|corner| frame.apply(corner)).into())
    }

    /// The engine's shapes for the figure, placed in a body's frame.
    pub fn shapes(&self, placement: Placement, units: Units) -> Fallible<Vec<Shape>> {
        let place = |point: [f64; 2]| units.point(placement.apply(point));
        let place_all = |points: &[[f64; 2]]| points.iter().copied().map(place).collect::<Vec<_>>();
        Ok(match self {
            &Self::Round { half_spine, radius } => {
                let [width, height] = placement.scale();
                if (width - height).abs() > 1e-3 * width {
                    return Err(Fault::new("a circle or a capsule needs the same scale along x and y"));
                }
                let (radius, ends) = (units.length(radius * width), [-half_spine, half_spine].map(|y| place([0.0, y])));
                let is_circle = ends[0].distance(ends[1]) * 100 < radius;
                vec![if is_circle {
                    Shape::circle(radius).at(place([0.0; 2]))
                } else {
                    Shape::capsule(ends[0], ends[1], radius)
                }]
            }
            Self::Solid(points) => Shape::outline(&place_all(points))?.collect(),
            Self::Loop(points) => Shape::chain_loop(&place_all(points))?.collect(),
            Self::Segments(points) => {
                place_all(points).chunks_exact(2).map(|ends| Shape::segment(ends[0], ends[1])).collect()
            }
        })
    }
}

/// A child that gives its parent a shape. Its figure is read once; its place and its switches are read each time.
pub struct ShapeNode {
    pub node: Gd<Node2D>,
    class: Class,
    outline: Outline,
}

enum Class {
    Shape(Gd<CollisionShape2D>),
    Polygon(Gd<CollisionPolygon2D>),
}

impl ShapeNode {
    pub fn children_of(parent: &Node, units: Units) -> Fallible<Vec<Self>> {
        let children = parent.get_children();
        let read = |child: Gd<Node>| Self::new(child.clone(), units).map_err(|fault| fault.at(child.get_name()));
        children.iter_shared().filter_map(|child| read(child).transpose()).collect()
    }

    fn new(node: Gd<Node>, units: Units) -> Fallible<Option<Self>> {
        let (class, outline) = match_class! { node.clone(),
            child @ CollisionShape2D => {
                let shape = child.get_shape().ok_or_else(|| Fault::new("it has no shape; give it one, or remove it"))?;
                (Class::Shape(child), Outline::of(shape, units)?)
            },
            child @ CollisionPolygon2D => {
                let (points, is_solid) = (points(child.get_polygon().as_slice()), child.get_build_mode() == BuildMode::SOLIDS);
                (Class::Polygon(child), if is_solid { Outline::Solid(points) } else { Outline::Loop(points) })
            },
            _ => return Ok(None),
        };
        Ok(Some(Self { node: node.cast(), class, outline }))
    }

    pub fn is_disabled(&self) -> bool {
        match &self.class {
            Class::Shape(node) => direct::is_disabled(node),
            Class::Polygon(node) => node.is_disabled(),
        }
    }

    /// `parent` is the parent's place in the body's frame.
    pub fn shapes(&self, parent: Placement, units: Units) -> Fallible<Vec<Shape>> {
        if self.is_disabled() {
            return Ok(Vec::new());
        }
        let is_one_way = match &self.class {
            Class::Shape(node) => node.is_one_way_collision_enabled(),
            Class::Polygon(node) => node.is_one_way_collision_enabled(),
        };
        let shapes = self.outline.shapes(parent * Placement::of(&self.node), units);
        let shapes = shapes.map_err(|fault| fault.at(self.node.get_name()))?;
        Ok(if is_one_way { shapes.into_iter().map(Shape::one_way).collect() } else { shapes })
    }
}
