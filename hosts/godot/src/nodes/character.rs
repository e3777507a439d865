//! `TickbackCharacterBody2D`.

use godot::classes::{IStaticBody2D, StaticBody2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::shared;
use crate::stage::{Actor, Definition, Link, Physical, Turn, Walking};
use crate::state::Walk;
use crate::units::direction;
use tickback_hosting::{Fallible, Fault};

/// A player or an enemy in a [TickbackMatch], which its script moves.
///
/// In `_tick`, set [member velocity] and call [method move_and_slide]. It slides along walls, climbs slopes and steps, rides
/// platforms and pushes rigid bodies. Give it one convex collision shape.
#[derive(GodotClass)]
#[class(init, tool, base = StaticBody2D)]
pub struct TickbackCharacterBody2D {
    /// For a game that is seen from above. There is then no floor, and it slides along every surface alike.
    #[export]
    top_down: bool,
    /// The most that it pushes a rigid body with.
    #[export(range = (0.0, 100000.0, 1.0, or_greater, suffix = "kg·px/s²"))]
    #[init(val = 3200.0)]
    push_force: f64,
    /// What it weighs on a rigid body that it stands on. Rigid bodies never push a character, whatever this is.
    #[export(range = (0.0, 1000.0, 0.001, or_greater, suffix = "kg"))]
    #[init(val = 1.0)]
    mass: f64,
    /// The steepest slope that is a floor.
    #[export_group(name = "Floor", prefix = "floor_")]
    #[export(range = (0.0, 80.0, 0.1, radians_as_degrees))]
    #[init(val = 50_f64.to_radians())]
    floor_max_angle: f64,
    /// The deepest drop that it walks down without leaving the floor.
    #[export(range = (0.0, 64.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = 4.0)]
    floor_snap_length: f64,
    /// The highest ledge that it walks up.
    #[export(range = (0.0, 64.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = 4.0)]
    floor_step_height: f64,
    /// The velocity for [method move_and_slide], in pixels a second. It is state.
    #[var(usage_flags = [NONE])]
    velocity: Vector2,
    /// Its rotation in the match, in radians. Rules use this in place of `rotation`, which differs between machines.
    #[var(get, set, usage_flags = [NONE])]
    angle: PhantomVar<f64>,
    link: Link,
    base: Base<StaticBody2D>,
}

impl TickbackCharacterBody2D {
    fn walking(&self) -> Walking {
        Walking {
            is_top_down: self.top_down,
            max_slope: self.floor_max_angle,
            snap_length: self.floor_snap_length,
            step_height: self.floor_step_height,
            push_force: self.push_force,
            mass: self.mass,
        }
    }

    fn body(&self, id: u32) -> Option<Gd<Node2D>> {
        self.link.actor()?.stage.upgrade()?.node(id.into())?.try_cast().ok()
    }

    fn walk(&self) -> Option<Walk> {
        self.link.actor()?.record().walk.clone()
    }
}

/// Returns what is left of the velocity.
fn slide(turn: &Turn, actor: &Actor, walking: Walking, velocity: Vector2) -> Fallible<Vector2> {
    if !velocity.is_finite() {
        return Err(Fault::new("the velocity is not a number"));
    }
    turn.take_changes(actor)?;
    let (units, mut world, walk) = (turn.units(), turn.world(), actor.record().walk.clone());
    let (Some(Walk { mut character, .. }), Some(body)) = (walk, &actor.body) else { return Ok(velocity) };
    let asked = units.vector(velocity);
    let moved = character.advance(&mut world, &walking.mover(units), asked)?;
    body.follow(actor, &world, units)?;
    let (wall, left) = (moved.wall.map(|wall| (wall.normal, wall.target.body_tag as u32)), character.velocity());
    let ceiling = moved.ceiling.map(|ceiling| ceiling.target.body_tag as u32);
    let walk = Walk { character, wall, ceiling, is_crushed: moved.crushed };
    actor.change(|record| record.walk = Some(walk));
    Ok(if left == asked { velocity } else { units.on_screen(left) })
}

body_api!(TickbackCharacterBody2D {
    /// Moves it by [member velocity] for one tick, and takes from that what the floor, walls and ceiling stopped. Returns
    /// whether it met any of them. Call it once in each tick.
    #[func(gd_self)]
    fn move_and_slide(mut this: Gd<Self>) -> bool {
        let (link, walking, velocity) = {
            let this = this.bind();
            (this.link.clone(), this.walking(), this.velocity)
        };
        let left = link.in_tick("move_and_slide", |turn, actor| slide(turn, actor, walking, velocity).map(Some));
        let mut this = this.bind_mut();
        this.velocity = left.unwrap_or(velocity);
        this.is_on_floor() || this.is_on_wall() || this.is_on_ceiling()
    }

    /// Whether its last move ended on a floor.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.walk().is_some_and(|walk| walk.character.ground().is_some())
    }

    /// Whether its last move met a wall.
    #[func]
    fn is_on_wall(&self) -> bool {
        self.walk().is_some_and(|walk| walk.wall.is_some())
    }

    /// Whether its last move met a ceiling.
    #[func]
    fn is_on_ceiling(&self) -> bool {
        self.walk().is_some_and(|walk| walk.ceiling.is_some())
    }

    /// Whether its last move left it squeezed, with no way out.
    #[func]
    fn is_crushed(&self) -> bool {
        self.walk().is_some_and(|walk| walk.is_crushed)
    }

    /// The direction out of the floor, or zero in the air.
    #[func]
    fn get_floor_normal(&self) -> Vector2 {
        self.walk().and_then(|walk| walk.character.ground()).map(|ground| direction(ground.normal)).unwrap_or_default()
    }

    /// The direction out of the wall that its last move met, or zero.
    #[func]
    fn get_wall_normal(&self) -> Vector2 {
        self.walk().and_then(|walk| walk.wall).map(|(normal, _)| direction(normal)).unwrap_or_default()
    }

    /// The body or tile map that it stands on, or null.
    #[func]
    fn get_floor_body(&self) -> Option<Gd<Node2D>> {
        self.body(self.walk()?.character.ground()?.target.body_tag as u32)
    }

    /// The body or tile map that was a wall in its last move, or null. With [member top_down], all that it meets is a wall.
    #[func]
    fn get_wall_body(&self) -> Option<Gd<Node2D>> {
        self.body(self.walk()?.wall?.1)
    }

    /// The body or tile map that was a ceiling in its last move, or null.
    #[func]
    fn get_ceiling_body(&self) -> Option<Gd<Node2D>> {
        self.body(self.walk()?.ceiling?)
    }

    /// The velocity of what it stands on. A jump does not inherit that unless you add it.
    #[func]
    fn get_platform_velocity(&self) -> Vector2 {
        let ground = self.walk().and_then(|walk| walk.character.ground());
        self.link.actor().zip(ground).map(|(actor, ground)| actor.units.on_screen(ground.velocity)).unwrap_or_default()
    }

    /// Lets go of the one-way platform that it stands on. Returns whether there was one.
    #[func]
    fn drop_through(&self) -> bool {
        self.link.in_tick("drop_through", |_, actor| {
            Ok(actor.change(|record| record.walk.as_mut().is_some_and(|walk| walk.character.drop_through())))
        })
    }
});

#[godot_api]
impl IStaticBody2D for TickbackCharacterBody2D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        shared::hide(property, &["constant_linear_velocity"]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        shared::warnings(&self.base(), true)
    }
}

#[godot_dyn]
impl Physical for TickbackCharacterBody2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn properties(&self) -> &'static [&'static str] {
        &["top_down", "push_force", "mass", "floor_max_angle", "floor_snap_length", "floor_step_height"]
    }

    fn definition(&self) -> Definition {
        Definition::Character(self.walking())
    }
}
