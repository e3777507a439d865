//! `Tickback`, the class through which the rules reach the match.

mod input;
mod numbers;
mod optional;
mod queries;
mod ways;

use godot::prelude::*;

use crate::stage::in_tick;
use crate::units::Placement;
use input::TickbackInput;
use optional::Optional;
use tickback_hosting::Fault;

const ALL_LAYERS: i64 = 0xFFFF_FFFF;

/// The binding would refuse a null in silence while a rule runs, so each object is taken as an `Option`.
pub fn given<T>(argument: Option<T>, name: &str) -> Result<T, Fault> {
    argument.ok_or_else(|| Fault(format!("the {name} is null")))
}

/// What the rules of a [TickbackMatch] use in place of `Input`, `randf`, `sin`, `instantiate` and `queue_free`.
///
/// The rules are `_start()`, `_tick(delta)`, and the handlers of the signals of bodies, areas and joints. The mathematical
/// functions work anywhere, and the rest only in the rules.
#[derive(GodotClass)]
#[class(no_init)]
pub struct Tickback;

#[godot_api]
impl Tickback {
    /// The number of this tick. The first is 0.
    #[func]
    fn get_frame() -> u32 {
        in_tick("Tickback.get_frame", |turn| Ok(turn.frame))
    }

    /// How many seats the match has.
    #[func]
    fn get_seats() -> u32 {
        in_tick("Tickback.get_seats", |turn| Ok(turn.seats.len() as u32))
    }

    /// A copy of the host's [member TickbackMatch.setup].
    #[func]
    fn get_setup() -> Variant {
        in_tick("Tickback.get_setup", |turn| Ok(turn.stage.converter.write(&turn.stage.setup)))
    }

    /// What the player in a seat does in this tick. Seats count from 0, and an empty one presses nothing.
    #[func]
    fn input(seat: i64) -> Gd<TickbackInput> {
        let input = in_tick("Tickback.input", |turn| {
            let found = usize::try_from(seat).ok().and_then(|seat| turn.seats.get(seat));
            let found = found
                .ok_or_else(|| Fault(format!("there is no seat {seat}; the match has {}, from 0", turn.seats.len())))?;
            Ok(TickbackInput::new(found.clone(), turn.stage))
        });
        Gd::from_object(input)
    }

    /// Adds a scene to the match at a position in its parent, which is by default the match. Its `_start` runs at once. A
    /// rollback takes it away again, so whatever you set on it must be in its `STATE`.
    #[func]
    fn spawn(
        scene: Option<Gd<PackedScene>>,
        #[opt(default = Vector2::ZERO)] position: Vector2,
        #[opt(default = Optional::default())] parent: Optional,
    ) -> Option<Gd<Node>> {
        in_tick("Tickback.spawn", |turn| turn.spawn(&given(scene, "scene")?, position, parent.node()?).map(Some))
    }

    /// Removes a node and its children from the match, once this tick's other scripts have run. A rollback brings them back.
    /// A state variable that refers to one becomes null.
    #[func]
    fn despawn(node: Option<Gd<Node>>) {
        in_tick("Tickback.despawn", |turn| turn.despawn(&given(node, "node")?));
    }

    /// Whether the node is null or has been despawned, if only earlier in this tick.
    #[func]
    fn is_despawned(node: Option<Gd<Node>>) -> bool {
        in_tick("Tickback.is_despawned", |turn| {
            let Some(node) = node else { return Ok(true) };
            Ok(turn.stage.actor_of(&node).map_or(!node.is_inside_tree(), |actor| turn.is_doomed(&actor)))
        })
    }

    /// Tells the presentation that something happened, through [signal TickbackMatch.event_predicted]. A tick may be played many
    /// times, so it must not play sounds itself.
    #[func]
    fn emit(event: StringName, #[opt(default = Optional::default())] data: Optional) {
        in_tick("Tickback.emit", |turn| {
            turn.stage.converter.read(&data.0).map(|data| turn.emit(&event.to_string(), data))
        });
    }

    /// A node's transform in the match. Use it in place of `global_transform` or `global_position` below a node that is rotated
    /// and is no body, such as a turret.
    #[func]
    fn get_transform(node: Option<Gd<Node2D>>) -> Transform2D {
        in_tick("Tickback.get_transform", |turn| turn.placement_of(&given(node, "node")?).map(Placement::to_transform))
    }

    /// Ends the match after this tick.
    #[func]
    fn finish() {
        in_tick("Tickback.finish", |turn| Ok(turn.is_finished.replace(true)));
    }
}
