//! The changes that a script's rules make to a world.

use tickback::script::Value;
use tickback::{BodyId, Character, Explosion, Level, Projectile, ProjectileId, Vec2};
use tickback_hosting::{Fallible, Fault};

use super::readings::Reader;
use super::{units, ways};
use crate::definitions::{self, joint_pair, shapes};
use crate::turn::Turn;
use crate::values::{Given, id_bits, id_number, list};

pub fn apply(turn: &mut Turn, change: &str, given: Given) -> Fallible<Value> {
    let [first, second, third] = [0, 1, 2].map(|index| given.at(index));
    let shot = || first.whole().map(|id| ProjectileId::from_bits(id_bits(id)));
    if let Some(result) = ways::change(turn, change, given)? {
        return Ok(result);
    }
    match change {
        "spawn" => return spawn(turn, first),
        "spawnLevel" => return spawn_level(turn, first, second),
        "move" => return walk(turn, first.body()?, second.point()?),
        "join" => {
            let joint = turn.world.add_joint(first.body()?, second.body()?, definitions::joint(third)?)?;
            return Ok(Value::tagged("Joint", id_number(joint.to_bits())));
        }
        "fire" => {
            let start = Projectile::new(first.need("position", Given::point)?, first.need("velocity", Given::point)?);
            return Ok(id_number(turn.world.fire(definitions::projectile(first, start)?)?.to_bits()).into());
        }
        "step" => turn.world.step(),
        "gravity" => turn.world.set_gravity(first.point()?)?,
        "steer" => {
            turn.world.steer(shot()?, definitions::projectile(second, turn.world.projectile(shot()?)?.def())?)?
        }
        // Two hits in one step may both remove the same thing.
        "cancel" if turn.world.projectile(shot()?).is_err() => {}
        "remove" if turn.world.body(first.body()?).is_err() => {}
        "removeJoint" if turn.world.joint(first.joint()?).is_err() => {}
        "cancel" => turn.world.cancel(shot()?)?,
        "explode" => {
            let (radius, impulse) = (second.need("radius", Given::fx)?, second.need("impulse", Given::fx)?);
            turn.world.explode(Explosion::new(first.point()?, radius, impulse).filter(definitions::filter(third)?))?;
        }
        "setCollision" => turn.world.set_collision(first.body()?, second.body()?, third.flag()?)?,
        "removeJoint" => turn.world.remove_joint(first.joint()?)?,
        "setJoint" => set_joint(turn, first, second)?,
        _ => change_body(turn, change, first.body()?, second, third)?,
    }
    Ok(Value::Null)
}

fn reader<'r, 's>(turn: &'r Turn<'_, 's>) -> Reader<'r, 's> {
    Reader { world: turn.world, tables: turn.tables }
}

fn spawn(turn: &mut Turn, given: Given) -> Fallible<Value> {
    let (body, mover) = definitions::body(given)?;
    let tag = given.field("label").map_or(Ok(0), |_| given.need("label", |label| turn.tables.tag(label.text()?)))?;
    let shapes = given.need("shape", |shape| shapes(shape, &mut |label| turn.tables.tag(label)))?;
    let id = turn.world.spawn_compound(body.tag(tag), &shapes)?;
    if let Some(Err(fault)) = given.field("unit").map(|unit| units::set(turn.world, id, unit)) {
        turn.world.despawn(id)?;
        return Err(fault.at("unit"));
    }
    turn.tables.characters.extend(mover.map(|mover| (id, (Character::new(id), mover))));
    Ok(reader(turn).live_body(id))
}

/// Each body's label is its name in the level.
fn spawn_level(turn: &mut Turn, bodies: Given, offset: Given) -> Fallible<Value> {
    let level = if let Value::Bytes(bytes) = bodies.0 { postcard::from_bytes::<Level>(bytes).ok() } else { None };
    let level = level.ok_or_else(|| Fault::new("it takes a level from loadLevels"))?;
    let tags = level.bodies.iter().map(|body| turn.tables.tag(&body.name)).collect::<Fallible<Vec<_>>>()?;
    let ids = level.spawn_at(turn.world, offset.present().map_or(Ok(Vec2::ZERO), Given::point)?)?;
    for (&id, tag) in ids.iter().zip(tags) {
        turn.world.body_mut(id)?.set_tag(tag);
    }
    Ok(list(ids, |id| reader(turn).live_body(id)))
}

