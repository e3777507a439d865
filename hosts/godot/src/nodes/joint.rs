//! `TickbackJoint2D`.

use godot::classes::Engine;
use godot::prelude::*;

use super::shared;
use crate::stage::{Definition, JointKind, JointTuning, Link, Physical};

/// Joins two bodies in a [TickbackMatch], or one body to the level.
///
/// Place it at the pivot. A groove, a wheel, a rod and a rope run along its own y axis. A tick may change its limits, motor,
/// spring and breaking force.
#[derive(GodotClass)]
#[class(init, tool, base = Node2D)]
pub struct TickbackJoint2D {
    /// A pin is a hinge, and a groove a slider that keeps its angle and ends only at its limits. A rod keeps a length, and a rope a longest length. A weld holds fast. A wheel
    /// turns, and slides on its spring.
    #[export]
    kind: JointKind,
    /// The first body. If one of the two is left empty, the other is joined to the level.
    #[export(node_path = ("StaticBody2D"))]
    node_a: NodePath,
    /// The second body.
    #[export(node_path = ("StaticBody2D"))]
    node_b: NodePath,
    /// For a rod or a rope: how far along the y axis its end on the second body is.
    #[export(range = (1.0, 1000.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = 50.0)]
    length: f64,
    /// Lets the two bodies pass through each other.
    #[export]
    #[init(val = true)]
    disable_collision: bool,
    /// The force at which it breaks, or zero for never.
    #[export(range = (0.0, 100000.0, 1.0, or_greater, suffix = "kg·px/s²"))]
    break_force: f64,
    /// Whether the limits hold.
    #[export_group(name = "Limit", prefix = "limit_")]
    #[export]
    limit_enabled: bool,
    /// The least angle of a pin in radians, or the least travel or length in pixels.
    #[export]
    limit_lower: f64,
    /// The greatest angle of a pin in radians, or the greatest travel or length in pixels.
    #[export]
    limit_upper: f64,
    /// Whether the motor runs.
    #[export_group(name = "Motor", prefix = "motor_")]
    #[export]
    motor_enabled: bool,
    /// In radians a second for a pin or a wheel, and otherwise in pixels a second.
    #[export]
    motor_target_velocity: f64,
    /// The most torque or force that the motor has.
    #[export]
    #[init(val = 1_000_000.0)]
    motor_max_force: f64,
    /// How often the spring swings in a second, whatever the bodies weigh. Zero is no spring.
    #[export_group(name = "Spring", prefix = "spring_")]
    #[export(range = (0.0, 30.0, 0.01, suffix = "Hz"))]
    spring_frequency: f64,
    /// Zero swings for ever, and one comes to rest without swinging.
    #[export(range = (0.0, 2.0, 0.01, or_greater))]
    #[init(val = 0.7)]
    spring_damping: f64,
    link: Link,
    base: Base<Node2D>,
}

#[godot_api]
impl TickbackJoint2D {
    /// The force on it passed [member break_force]. This is emitted in the tick.
    #[signal]
    fn broken();
}

#[godot_api]
impl INode2D for TickbackJoint2D {
    fn draw(&mut self) {
        if Engine::singleton().is_editor_hint() {
            let is_line = !matches!(self.kind, JointKind::Pin | JointKind::Weld);
            let (end, color) =
                (Vector2::DOWN * if is_line { self.length as f32 } else { 0.0 }, Color::from_rgb(0.95, 0.65, 0.25));
            let mut base = self.base_mut();
            base.draw_circle_ex(Vector2::ZERO, 6.0, color).filled(false).done();
            base.draw_line(Vector2::ZERO, end, color);
        }
    }

    /// Any property may change its drawing or its warnings.
    fn on_set(&mut self, _: StringName, _: Variant) -> bool {
        if Engine::singleton().is_editor_hint() {
            self.base_mut().queue_redraw();
            self.base_mut().call_deferred("update_configuration_warnings", &[]);
        }
        false
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_body = |path: &NodePath| {
            let body = self.base().get_node_or_null(path).and_then(|node| node.try_dynify::<dyn Physical>().ok());
            path.is_empty()
                || body.is_some_and(|body| {
                    !matches!(body.dyn_bind().definition(), Definition::Area { .. } | Definition::Joint(_))
                })
        };
        let mistakes = [
            (self.node_a.is_empty() && self.node_b.is_empty(), "It joins nothing. Set Node A, Node B or both."),
            (!is_body(&self.node_a) || !is_body(&self.node_b), "Node A and Node B must be Tickback bodies."),
            (!self.node_a.is_empty() && self.node_a == self.node_b, "Node A and Node B are the same body."),
        ];
        let found = mistakes.into_iter().filter_map(|(is_made, warning)| is_made.then_some(warning));
        found.chain(shared::placement_warning(&self.base())).map(GString::from).collect()
    }
}

#[godot_dyn]
impl Physical for TickbackJoint2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn properties(&self) -> &'static [&'static str] {
        &[
            "break_force",
            "limit_enabled",
            "limit_lower",
            "limit_upper",
            "motor_enabled",
            "motor_target_velocity",
            "motor_max_force",
            "spring_frequency",
            "spring_damping",
        ]
    }

    fn definition(&self) -> Definition {
        Definition::Joint(JointTuning {
            limits: (self.limit_enabled, [self.limit_lower, self.limit_upper]),
            motor: (self.motor_enabled, [self.motor_target_velocity, self.motor_max_force]),
            spring: [self.spring_frequency, self.spring_damping],
            break_force: self.break_force,
        })
    }
}
