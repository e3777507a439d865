//! `TickbackRigidBody2D`.

use godot::classes::{IStaticBody2D, StaticBody2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use tickback::BodyMut;

use super::shared;
use crate::stage::{Definition, Link, Physical, Rigid};
use crate::units::{Units, direction};

/// A body in a [TickbackMatch] that gravity, forces and collisions move.
///
/// Give it [CollisionShape2D] or [CollisionPolygon2D] children. Whatever a tick changes on it is rolled back.
#[derive(GodotClass)]
#[class(init, tool, base = StaticBody2D)]
pub struct TickbackRigidBody2D {
    /// Its mass. Bodies that touch should be within a hundred times of each other's.
    #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
    #[init(val = 1.0)]
    mass: f64,
    /// What the match's gravity is multiplied by for this body.
    #[export(range = (-8.0, 8.0, 0.001, or_less, or_greater))]
    #[init(val = 1.0)]
    gravity_scale: f64,
    /// Keeps it from turning.
    #[export]
    lock_rotation: bool,
    /// Holds it in place and keeps its velocity for later, as in a hit-stop.
    #[export]
    freeze: bool,
    /// Keeps it from passing through other rigid bodies at speed. No body passes through the level.
    #[export]
    continuous_cd: bool,
    /// Switches on its signals and [method get_colliding_bodies].
    #[export]
    contact_monitor: bool,
    /// Its velocity, in pixels a second.
    #[export_group(name = "Linear", prefix = "linear_")]
    #[export]
    #[var(get, set)]
    linear_velocity: Vector2,
    /// How quickly it slows by itself.
    #[export(range = (0.0, 100.0, 0.001))]
    #[init(val = 0.1)]
    linear_damp: f64,
    /// How fast it turns, in radians a second.
    #[export_group(name = "Angular", prefix = "angular_")]
    #[export]
    #[var(get, set)]
    angular_velocity: f64,
    /// How quickly its turning slows by itself.
    #[export(range = (0.0, 100.0, 0.001))]
    #[init(val = 1.0)]
    angular_damp: f64,
    /// Its rotation in the match, in radians. Rules use this in place of `rotation`, which differs between machines.
    #[var(get, set, usage_flags = [NONE])]
    angle: PhantomVar<f64>,
    link: Link,
    base: Base<StaticBody2D>,
}

fn push(this: &Gd<TickbackRigidBody2D>, call: &str, vectors: &[Vector2], push: impl FnOnce(&mut BodyMut, Units)) {
    let link = this.bind().link.clone();
    shared::push(&link, call, vectors, push);
}

moving_body_api!(TickbackRigidBody2D {
    /// A body has begun to touch it. This needs [member contact_monitor], and is emitted in the tick.
    #[signal]
    fn body_entered(body: Gd<Node2D>);

    /// A body that is still in the match no longer touches it. This needs [member contact_monitor].
    #[signal]
    fn body_exited(body: Gd<Node2D>);

    /// It struck a body at `speed` pixels a second. The normal points out of that body. This needs [member contact_monitor].
    #[signal]
    fn hit(body: Gd<Node2D>, point: Vector2, normal: Vector2, speed: f64);

    /// Changes its velocity at once by `impulse` over its mass.
    #[func(gd_self)]
    fn apply_central_impulse(this: Gd<Self>, impulse: Vector2) {
        push(&this, "apply_central_impulse", &[impulse], |body, units| body.apply_impulse(units.vector(impulse)));
    }

    /// Strikes it at `position`, which is an offset from its origin along the match's axes.
    #[func(gd_self)]
    fn apply_impulse(this: Gd<Self>, impulse: Vector2, #[opt(default = Vector2::ZERO)] position: Vector2) {
        push(&this, "apply_impulse", &[impulse, position], |body, units| {
            body.apply_impulse_at(units.vector(impulse), body.get().position() + units.vector(position));
        });
    }

    /// Changes its turning at once.
    #[func(gd_self)]
    fn apply_torque_impulse(this: Gd<Self>, torque: f64) {
        push(&this, "apply_torque_impulse", &[], |body, units| body.apply_angular_impulse(units.moment(-torque)));
    }

    /// Pushes it for this tick.
    #[func(gd_self)]
    fn apply_central_force(this: Gd<Self>, force: Vector2) {
        push(&this, "apply_central_force", &[force], |body, units| body.apply_force(units.vector(force)));
    }

    /// Pushes it for this tick at `position`, which is an offset from its origin along the match's axes.
    #[func(gd_self)]
    fn apply_force(this: Gd<Self>, force: Vector2, #[opt(default = Vector2::ZERO)] position: Vector2) {
        push(&this, "apply_force", &[force, position], |body, units| {
            body.apply_force_at(units.vector(force), body.get().position() + units.vector(position));
        });
    }

    /// Twists it for this tick.
    #[func(gd_self)]
    fn apply_torque(this: Gd<Self>, torque: f64) {
        push(&this, "apply_torque", &[], |body, units| body.apply_torque(units.moment(-torque)));
    }

    /// Lets it fall through the one-way platforms that it stands on.
    #[func(gd_self)]
    fn drop_through(this: Gd<Self>) {
        push(&this, "drop_through", &[], |body, _| body.drop_through());
    }

    /// Whether it stands on something with a slope of up to 50 degrees. Only for the rules.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.link.in_tick("is_on_floor", |turn, actor| {
            let id = turn.body_of(&actor.node)?;
            Ok(turn.world().ground(id)?.is_some())
        })
    }

    /// What it touched in the last step, each with `collider`, `position`, `normal` and `impulse`. Only for the rules.
    #[func]
    fn get_contacts(&self) -> Array<VarDictionary> {
        self.link.in_tick("get_contacts", |turn, actor| {
            let id = turn.body_of(&actor.node)?;
            let (contacts, units) = (turn.world().contacts_vec(id)?, turn.units());
            let describe = |contact: tickback::Contact| vdict! {
                "collider" => &turn.stage.node(contact.other.body_tag).to_variant(),
                "position" => units.on_screen(contact.points().first().map(|point| point.position).unwrap_or_default()),
                "normal" => direction(contact.normal),
                "impulse" => units.on_screen(contact.impulse),
            };
            Ok(contacts.into_iter().map(describe).collect())
        })
    }

    /// The bodies that touch it. This needs [member contact_monitor].
    #[func]
    fn get_colliding_bodies(&self) -> Array<Gd<Node2D>> {
        shared::touching(&self.link)
    }
});

#[godot_api]
impl IStaticBody2D for TickbackRigidBody2D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        shared::hide(property, &["constant_linear_velocity"]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        shared::warnings(&self.base(), false)
    }
}

#[godot_dyn]
impl Physical for TickbackRigidBody2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn properties(&self) -> &'static [&'static str] {
        &[
            "mass",
            "gravity_scale",
            "lock_rotation",
            "freeze",
            "continuous_cd",
            "contact_monitor",
            "linear_damp",
            "angular_damp",
        ]
    }

    fn definition(&self) -> Definition {
        Definition::Rigid(Rigid {
            mass: self.mass,
            gravity_scale: self.gravity_scale,
            damping: [self.linear_damp, self.angular_damp],
            is_rotation_locked: self.lock_rotation,
            is_frozen: self.freeze,
            is_fast: self.continuous_cd,
            reports_contacts: self.contact_monitor,
        })
    }

    fn first_motion(&self) -> (Vector2, f64) {
        (self.linear_velocity, self.angular_velocity)
    }
}
