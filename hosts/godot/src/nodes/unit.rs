//! `TickbackUnitBody2D`.

use godot::classes::{IStaticBody2D, StaticBody2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use tickback::{Progress, UnitState};

use super::shared;
use crate::grid;
use crate::stage::{Definition, Link, Physical, Steering, with_turn};

/// A soldier, a vehicle or a building of a strategy game, in a [TickbackMatch] that is seen from above.
///
/// Give it a circle, and call [method send_to] in a rule. It then finds its way across the grid from [method Tickback.set_grid],
/// avoids other units, and comes to rest at its goal. It has no gravity, friction or spin.
#[derive(GodotClass)]
#[class(init, tool, base = StaticBody2D)]
pub struct TickbackUnitBody2D {
    /// The room that it needs. Make it the radius of its circle, which may be up to 8 cells.
    #[export(range = (1.0, 256.0, 0.1, or_greater, suffix = "px"))]
    #[init(val = 10.0)]
    radius: f64,
    /// Its top speed.
    #[export(range = (0.0, 2000.0, 1.0, or_greater, suffix = "px/s"))]
    #[init(val = 200.0)]
    speed: f64,
    /// How quickly it starts, turns and stops.
    #[export(range = (1.0, 10000.0, 1.0, or_greater, suffix = "px/s²"))]
    #[init(val = 1200.0)]
    acceleration: f64,
    /// Its mass, against other bodies that push it.
    #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
    #[init(val = 1.0)]
    mass: f64,
    /// Makes it a static body that only sees, such as a building.
    #[export]
    stationary: bool,
    /// Whom it sees for.
    #[export(range = (0.0, 15.0))]
    team: i64,
    /// How far it sees, up to 63 cells. Walls block sight.
    #[export(range = (0.0, 2000.0, 1.0, or_greater, suffix = "px"))]
    sight: f64,
    /// Its rotation in the match, in radians. Rules use this in place of `rotation`, which differs between machines.
    #[var(get, set, usage_flags = [NONE])]
    angle: PhantomVar<f64>,
    link: Link,
    base: Base<StaticBody2D>,
}

impl TickbackUnitBody2D {
    /// That of the tick which is running, or else that of the picture.
    fn state(&self) -> Option<UnitState> {
        let actor = self.link.actor().filter(|actor| actor.is_live())?;
        let id = actor.record().body?;
        with_turn(|turn| turn.map_or_else(|| actor.body.as_ref()?.unit.get(), |turn| turn.world().unit(id)))
    }
}

body_api!(TickbackUnitBody2D {
    /// It has no order.
    #[constant]
    const PROGRESS_IDLE: i32 = 0;
    /// It is on its way.
    #[constant]
    const PROGRESS_MOVING: i32 = 1;
    /// It has reached its goal, or the crowd that has gathered there, or the wall that holds it.
    #[constant]
    const PROGRESS_ARRIVED: i32 = 2;
    /// It has given up: there is no way, or others stand on its goal.
    #[constant]
    const PROGRESS_BLOCKED: i32 = 3;

    /// Orders it to a point of the match. Units that are sent to the same point share a flow field, and gather round it. It is
    /// cheap to repeat, as when chasing. A stationary unit ignores it.
    #[func(gd_self)]
    fn send_to(this: Gd<Self>, goal: Vector2) {
        let link = this.bind().link.clone();
        link.in_tick("send_to", |turn, actor| {
            turn.take_changes(actor)?;
            let (id, mut world) = (shared::body_of(actor)?.id(actor)?, turn.world());
            grid::of(&world)?;
            let goal = grid::point(goal, "goal", turn.units())?;
            if world.body(id)?.kind() == tickback::BodyKind::Dynamic {
                world.send_unit(id, goal)?;
            }
            Ok(())
        });
    }

    /// Takes its order away.
    #[func]
    fn stop(&self) {
        self.link.in_tick("stop", |turn, actor| {
            let mut world = turn.world();
            grid::of(&world)?;
            Ok(world.stop_unit(shared::body_of(actor)?.id(actor)?)?)
        });
    }

    /// How far it has got with its order, as a `PROGRESS_` constant.
    #[func]
    fn get_progress(&self) -> i32 {
        match self.state().map(|state| state.progress) {
            Some(Progress::Moving) => Self::PROGRESS_MOVING,
            Some(Progress::Arrived) => Self::PROGRESS_ARRIVED,
            Some(Progress::Blocked) => Self::PROGRESS_BLOCKED,
            _ => Self::PROGRESS_IDLE,
        }
    }

    /// Where it was last sent.
    #[func]
    fn get_goal(&self) -> Vector2 {
        self.link.actor().zip(self.state()).map(|(actor, state)| actor.units.on_screen(state.goal)).unwrap_or_default()
    }

    /// Its velocity, in pixels a second. It never turns by itself, so face a sprite along this.
    #[func]
    fn get_velocity(&self) -> Vector2 {
        shared::motion(&self.link).map(|(velocity, _)| velocity).unwrap_or_default()
    }
});

#[godot_api]
impl IStaticBody2D for TickbackUnitBody2D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        shared::hide(property, &["constant_linear_velocity", "physics_material_override"]);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        shared::warnings(&self.base(), false)
    }
}

#[godot_dyn]
impl Physical for TickbackUnitBody2D {
    fn link(&mut self) -> &mut Link {
        &mut self.link
    }

    fn properties(&self) -> &'static [&'static str] {
        &["radius", "speed", "acceleration", "mass", "stationary", "team", "sight"]
    }

    fn definition(&self) -> Definition {
        let &Self { radius, speed, acceleration, mass, team, sight, stationary, .. } = self;
        Definition::Unit(Steering { radius, speed, acceleration, mass, team, sight, is_stationary: stationary })
    }
}
