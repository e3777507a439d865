//! The viewer stream, under any schema: forged datagrams and acknowledgements do no harm, and without them a viewer
//! ends up seeing the same whatever was lost, repeated or late.

use arbitrary::Arbitrary;
use tickback::stream::{Budget, Delivery, Detail, Field, Kind, Receiver, Scene, Schema, Sender};
use tickback::{Fx, Settings, World};

use super::edit::Edits;
use super::sample_world;
use crate::values::{Few, Scale, Signed, Size};

const HEADER_BYTES: usize = 22;
const SLOTS: u8 = 4;
const AMPLE: Budget = Budget::per_update(u32::MAX);

#[derive(Arbitrary, Debug)]
pub(super) struct StreamForgery {
    world: u8,
    precision: Option<Size>,
    fields: Few<(Form, Option<u8>), 5>,
    budget: u8,
    acts: Few<Act, 24>,
}

#[derive(Arbitrary, Debug)]
enum Form {
    Number(Scale, Scale, Size),
    Angle(u8),
    Word,
}

#[derive(Arbitrary, Debug)]
enum Act {
    /// Steps the world, and sends an update.
    Update,
    Set(u8, bool, Signed, Signed),
    Remove(u8),
    Emit(bool, Few<u8, 6>),
    Focus(Signed, Signed),
    /// Any datagram sent so far, and whether its acknowledgement gets through.
    Deliver(u8, bool),
    Forge(u8, Forged),
}

#[derive(Arbitrary, Debug)]
enum Forged {
    Datagram(Edits),
    /// Behind a true header.
    Body(Few<u8, 40>),
    Ack(u8, u64),
}

fn field((form, rate): &(Form, Option<u8>), count: usize) -> Field {
    let field = match form {
        Form::Number(below, above, step) => Field::new(-below.0, above.0, step.0),
        Form::Angle(bits) => Field::angle(u32::from(bits % 32) + 1),
        Form::Word => Field::word(),
    };
    rate.map_or(field, |rate| field.rate(usize::from(rate) % count))
}

/// All that a viewer can be asked.
fn sight(viewer: &Receiver, ahead: Fx) -> impl PartialEq + use<> {
    let world = (viewer.bodies(ahead).collect::<Vec<_>>(), viewer.projectiles(ahead).collect::<Vec<_>>());
    (world, viewer.shapes().collect::<Vec<_>>(), viewer.objects(0, ahead).collect::<Vec<_>>())
}

struct Session {
    world: World<'static>,
    scene: Scene<'static>,
    sender: Sender<'static>,
    viewer: Receiver<'static>,
    fields: usize,
    sent: Vec<Vec<u8>>,
    /// Reliable announcements, which start with a one.
    emitted: Vec<Vec<u8>>,
    heard: Vec<Vec<u8>>,
    misled: bool,
}

impl StreamForgery {
    /// Returns whether a forgery was accepted.
    pub(super) fn check(&self) -> bool {
        let model = sample_world(self.world);
        let fields: Vec<_> = self.fields.0.iter().map(|form| field(form, self.fields.0.len())).collect();
        let kinds = [Kind::new(SLOTS.into(), &fields)];
        let detail = self.precision.map_or(Detail::new(), |precision| Detail::new().precision(precision.0));
        let schema = Schema::world(model.capacity()).kinds(&kinds).detail(detail);
        let Ok(scene) = Scene::new(schema, 1) else { return false };
        let mut session = Session {
            world: World::new(model.capacity(), Settings::new()).unwrap(),
            sender: Sender::new(&scene, Budget::per_update(24 + 3 * u32::from(self.budget)).datagram(256)).unwrap(),
            viewer: Receiver::new(schema, 1).unwrap(),
            scene,
            fields: fields.len(),
            sent: Vec::new(),
            emitted: Vec::new(),
            heard: Vec::new(),
            misled: false,
        };
        session.world.load_bytes(&model.to_bytes()).unwrap();
        [Act::Update].iter().chain(&self.acts.0).for_each(|act| session.act(act));
        session.heal(schema);
        session.misled
    }
}

