//! Every kind of joint, with its limits, motor, spring and breaking point.

use tickback::{Body, BodyId, Error, EventKind, Fx, Joint, Shape, Vec2, World, fx, vec2};

use super::{CUBE, floor, grid};
use crate::scripted::{Scene, Stage};

/// A bridge of hinged planks gives way under a weight, beside a swinging chain.
pub(super) const BRIDGE: Scene =
    Scene::new("bridge", bridge, |world| world.events().any(|event| matches!(event.kind, EventKind::Break { .. })));

fn bridge(stage: &mut Stage) -> Result<(), Error> {
    let world = &mut *stage.world;
    if stage.frame == 0 {
        let ground = floor(world)?;
        for (start, pinned) in [(grid(-6, 5), true), (grid(10, 14), false)] {
            let mut last = ground;
            for index in 0..12 {
                let pivot = start + grid(index, 0);
                let plank = world.spawn(Body::dynamic().at(pivot + vec2!(0.5, 0)), Shape::rect(Fx::HALF, fx!(0.1)))?;
                world.add_joint(last, plank, Joint::revolute(pivot).break_force(fx!(900)).tag(index as u64))?;
                last = plank;
            }
            if pinned {
                world.add_joint(last, ground, Joint::revolute(start + grid(12, 0)))?;
            }
        }
    } else if stage.frame == 60 {
        world.spawn(Body::dynamic().at(vec2!(0, 9)).mass(fx!(20)), CUBE)?;
    }
    Ok(())
}

/// A car on sprung wheels, driven toward +x.
pub(super) fn car(world: &mut World, place: Vec2) -> Result<BodyId, Error> {
    let chassis = world.spawn(Body::dynamic().at(place), Shape::rect(fx!(1.2), fx!(0.2)))?;
    for hub in [vec2!(-1, -0.4), vec2!(1, -0.4)].map(|offset| place + offset) {
        let wheel = world.spawn(Body::dynamic().at(hub), Shape::circle(fx!(0.4)).friction(fx!(1.2)))?;
        let axle = Joint::wheel(hub, Vec2::Y).spring(fx!(4), fx!(0.7)).limits(fx!(-0.2), fx!(0.2));
        world.add_joint(chassis, wheel, axle.motor(fx!(-8), fx!(3)))?;
    }
    Ok(chassis)
}

/// One joint of each sort, retuned and removed during play.
pub(super) const MACHINES: Scene =
    Scene::new("machines", machines, |world| world.steps() > 200 && world.joints().count() < 9);

fn machines(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        return build_machines(stage.world);
    }
    let ids = [0, 1, 2, 3, 4].map(|n| stage.world.joints().nth(n).map(|joint| joint.id()).unwrap_or_default());
    match stage.frame {
        70 => stage.world.joint_mut(ids[0])?.set_motor(Some((fx!(-3), fx!(40))))?,
        90 => stage.world.joint_mut(ids[1])?.set_limits(Some((fx!(-0.25), fx!(0.25))))?,
        110 => stage.world.joint_mut(ids[2])?.set_rest(fx!(1))?,
        130 => stage.world.joint_mut(ids[3])?.set_spring(Some((fx!(5), fx!(1))))?,
        150 => stage.world.joint_mut(ids[0])?.set_break_torque(Some(fx!(0.5)))?,
        170 => stage.world.remove_joint(ids[4])?,
        _ => {}
    }
    let joint = stage.world.joints().nth(stage.frame as usize % 7);
    let reading = joint.map(|joint| (joint.value(), joint.force(), joint.torque(), joint.anchors()));
    stage.note(reading);
    Ok(())
}

fn build_machines(world: &mut World) -> Result<(), Error> {
    let ground = floor(world)?;
    let joints: [fn(Vec2) -> Joint; 7] = [
        |at| Joint::revolute(at - vec2!(0.5, 0)).limits(fx!(-1), fx!(2)).motor(fx!(2), fx!(30)),
        |at| Joint::prismatic(at, vec2!(1, 2)).limits(fx!(-1), fx!(1)).motor(fx!(1), fx!(20)).collide(),
        |at| Joint::distance(at + grid(1, 2), at),
        |at| Joint::distance(at + grid(0, 2), at + vec2!(0.2, 0)).spring(fx!(1), fx!(0.1)).rest(fx!(1.5)),
        |at| Joint::rope(at + grid(1, 0), at, fx!(2)),
        |at| Joint::weld(at + vec2!(0.5, 0.5)),
        |at| Joint::weld(at - vec2!(0.5, 0)).spring(fx!(2), fx!(0.2)),
    ];
    for (index, joint) in (0..).zip(joints) {
        let place = grid(4 * index - 30, 5);
        let body = world.spawn(Body::dynamic().at(place), CUBE)?;
        world.add_joint(ground, body, joint(place))?;
    }
    car(world, vec2!(2, 1.2)).map(drop)
}