fn walk(turn: &mut Turn, id: BodyId, velocity: Vec2) -> Fallible<Value> {
    turn.world.body(id)?;
    let walker = turn.tables.characters.get_mut(&id);
    let (character, mover) = walker.ok_or_else(|| Fault::new("only a body of the type \"character\" has move()"))?;
    let moved = character.advance(turn.world, mover, velocity)?;
    let surface = |surface: Option<_>| surface.map_or(Value::Null, |surface| reader(turn).surface(surface));
    Ok(Value::map([
        ("wall", surface(moved.wall)),
        ("ceiling", surface(moved.ceiling)),
        ("landed", moved.landed.into()),
        ("crushed", moved.crushed.into()),
    ]))
}

fn change_body(turn: &mut Turn, change: &str, id: BodyId, first: Given, second: Given) -> Fallible {
    let mut body = turn.world.body_mut(id)?;
    match change {
        "impulseAt" => body.apply_impulse_at(first.point()?, second.point()?),
        "forceAt" => body.apply_force_at(first.point()?, second.point()?),
        "moveTo" => body.move_to(first.point()?, second.present().map_or(Ok(body.get().angle()), Given::angle)?)?,
        "dropThrough" => match turn.tables.characters.get_mut(&id) {
            Some((character, _)) => drop(character.drop_through()),
            None => body.drop_through(),
        },
        "sendTo" => turn.world.send_unit(id, first.point()?)?,
        "stop" => turn.world.stop_unit(id)?,
        "remove" => {
            turn.tables.characters.remove(&id);
            turn.world.despawn(id)?;
        }
        "set" => first.fold((), |(), option, value| set_body(turn, id, option, value))?,
        _ => return Err(Fault(format!("there is no change {change}"))),
    }
    Ok(())
}

fn set_body(turn: &mut Turn, id: BodyId, option: &str, value: Given) -> Fallible<Option<()>> {
    let mut body = turn.world.body_mut(id)?;
    let (damping, spin_damping) = body.get().damping();
    match option {
        "mass" => body.set_mass(value.present().map(Given::fx).transpose()?)?,
        "damping" => body.set_damping(value.fx()?, spin_damping)?,
        "spinDamping" => body.set_damping(damping, value.fx()?)?,
        "gravityScale" => body.set_gravity_scale(value.fx()?)?,
        "lockRotation" => body.set_rotation_locked(value.flag()?),
        "fast" => body.set_fast(value.flag()?),
        "frozen" => body.set_frozen(value.flag()?),
        "enabled" => body.set_enabled(value.flag()?),
        "unit" => units::set(turn.world, id, value)?,
        "shape" => {
            let old: Vec<_> = body.get().shapes().map(|shape| shape.id()).collect();
            let is_dynamic = body.get().kind() == tickback::BodyKind::Dynamic;
            let mut new = shapes(value, &mut |label| turn.tables.tag(label))?;
            if is_dynamic && turn.world.unit(id).is_some() {
                new.iter_mut().for_each(|shape| *shape = shape.friction(tickback::Fx::ZERO));
            }
            // Shapes keep their ids where they can, so their contacts go on.
            old.iter().zip(&new).try_for_each(|(&old, &new)| turn.world.set_shape(old, new))?;
            new.iter().skip(old.len()).try_for_each(|&new| turn.world.add_shape(id, new).map(drop))?;
            old.iter().skip(new.len()).try_for_each(|&old| turn.world.remove_shape(old))?;
        }
        _ => return Ok(None),
    }
    Ok(Some(()))
}

fn set_joint(turn: &mut Turn, joint: Given, options: Given) -> Fallible {
    let mut joint = turn.world.joint_mut(joint.joint()?)?;
    options.fold((), |(), option, value| {
        let pair = || value.present().map(|value| joint_pair(option, value)).transpose();
        match option {
            "limits" => joint.set_limits(pair()?)?,
            "motor" => joint.set_motor(pair()?)?,
            "spring" => joint.set_spring(pair()?)?,
            "target" => joint.set_target(value.point()?)?,
            "breakForce" => joint.set_break_force(value.present().map(Given::fx).transpose()?)?,
            _ => return Ok(None),
        }
        Ok(Some(()))
    })
}
