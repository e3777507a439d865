//! What goes on the wire: exact deltas, and the viewer stream over a lossy link.

use tickback::stream::{Budget, Delivery, Field, Kind, Receiver, Scene as Sight, Schema, Sender};
use tickback::{Body, Capacity, Delta, Error, Fx, Memory, Projectile, Vec2, fx};

use super::bodies::any_shape;
use super::{floor, grid};
use crate::play::ensure;
use crate::scripted::{Scene, Stage};

const CAPACITY: Capacity = Capacity::bodies(12).projectiles(40);
const STATE_BYTES: usize = 6 << 10;
const UPDATES: u32 = 24;
const MARKERS: [Kind; 1] =
    [Kind::new(4, &[Field::new(fx!(0), fx!(1000), fx!(0.1)).rate(1), Field::whole(-9, 9), Field::angle(7)])];

pub(super) const WIRE: Scene = Scene {
    frames: 120,
    capacity: CAPACITY,
    ..Scene::new("wire", wire, |world| world.contact_count() > 4 && world.projectile_count() > 10)
};

fn wire(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
        for index in 0..10 {
            stage.world.spawn(Body::dynamic().at(grid(index % 4, 1 + index)), any_shape(stage.rng))?;
        }
    }
    if stage.frame % 40 == 5 { stream(stage) } else { delta(stage) }
}

/// Fires a curving shot, and steps.
fn stir(stage: &mut Stage) -> Result<(), Error> {
    let shot = Projectile::new(grid(0, 6), stage.rng.angle().direction() * 9).turn_rate(stage.rng.signed());
    stage.world.fire(shot.acceleration(Vec2::Y * stage.rng.signed()).lifetime(20 + stage.rng.below(19)))?;
    stage.world.step();
    Ok(())
}

fn delta(stage: &mut Stage) -> Result<(), Error> {
    let [baseline, state, delta, applied] = &mut [[0; STATE_BYTES]; 4];
    let baseline = stage.world.write_bytes(baseline).map(|len| &baseline[..len])?;
    stir(stage)?;
    let state = stage.world.write_bytes(state).map(|len| &state[..len])?;
    let delta = Delta::write(baseline, state, &mut [0; 8 * STATE_BYTES], delta).map(|len| &delta[..len])?;
    delta.chunks(512).for_each(|chunk| stage.note(chunk));
    let len = Delta::apply(baseline, delta, applied)?;
    ensure(applied[..len] == *state && delta.len() < len, "the delta is wrong, or saves nothing")
}

/// A viewer joins and watches for a while. It loses a quarter of all but the last updates, and a stretch in the middle
/// goes unacknowledged, so that every class of update is used.
fn stream(stage: &mut Stage) -> Result<(), Error> {
    let bytes = &mut [0; 112 << 10];
    let (memory, schema) = (&mut Memory::new(bytes), Schema::world(CAPACITY).kinds(&MARKERS));
    let (mut sight, mut viewer) = (Sight::new_in(memory, schema, 9)?, Receiver::new_in(memory, schema, 9)?);
    let mut sender = Sender::new_in(memory, &sight, Budget::per_update(500).overhead(28).datagram(300))?;
    sender.focus(grid(0, 0), fx!(2));
    let mut announcements = 0;
    for update in 0..UPDATES {
        let settling = update >= UPDATES - 4;
        if !settling {
            stir(stage)?;
            sight.capture(stage.world, update, false)?;
            sight.set(0, update % 3, update / 9, &[stage.rng.unit() * 99, stage.rng.signed() * 9, stage.rng.unit()])?;
            sight.set(0, 3, 0, &[stage.rng.unit() * 99, Fx::ZERO, Fx::ZERO])?;
            sender.announce(update, &[update as u8], Delivery::Reliable)?;
            sender.announce(update, &[], Delivery::Unreliable)?;
        }
        let mut received = Ok(());
        sender.send(&sight, |datagram| {
            stage.note(datagram);
            if settling || stage.rng.below(4) > 0 {
                received = received
                    .and(viewer.receive(datagram, |announcement| announcements += announcement.bytes.len() as u32));
            }
        })?;
        received?;
        if !(3..17).contains(&update) {
            sender.acknowledge(&viewer.ack())?;
        }
        viewer.bodies(fx!(0.02)).for_each(|body| stage.note((body.id, body.position, body.angle)));
        viewer.projectiles(fx!(0.02)).for_each(|shot| stage.note((shot.id, shot.position, shot.facing, shot.age)));
        viewer.objects(0, fx!(0.02)).for_each(|marker| stage.note(marker.values()));
    }
    viewer.shapes().for_each(|shape| stage.note(shape.geometry));
    let seen = (announcements, viewer.projectiles(Fx::ZERO).count() as u32);
    ensure(seen == (UPDATES - 4, stage.world.projectile_count()), "the viewer did not catch up")
}
