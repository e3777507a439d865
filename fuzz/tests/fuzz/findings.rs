//! What the fuzzers have found, each reduced to plain calls.

use crc::{CRC_32_ISO_HDLC, Crc};
use tickback::{Body, Capacity, Error, Settings, Shape, World, fx, vec2};

#[test]
fn forged_bytes_cannot_leave_a_sleeper_resting_on_a_removed_shape() {
    let mut world = World::new(Capacity::bodies(2), Settings::new()).unwrap();
    let floor = world.spawn(Body::fixed(), Shape::rect(fx!(5), fx!(0.5))).unwrap();
    let ball = world.spawn(Body::dynamic().at(vec2!(0, 1)), Shape::circle(fx!(0.5))).unwrap();
    (0..60).for_each(|_| world.step());
    world.despawn(floor).unwrap();
    assert!(world.body(ball).unwrap().is_asleep());

    // One of these bytes is the flag that tells the next step to look at sleeping contacts.
    let (real, mut refusals) = (world.to_bytes(), Vec::new());
    for at in 0..real.len() - 4 {
        let mut forged = real[..real.len() - 4].to_vec();
        forged[at] = 0;
        forged.extend(Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&forged).to_le_bytes());
        refusals.extend(world.load_bytes(&forged).err());
        world.step();
        assert_eq!(world.load_bytes(&world.to_bytes()), Ok(()), "after zeroing byte {at}");
    }
    assert!(refusals.contains(&Error::Damaged("a sleeping contact names a shape that is removed or awake")));
}
