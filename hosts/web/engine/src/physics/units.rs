//! A body's unit, as a script sets and reads it.

use tickback::script::Value;
use tickback::{BodyId, Progress, Unit, UnitState, World};
use tickback_hosting::Fallible;

use crate::values::{Given, number, point};

/// Null makes it a plain body. For one that is a unit already, what is left out stays as it is.
pub fn set(world: &mut World, id: BodyId, given: Given) -> Fallible {
    let start = match (world.unit(id), given.is_absent()) {
        (None, true) => return Ok(()),
        (Some(_), true) => return Ok(world.remove_unit(id)?),
        (Some(state), false) => state.unit,
        (None, false) => Unit::new(given.need("radius", Given::fx)?),
    };
    let unit = given.fold(start, |mut unit, option, value| {
        match option {
            "radius" => unit.radius = value.fx()?,
            "speed" => unit.speed = value.fx()?,
            "acceleration" => unit.acceleration = value.fx()?,
            "team" => unit.team = value.team()?,
            "sight" => unit.sight = value.fx()?,
            // So that what `body.unit` gives can be changed and set again.
            "progress" | "goal" => {}
            _ => return Ok(None),
        }
        Ok(Some(unit))
    })?;
    Ok(world.set_unit(id, unit)?)
}

pub fn describe(UnitState { unit, progress, goal, .. }: UnitState) -> Value {
    let progress = match progress {
        Progress::Moving => "moving",
        Progress::Arrived => "arrived",
        Progress::Blocked => "blocked",
        _ => "idle",
    };
    Value::map([
        ("radius", number(unit.radius)),
        ("speed", number(unit.speed)),
        ("acceleration", number(unit.acceleration)),
        ("team", i64::from(unit.team).into()),
        ("sight", number(unit.sight)),
        ("progress", progress.into()),
        ("goal", point(goal)),
    ])
}
