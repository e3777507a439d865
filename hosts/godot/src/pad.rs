//! What a player does in a tick: the strength of each action of the `InputMap`, and the pointer.

use godot::classes::{Input, InputMap};
use godot::prelude::*;
use serde::{Deserialize, Serialize};

use tickback_hosting::{Fallible, Fault};

pub const MAX_ACTIONS: usize = 24;
pub const MAX_LOCAL_PLAYERS: usize = 4;
/// Every change of strength is a wrong guess on the other machines, so there are few.
const FULL_STRENGTH: u8 = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pad {
    /// Four bits for each action.
    strengths: [u8; MAX_ACTIONS / 2],
    pointer: [i16; 2],
}

impl Pad {
    fn level(self, action: usize) -> u8 {
        (self.strengths[action / 2] >> (action % 2 * 4)) & FULL_STRENGTH
    }

    fn press(&mut self, action: usize, level: u8) {
        self.strengths[action / 2] |= level << (action % 2 * 4);
    }

    pub fn strength(self, action: usize) -> f64 {
        f64::from(self.level(action)) / f64::from(FULL_STRENGTH)
    }

    pub fn pointer(self) -> Vector2 {
        Vector2::new(self.pointer[0].into(), self.pointer[1].into())
    }
}

impl tickback::Input for Pad {
    type Bytes = [u8; 16];

    fn to_bytes(self) -> [u8; 16] {
        let mut bytes = [0; 16];
        bytes[..12].copy_from_slice(&self.strengths);
        bytes[12..].copy_from_slice(self.pointer.map(i16::to_le_bytes).as_flattened());
        bytes
    }

    fn from_bytes([strengths @ .., x_low, x_high, y_low, y_high]: [u8; 16]) -> Self {
        Self { strengths, pointer: [[x_low, x_high], [y_low, y_high]].map(i16::from_le_bytes) }
    }

    /// A press that is over before the tick still counts.
    fn merge(self, mut later: Self) -> Self {
        for action in 0..MAX_ACTIONS {
            if later.level(action) == 0 {
                later.press(action, self.level(action));
            }
        }
        later
    }
}

/// The actions of a match, in the order of their places in a [`Pad`].
pub struct Actions {
    pub names: Vec<StringName>,
    /// For each player at this machine, the action that stands for each of `names`: `jump`, `jump_2` and so on.
    by_player: [Vec<Option<StringName>>; MAX_LOCAL_PLAYERS],
}

impl Actions {
    /// With none chosen, it takes all of the project's own.
    pub fn new(chosen: &PackedStringArray) -> Fallible<Self> {
        let map = InputMap::singleton();
        let mut names: Vec<String> = chosen.as_slice().iter().map(|name| name.to_string().trim().into()).collect();
        if let Some(unknown) = names.iter().find(|&name| !map.has_action(name)) {
            return Err(Fault(format!("the action \"{unknown}\" is not in the project's input map")));
        }
        if names.is_empty() {
            let is_for_another_player = |name: &str| {
                (2..=MAX_LOCAL_PLAYERS)
                    .any(|player| name.strip_suffix(&format!("_{player}")).is_some_and(|first| map.has_action(first)))
            };
            names.extend(InputMap::singleton().get_actions().iter_shared().map(|name| name.to_string()));
            names.retain(|name| !name.starts_with("ui_") && !is_for_another_player(name));
            names.sort();
        }
        if names.len() > MAX_ACTIONS {
            let count = names.len();
            return Err(Fault(format!(
                "a match sends {MAX_ACTIONS} actions, not {count}: list those it needs in `actions`"
            )));
        }
        let by_player = std::array::from_fn(|player| {
            let name = |name: &String| if player == 0 { name.clone() } else { format!("{name}_{}", player + 1) };
            names.iter().map(|first| Some(StringName::from(&name(first))).filter(|name| map.has_action(name))).collect()
        });
        Ok(Self { names: names.iter().map(StringName::from).collect(), by_player })
    }

    pub fn index(&self, action: &StringName) -> Fallible<usize> {
        self.names.iter().position(|name| name == action).ok_or_else(|| {
            let names: Vec<_> = self.names.iter().map(StringName::to_string).collect();
            Fault(format!("the match does not send the action \"{action}\"; its `actions` are [{}]", names.join(", ")))
        })
    }

    pub fn sample(&self, player: usize, pointer: Vector2) -> Pad {
        let input = Input::singleton();
        let mut pad = Pad { pointer: [pointer.x, pointer.y].map(|part| part.round() as i16), ..Pad::default() };
        for (index, action) in self.by_player[player].iter().enumerate() {
            let Some(action) = action else { continue };
            let level = (input.get_action_strength(action) * f32::from(FULL_STRENGTH)).ceil() as u8;
            // A tap may begin and end between two pictures.
            let is_tap = level == 0 && input.is_action_just_pressed(action);
            pad.press(index, if is_tap { FULL_STRENGTH } else { level.min(FULL_STRENGTH) });
        }
        pad
    }
}
