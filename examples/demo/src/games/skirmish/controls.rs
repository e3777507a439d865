//! Turns the mouse and the keys into a selection and orders.

use std::collections::{BTreeSet, VecDeque};

use macroquad::prelude::*;
use tickback::view::View;
use tickback::{Cell, Fx, Simulation};
use tickback_games::skirmish::{Kind, Map, Name, Order, Piece, Skirmish, Squad};

use super::camera::Camera;
use super::{hud, minimap};
use crate::games::common::is_held;
use crate::play::canvas::floats;

/// A second click within this time takes all soldiers of that kind in the window.
const DOUBLE_CLICK_SECONDS: f64 = 0.35;
/// How many soldiers one press buys, before the match's scale.
pub(super) const BATCH: u16 = 5;

/// What dragging with the left button does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tool {
    #[default]
    Select,
    Build,
    Demolish,
}

/// What a button of the panel does, or its key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Button {
    Train(Kind),
    Take(Tool),
}

pub(super) const BUTTONS: [(Button, KeyCode, &str, &str); 5] = [
    (Button::Train(Kind::Spearman), KeyCode::Key1, "1", "Spearmen"),
    (Button::Train(Kind::Archer), KeyCode::Key2, "2", "Archers"),
    (Button::Train(Kind::Knight), KeyCode::Key3, "3", "Knights"),
    (Button::Take(Tool::Build), KeyCode::B, "B", "Wall"),
    (Button::Take(Tool::Demolish), KeyCode::X, "X", "Pull down"),
];

/// Where the last order went. It is drawn at once, which hides the input delay.
#[derive(Clone, Copy)]
pub(super) struct Ping {
    pub(super) at: Vec2,
    pub(super) is_attack: bool,
    pub(super) time: f64,
}

#[derive(Default)]
pub(super) struct Controls {
    /// The tags of the selected soldiers. Unlike a slot or a body's id, a tag never comes to mean another.
    pub(super) selection: BTreeSet<u64>,
    pub(super) tool: Tool,
    /// Where on the map the left button went down, while it is.
    pub(super) anchor: Option<Vec2>,
    pub(super) ping: Option<Ping>,
    last_click_time: f64,
    orders: VecDeque<Order>,
}

pub(super) fn cell_at(map: Map, point: Vec2) -> Cell {
    map.cell_at(tickback::Vec2::new(Fx::from_f32(point.x), Fx::from_f32(point.y)))
}

/// A seat's soldiers, where they are drawn.
fn own_soldiers<'v>(view: &'v View<Skirmish>, seat: usize) -> impl Iterator<Item = (Name, Vec2)> + 'v {
    let bodies = view.game().armies[seat].soldiers().filter_map(|(_, soldier)| view.body(soldier.body));
    bodies.filter_map(|body| Some((Name::from_tag(body.tag)?, floats(body.position))))
}

fn is_shift_held() -> bool {
    is_held(&[KeyCode::LeftShift, KeyCode::RightShift])
}

impl Controls {
    pub(super) fn next_order(&mut self) -> Option<Order> {
        self.orders.pop_front()
    }

    pub(super) fn read(&mut self, sim: &Simulation<Skirmish>, view: &View<Skirmish>, seat: usize, camera: &Camera) {
        let (game, army) = (sim.game(), &sim.game().armies[seat]);
        self.selection.retain(|&tag| {
            let soldier = Name::from_tag(tag).and_then(|name| army.soldier(name.slot));
            soldier.is_some_and(|soldier| sim.world().body(soldier.body).is_ok_and(|body| body.tag() == tag))
        });
        if !army.stands() || game.outcome.is_some() {
            return;
        }
        let (clicks, hovered) = (is_mouse_button_pressed(MouseButton::Left), hud::hovered_button());
        for (button, key, ..) in BUTTONS {
            match button {
                _ if !(is_key_pressed(key) || clicks && hovered == Some(button)) => {}
                Button::Train(kind) => self.orders.push_back(Order::Train { kind, count: BATCH * game.rules.scale() }),
                Button::Take(tool) => self.tool = if self.tool == tool { Tool::Select } else { tool },
            }
        }
        if is_key_pressed(KeyCode::Space) {
            self.selection = own_soldiers(view, seat).map(|(name, _)| name.tag()).collect();
        }
        if is_key_pressed(KeyCode::H) && !self.selection.is_empty() {
            self.orders.push_back(Order::Hold(self.squad()));
        }
        let on_minimap = minimap::pointer(game.map);
        if clicks && hovered.is_none() && on_minimap.is_none() {
            self.anchor = Some(camera.pointer());
        }
        if let Some(anchor) = self.anchor.take_if(|_| !is_mouse_button_down(MouseButton::Left)) {
            let [from, to] = [anchor, camera.pointer()].map(|point| cell_at(game.map, point));
            match self.tool {
                Tool::Select => self.select(anchor, view, seat, camera),
                Tool::Build => self.orders.push_back(Order::Build(from, to)),
                Tool::Demolish => self.orders.push_back(Order::Demolish(from, to)),
            }
            self.tool = if is_shift_held() { self.tool } else { Tool::Select };
        }
        if is_mouse_button_pressed(MouseButton::Right) {
            match std::mem::take(&mut self.tool) {
                Tool::Select => self.send(game.map, on_minimap.unwrap_or(camera.pointer())),
                _ => self.anchor = None,
            }
        }
    }

    fn squad(&self) -> Squad {
        Squad::of(self.selection.iter().filter_map(|&tag| Some(Name::from_tag(tag)?.slot)))
    }

    fn send(&mut self, map: Map, at: Vec2) {
        let (squad, to) = (self.squad(), cell_at(map, at));
        let order = match (self.selection.is_empty(), is_shift_held()) {
            (true, _) => Order::Rally(to),
            (false, true) => Order::Move { squad, to },
            (false, false) => Order::Attack { squad, to },
        };
        self.ping = Some(Ping { at, is_attack: matches!(order, Order::Attack { .. }), time: get_time() });
        self.orders.push_back(order);
    }

    /// Ends a drag from `anchor`, which is a click if it was short.
    fn select(&mut self, anchor: Vec2, view: &View<Skirmish>, seat: usize, camera: &Camera) {
        if !is_shift_held() {
            self.selection.clear();
        }
        let (pointer, slack) = (camera.pointer(), 6.0 * camera.hairline());
        let (mut low, mut high, mut only) = (anchor.min(pointer) - 0.3, anchor.max(pointer) + 0.3, None::<Piece>);
        if anchor.distance(pointer) < slack {
            let near = own_soldiers(view, seat).filter(|(_, at)| at.distance(pointer) < 0.5 + slack);
            let Some((name, _)) = near.min_by(|a, b| a.1.distance(pointer).total_cmp(&b.1.distance(pointer))) else {
                return;
            };
            if get_time() - std::mem::replace(&mut self.last_click_time, get_time()) > DOUBLE_CLICK_SECONDS {
                self.selection.insert(name.tag());
                return;
            }
            let window = camera.bounds();
            (low, high, only) = (window.point(), window.point() + window.size(), Some(name.piece));
        }
        let is_taken = |(name, at): &(Name, Vec2)| at.clamp(low, high) == *at && only.is_none_or(|it| it == name.piece);
        self.selection.extend(own_soldiers(view, seat).filter(is_taken).map(|(name, _)| name.tag()));
    }
}
