//! `TickbackInput`.

use std::rc::{Rc, Weak};

use godot::prelude::*;

use crate::stage::{Seat, Stage, in_tick};

/// What one player does in one tick, from [method Tickback.input]. It reads like [Input].
#[derive(GodotClass, Default)]
#[class(no_init)]
pub struct TickbackInput {
    seat: Seat,
    stage: Weak<Stage>,
}

impl TickbackInput {
    pub fn new(seat: Seat, stage: &Rc<Stage>) -> Self {
        Self { seat, stage: Rc::downgrade(stage) }
    }

    /// An action's strength in the last tick and in this one.
    fn strengths(&self, action: &StringName) -> [f64; 2] {
        in_tick("TickbackInput", |turn| {
            let index = turn.stage.rules.actions.index(action)?;
            Ok([self.seat.last_pad, self.seat.pad.unwrap_or_default()].map(|pad| pad.strength(index)))
        })
    }
}

#[godot_api]
impl TickbackInput {
    /// Whether anybody sits in the seat. In `_start`, nobody does yet.
    #[func]
    fn is_present(&self) -> bool {
        self.seat.pad.is_some()
    }

    /// Whether the action is held.
    #[func]
    fn is_action_pressed(&self, action: StringName) -> bool {
        self.get_action_strength(action) > 0.0
    }

    /// Whether the action is held, and was not in the last tick.
    #[func]
    fn is_action_just_pressed(&self, action: StringName) -> bool {
        self.strengths(&action).map(|strength| strength > 0.0) == [false, true]
    }

    /// Whether the action was held in the last tick, and is not now.
    #[func]
    fn is_action_just_released(&self, action: StringName) -> bool {
        self.strengths(&action).map(|strength| strength > 0.0) == [true, false]
    }

    /// From 0 to 1, in sevenths.
    #[func]
    fn get_action_strength(&self, action: StringName) -> f64 {
        self.strengths(&action)[1]
    }

    /// From -1 to 1.
    #[func]
    fn get_axis(&self, negative_action: StringName, positive_action: StringName) -> f64 {
        self.get_action_strength(positive_action) - self.get_action_strength(negative_action)
    }

    /// A direction with a length of at most 1.
    #[func]
    fn get_vector(
        &self,
        negative_x: StringName,
        positive_x: StringName,
        negative_y: StringName,
        positive_y: StringName,
    ) -> Vector2 {
        let (x, y) = (self.get_axis(negative_x, positive_x), self.get_axis(negative_y, positive_y));
        let length = (x * x + y * y).sqrt().max(1.0);
        Vector2::new((x / length) as f32, (y / length) as f32)
    }

    /// Where the mouse is in the match, in whole pixels up to 32,767. This needs [member TickbackMatch.send_pointer].
    #[func]
    fn get_pointer(&self) -> Vector2 {
        self.seat.pad.unwrap_or_default().pointer()
    }

    /// What the player gave [method TickbackMatch.send_command], in the one tick in which it arrives, or else null. It comes from
    /// another machine, so check it.
    #[func]
    fn get_command(&self) -> Variant {
        self.stage.upgrade().map(|stage| stage.converter.write(&self.seat.command)).unwrap_or_default()
    }
}
