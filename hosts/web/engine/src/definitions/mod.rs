//! The objects with which a script describes things. `lib/definitions.ts` has their types.

mod shape;

pub use shape::shapes;

use tickback::{Body, BodyKind, Filter, Fx, Joint, Mover, Projectile, Vec2};
use tickback_hosting::{Fallible, Fault};

use crate::values::Given;

/// A body, and its way of moving if it is a character. Its `label`, `shape` and `unit` are read by the caller.
pub fn body(given: Given) -> Fallible<(Body, Option<Mover>)> {
    let name = given.field("type").map_or(Ok("dynamic"), Given::text)?;
    let kind = match name {
        "dynamic" => BodyKind::Dynamic,
        "static" => BodyKind::Static,
        "kinematic" | "character" => BodyKind::Kinematic,
        _ => return Err(Fault(format!("type: it must be dynamic, static, kinematic or character, not \"{name}\""))),
    };
    let damping = |name| given.field(name).map_or(Ok(Fx::ZERO), |_| given.need(name, Given::fx));
    let when = |value: Given, body: Body, switch: fn(Body) -> Body| {
        Ok::<_, Fault>(if value.flag()? { switch(body) } else { body })
    };
    let start = Body::new(kind).damping(damping("damping")?, damping("spinDamping")?);
    let body = given.fold(start, |body, option, value| {
        Ok(Some(match option {
            "type" | "label" | "shape" | "unit" | "damping" | "spinDamping" => body,
            "character" if name == "character" => body,
            "position" => body.at(value.point()?),
            "angle" => body.angle(value.angle()?),
            "velocity" => body.velocity(value.point()?),
            "spin" => body.spin(value.fx()?),
            "mass" => body.mass(value.fx()?),
            "gravityScale" => body.gravity_scale(value.fx()?),
            "lockRotation" => when(value, body, Body::lock_rotation)?,
            "fast" => when(value, body, Body::fast)?,
            _ => return Ok(None),
        }))
    })?;
    let mover = given.field("character").map_or(Ok(Mover::new()), |_| given.need("character", mover))?;
    Ok((body, (name == "character").then_some(mover)))
}

fn mover(given: Given) -> Fallible<Mover> {
    let mover = given.fold(Mover::new(), |mover, option, value| {
        Ok(Some(match option {
            "maxSlope" => mover.max_slope(value.angle()?),
            "stepHeight" => mover.step_height(value.fx()?),
            "snapDistance" => mover.snap_distance(value.fx()?),
            "pushForce" => mover.push_force(value.fx()?),
            "mass" => mover.mass(value.fx()?),
            "topDown" if value.flag()? => mover.top_down(),
            "topDown" => mover,
            _ => return Ok(None),
        }))
    })?;
    Ok(mover.check().map(|()| mover)?)
}

pub fn filter(given: Given) -> Fallible<Filter> {
    given.fold(Filter::new(), |filter, option, value| {
        Ok(Some(match option {
            "mask" => filter.mask(value.layers()?),
            "exclude" => filter.excluding(value.body()?),
            "sensors" if value.flag()? => filter.with_sensors(),
            "oneWay" if !value.flag()? => filter.without_one_way(),
            "sensors" | "oneWay" => filter,
            _ => return Ok(None),
        }))
    })
}

pub fn projectile(given: Given, start: Projectile) -> Fallible<Projectile> {
    given.fold(start, |shot, option, value| {
        Ok(Some(match option {
            "position" => shot.at(value.point()?),
            "velocity" => shot.velocity(value.point()?),
            "acceleration" => shot.acceleration(value.point()?),
            "turnRate" => shot.turn_rate(value.fx()?),
            "radius" => shot.radius(value.fx()?),
            "lifetime" => shot.lifetime(value.whole()?),
            "mask" => shot.mask(value.layers()?),
            "pierce" => shot.pierce(value.layers()?),
            "bounce" => shot.bounce(value.layers()?),
            "owner" => shot.owner(value.body()?),
            "kind" => shot.kind(value.whole()?),
            "data" => shot.word(value.whole()?),
            _ => return Ok(None),
        }))
    })
}

/// `limits`, `motor` and `spring`, each as two numbers.
pub fn joint_pair(option: &str, value: Given) -> Fallible<(Fx, Fx)> {
    match option {
        "motor" => Ok((value.need("speed", Given::fx)?, value.need("maxForce", Given::fx)?)),
        "spring" => Ok((value.need("frequency", Given::fx)?, value.need("damping", Given::fx)?)),
        _ => value.pair(),
    }
}

pub fn joint(given: Given) -> Fallible<Joint> {
    let (point, number) = (|name| given.need(name, Given::point), |name| given.need(name, Given::fx));
    let (start, own): (_, &[&str]) = match given.need("type", Given::text)? {
        "revolute" => (Joint::revolute(point("anchor")?), &["anchor"]),
        "weld" => (Joint::weld(point("anchor")?), &["anchor"]),
        "prismatic" => (Joint::prismatic(point("anchor")?, point("axis")?), &["anchor", "axis"]),
        "wheel" => (Joint::wheel(point("anchor")?, point("axis")?), &["anchor", "axis"]),
        "distance" => (Joint::distance(point("from")?, point("to")?), &["from", "to"]),
        "rope" => (Joint::rope(point("from")?, point("to")?, number("length")?), &["from", "to", "length"]),
        "target" => (Joint::target(point("anchor")?, number("maxForce")?), &["anchor", "maxForce"]),
        other => return Err(Fault(format!("there is no type of joint \"{other}\""))),
    };
    given.fold(start, |joint, option, value| {
        let with = |set: fn(Joint, Fx, Fx) -> Joint| match value.present() {
            Some(value) => joint_pair(option, value).map(|(first, second)| set(joint, first, second)),
            None => Ok(joint),
        };
        Ok(Some(match option {
            "limits" => with(Joint::limits)?,
            "motor" => with(Joint::motor)?,
            "spring" => with(Joint::spring)?,
            "breakForce" if !value.is_absent() => joint.break_force(value.fx()?),
            "collide" if value.flag()? => joint.collide(),
            "type" | "collide" | "breakForce" => joint,
            _ if own.contains(&option) => joint,
            _ => return Ok(None),
        }))
    })
}

pub fn origin_and_travel(from: Given, to: Given) -> Fallible<(Vec2, Vec2)> {
    let from = from.point()?;
    Ok((from, to.point()? - from))
}
