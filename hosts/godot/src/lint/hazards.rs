//! What a tick must not use. `docs/hosts/godot.md` gives the reasons, from Godot's source.

use super::words::Word;

/// Global functions that `Tickback` has under the same name.
const REPLACED: &[&str] = &[
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "pow",
    "exp",
    "log",
    "randf",
    "randi",
    "randf_range",
    "randi_range",
];
const INEXACT: &[&str] =
    &["sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "ease", "db_to_linear", "linear_to_db", "randfn", "randomize"];
/// Methods that `Tickback` has under the same name, with the receiver as the first argument.
const REPLACED_METHODS: &[&str] = &["rotated", "angle", "angle_to", "from_angle", "pick_random", "shuffle"];
const INEXACT_METHODS: &[&str] =
    &["angle_to_point", "slerp", "look_at", "get_angle_to", "rotate", "interpolate_with", "get_instance_id"];
const CLOCKS: &[&str] = &[
    "get_process_delta_time",
    "get_physics_process_delta_time",
    "get_frames_drawn",
    "get_process_frames",
    "get_physics_frames",
    "create_timer",
    "create_tween",
    "call_deferred",
    "set_deferred",
];
const GODOTS_PHYSICS: &[&str] = &[
    "move_and_collide",
    "test_move",
    "add_collision_exception_with",
    "is_colliding",
    "intersect_ray",
    "intersect_shape",
    "intersect_point",
];

/// Where a word stands.
#[derive(Clone, Copy)]
pub struct Context {
    pub is_on_body: bool,
    /// Whether any script of the match rotates a node that is no body.
    pub has_turning_child: bool,
    /// Whether its function runs when a scene begins, so that the connections which it makes are saved.
    pub may_connect: bool,
}

pub fn advice(word: &Word, Context { is_on_body, has_turning_child, may_connect }: Context) -> Option<String> {
    let &Word { text, owner, is_call, .. } = word;
    let is_global = owner.is_none() && is_call;
    Some(match (owner, text) {
        (Some("Time"), _) => format!("Time.{text} reads this machine's clock; count ticks, or use Tickback.get_frame"),
        (Some("Input"), _) => format!("Input.{text} reads only this machine's player; use Tickback.input"),
        (None, "**") => "** differs between machines for floats; multiply, or use Tickback.pow".into(),
        (None, "await") => "await goes on outside the tick; count ticks in a state variable".into(),
        (None, "RandomNumberGenerator") => "a RandomNumberGenerator is not rolled back; use Tickback.randf".into(),
        (None, "rotation" | "rotation_degrees" | "global_rotation") if is_on_body => {
            format!("a body's {text} differs between machines; use its angle")
        }
        (Some(_), "global_position" | "global_transform" | "global_rotation" | "to_global") if has_turning_child => {
            format!("{text} differs between machines below a rotated node that is no body; use Tickback.get_transform")
        }
        (_, "connect") if may_connect => return None,
        (_, "connect" | "disconnect") if is_call => {
            format!("{text} is rolled back only in _start, or straight after Tickback.spawn")
        }
        (_, "get_frame") if is_call => "get_frame differs between machines; use Tickback.get_frame".into(),
        _ if is_global && REPLACED.contains(&text) => format!("{text} differs between machines; use Tickback.{text}"),
        _ if is_global && INEXACT.contains(&text) => format!("{text} differs between machines"),
        _ if !is_call => return None,
        (Some(_), _) if REPLACED_METHODS.contains(&text) => {
            format!("{text} differs between machines; use Tickback.{text}")
        }
        _ if INEXACT_METHODS.contains(&text) => format!("{text} differs between machines"),
        _ if CLOCKS.contains(&text) => format!("{text} follows this machine's clock; count ticks in a state variable"),
        _ if GODOTS_PHYSICS.contains(&text) => format!("{text} uses Godot's own physics, which does not roll back"),
        (_, "queue_free" | "free" | "remove_child") => format!("{text} cannot be rolled back; use Tickback.despawn"),
        (_, "instantiate" | "add_child" | "reparent") => {
            format!("{text} cannot be rolled back; use Tickback.spawn, or Tickback.emit for an effect")
        }
        (_, "set_cell" | "erase_cell") => {
            format!("{text} neither changes the physics nor rolls back; use a body for each such tile")
        }
        (_, "get_global_mouse_position" | "get_local_mouse_position") => {
            format!("{text} reads only this machine's player; use get_pointer of Tickback.input")
        }
        (_, "get_local_seats" | "get_players" | "get_projectiles") => {
            format!("{text} differs between machines; use it only for drawing")
        }
        _ => return None,
    })
}
