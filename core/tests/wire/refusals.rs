//! Bad schemas, budgets, calls and datagrams.

use tickback::stream::*;
use tickback::{Capacity, Error, Fx, Rng, Settings, World, fx};

use crate::link::*;
use crate::scenes;

const BYTE: Field = Field::whole(0, 255);
const KINDS: [Kind; 1] = [Kind::new(4, &[BYTE])];

#[track_caller]
fn says<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_bad_schema_is_refused_with_its_cause() {
    let of = |kind: Kind| Scene::new(Schema::new(&[kind]), MATCH);
    says(of(Kind::new(1, &[Field::new(fx!(0), fx!(1), fx!(0))])), "step > 0");
    says(of(Kind::new(1, &[Field::whole(5, 1)])), "min < max");
    says(of(Kind::new(1, &[Field::angle(33)])), "1 to 32 bits");
    says(of(Kind::new(1, &[Field::new(Fx::MIN, Fx::MAX, Fx::EPSILON)])), "over 32 bits");
    says(of(Kind::new(1, &[BYTE.rate(1)])), "names a field");
    says(of(Kind::new(1, &[BYTE]).place(0, usize::MAX)), "names a field");
    says(of(Kind::new(1, &[BYTE; 33])), "33 is outside 0..=32");
    says(of(Kind::new(u32::MAX, &[BYTE])), "number of objects");
    says(of(Kind::new(1, &[BYTE]).priority(0)), "priority");
    let detailed = |detail| Receiver::new(Schema::world(Capacity::bodies(1)).detail(detail), MATCH);
    says(detailed(Detail::new().precision(fx!(0.0001))), "narrow its range");
    says(detailed(Detail::new().angle_bits(u32::MAX)), "1 to 32 bits");
}

#[test]
fn bad_calls_are_refused_with_their_cause() {
    let Link { mut scene, mut sender, .. } = Link::new(Schema::new(&KINDS), AMPLE, CALM);
    says(scene.set(1, 0, 0, &[Fx::ZERO]), "no kind");
    says(scene.set(0, 4, 0, &[Fx::ZERO]), "room for only 4");
    says(scene.set(0, 0, 0, &[]), "one value for each field");
    says(scene.remove(0, u32::MAX), "room for only 4");
    says(scene.begin(0, 0, false), "tick rate");
    says(scene.capture(&World::new(Capacity::bodies(1), Settings::new()).unwrap(), 0, false), "Schema::world");
    says(Sender::new(&scene, Budget::per_update(73).overhead(50)), "73 is outside 74");
    says(sender.set_budget(AMPLE.datagram(1201)), "256..=1200");
    says(sender.send(&Scene::new(Schema::new(&KINDS), MATCH + 1).unwrap(), |_| ()), "another scene");
}

#[test]
fn datagrams_and_acknowledgements_of_another_match_or_schema_are_refused() {
    let mut link = Link::new(Schema::new(&KINDS), AMPLE, CALM);
    let datagram = link.send().remove(0);
    let mut later = Receiver::new(Schema::new(&KINDS), MATCH + 1).unwrap();
    says(later.receive(&datagram, |_| ()), "another match");
    says(link.sender.acknowledge(&later.ack()), "another match");
    assert_eq!((Header::read(&datagram).unwrap().match_id, later.header()), (MATCH, None));

    let mut other = Receiver::new(Schema::new(&[Kind::new(4, &[Field::whole(1, 256)])]), MATCH).unwrap();
    says(other.receive(&datagram, |_| ()), "another schema");
    link.tick();
    says(Sender::new(&link.scene, AMPLE).unwrap().acknowledge(&link.receiver.ack()), "never sent");
    says(link.sender.acknowledge(&[0; 15]), "16 bytes");
}

#[test]
fn a_damaged_datagram_is_refused_whole_or_is_harmless() {
    let (world, mut rng) = (scenes::sumo(), Rng::new(1));
    let schema = Schema::world(world.capacity());
    let mut link = Link::new(schema, AMPLE, CALM);
    link.scene.capture(&world, 0, false).unwrap();
    link.sender.announce(0, b"start", Delivery::Reliable).unwrap();
    let (real, mut refused) = (link.send().remove(0), 0);
    for trial in 0..real.len() + 2000 {
        let (mut bytes, mut receiver) = (real[..trial.min(real.len())].to_vec(), Receiver::new(schema, MATCH).unwrap());
        if trial >= real.len() {
            bytes[rng.below(real.len() as u32) as usize] ^= 1 << rng.below(8);
        }
        let (silent, mut announcements) = (receiver.ack(), 0);
        let result = receiver.receive(&bytes, |_| announcements += 1);
        let seen = receiver.bodies(Fx::MAX).count() + receiver.shapes().count() + announcements;
        assert!(result.is_ok() && trial >= real.len() || result.is_err() && (seen, receiver.ack()) == (0, silent));
        refused += usize::from(result.is_err());
    }
    assert!(refused > real.len() + 100);
}