impl Session {
    fn send(&mut self) {
        self.sender.send(&self.scene, |datagram| self.sent.push(datagram.to_vec())).unwrap();
    }

    fn pick(&self, back: u8) -> Vec<u8> {
        self.sent[self.sent.len() - 1 - usize::from(back % 8) % self.sent.len()].clone()
    }

    fn deliver(&mut self, datagram: &[u8]) -> bool {
        let state = |session: &Self| (sight(&session.viewer, Fx::MAX), session.viewer.ack(), session.heard.len());
        let before = state(self);
        let accepted =
            self.viewer.receive(datagram, |announcement| self.heard.push(announcement.bytes.to_vec())).is_ok();
        assert!(accepted || before == state(self), "a refused datagram changed the viewer");
        accepted
    }

    fn act(&mut self, act: &Act) {
        match act {
            Act::Update => {
                (0..3).for_each(|_| self.world.step());
                self.scene.capture(&self.world, self.sent.len() as u32, false).unwrap();
                self.send();
            }
            Act::Set(slot, reborn, even, odd) => {
                let values: Vec<_> = [even.0, odd.0].into_iter().cycle().take(self.fields).collect();
                self.scene.set(0, (slot % SLOTS).into(), u32::from(*reborn) << (slot / 8), &values).unwrap();
            }
            Act::Remove(slot) => self.scene.remove(0, (slot % SLOTS).into()).unwrap(),
            Act::Emit(reliable, bytes) => {
                let bytes = [&[u8::from(*reliable)], &bytes.0[..]].concat();
                self.sender
                    .announce(0, &bytes, if *reliable { Delivery::Reliable } else { Delivery::Unreliable })
                    .unwrap();
                self.emitted.extend(reliable.then_some(bytes));
            }
            Act::Focus(along, radius) => self.sender.focus(tickback::Vec2::X * along.0, radius.0),
            Act::Deliver(back, answered) => {
                assert!(self.deliver(&self.pick(*back)), "a true datagram was refused");
                assert!(!answered || self.sender.acknowledge(&self.viewer.ack()).is_ok() || self.misled);
            }
            Act::Forge(back, forged) => {
                let real = self.pick(*back);
                self.misled |= match forged {
                    Forged::Datagram(edits) => self.deliver(&edits.apply(&real)),
                    Forged::Body(body) => self.deliver(&[&real[..HEADER_BYTES], &body.0].concat()),
                    Forged::Ack(newest, received) => {
                        let ack = 1 | u128::from(newest % 32) << 32 | u128::from(*received) << 64;
                        self.sender.acknowledge(&ack.to_le_bytes()).is_ok()
                    }
                };
            }
        }
    }

    /// One update reveals the losses and the next makes them good. The viewer must then agree with a newcomer.
    fn heal(&mut self, schema: Schema) {
        self.sender.set_budget(AMPLE).unwrap();
        for _ in 0..2 {
            self.sent.clear();
            self.send();
            self.sent.clone().iter().for_each(|datagram| assert!(self.deliver(datagram)));
            assert!(self.sender.acknowledge(&self.viewer.ack()).is_ok() || self.misled);
        }
        let (mut sender, mut newcomer) = (Sender::new(&self.scene, AMPLE).unwrap(), Receiver::new(schema, 1).unwrap());
        sender.send(&self.scene, |datagram| newcomer.receive(datagram, |_| ()).unwrap()).unwrap();
        self.heard.retain(|bytes| bytes.first() == Some(&1));
        let agree = sight(&self.viewer, Fx::HALF) == sight(&newcomer, Fx::HALF) && self.heard == self.emitted;
        assert!(agree || self.misled, "the viewer did not heal");
    }
}
