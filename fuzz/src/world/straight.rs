//! The run that the others must equal: each call made once, and everything written down.

use tickback::{Capacity, Difference, Error, Memory, Settings, Vec2, World};

use super::call::{Answer, Call};

pub(super) struct Straight<'c> {
    pub(super) capacity: Capacity,
    pub(super) origin: Vec2,
    calls: Vec<(&'c Call, Answer)>,
    /// The state before each call, and after the last.
    states: Vec<State>,
}

struct State {
    bytes: Vec<u8>,
    checksum: u64,
}

impl State {
    fn of(world: &mut World) -> Self {
        world.validate();
        Self { bytes: world.to_bytes(), checksum: world.checksum() }
    }
}

impl<'c> Straight<'c> {
    pub(super) fn run(mut world: World, origin: Vec2, calls: impl Iterator<Item = &'c Call>) -> Self {
        let states = vec![State::of(&mut world)];
        let mut run = Self { capacity: world.capacity(), origin, calls: Vec::new(), states };
        for (at, call) in calls.enumerate() {
            let answer = call.apply(&mut world, origin);
            if answer.is_err() {
                run.expect_state(at, &mut world, "a refused call");
            }
            let (before, after) = (&run.states[at], State::of(&mut world));
            assert_eq!(
                before.bytes == after.bytes,
                before.checksum == after.checksum,
                "the checksum and the bytes disagree on whether call {at}, {call:?}, changed anything"
            );
            run.calls.push((call, answer));
            run.states.push(after);
        }
        run
    }

    /// Makes each call in a scalar world that knows only the portable bytes from before it.
    pub(super) fn check_from_bytes(&self) {
        const RUN: &str = "a fresh scalar world";
        for at in 0..self.calls.len() {
            let mut world = self.fresh_world(at);
            world.use_simd(false);
            self.repeat(at, &mut world, RUN);
            self.expect_state(at + 1, &mut world, RUN);
        }
    }

    /// Makes the calls under another capacity, but for those that only a limit refused.
    pub(super) fn check_unlimited(&self, capacity: Capacity) {
        const RUN: &str = "a world with no limits";
        let mut world = World::new(capacity, Settings::new()).unwrap();
        world.load_bytes(self.bytes(0)).unwrap();
        for (at, (_, answer)) in self.calls.iter().enumerate() {
            match answer {
                Err(Error::Full { .. }) => {}
                Err(Error::Invalid(cause)) if cause.contains("capacity") => {}
                // A volley that met the limit part of the way through.
                Ok(text) if text.contains("Full {") => world.load_bytes(self.bytes(at + 1)).unwrap(),
                _ => self.repeat(at, &mut world, RUN),
            }
            self.expect_state(at + 1, &mut world, RUN);
        }
    }

    /// Makes the calls on borrowed storage, and says whether that had room throughout.
    pub(super) fn check_cramped(&self, bytes: &mut [u8]) -> bool {
        const RUN: &str = "borrowed storage that claims to have room";
        let mut world = World::new_in(&mut Memory::new(bytes), self.capacity, Settings::new()).unwrap();
        if let Err(error) = world.load_bytes(self.bytes(0)) {
            assert!(matches!(error, Error::OutOfRoom { .. }), "{error}");
            return false;
        }
        for (at, (call, answer)) in self.calls.iter().enumerate() {
            let again = call.apply(&mut world, self.origin);
            world.validate();
            if world.check_room().is_ok() {
                assert_eq!(*answer, again, "call {at}, {call:?}, answers differently in {RUN}");
                self.expect_state(at + 1, &mut world, RUN);
            }
        }
        let has_room = world.check_room().is_ok();
        world.load_bytes(&world.to_bytes()).expect("a full world writes bytes that it can load");
        has_room
    }

    /// The portable bytes after `at` calls.
    pub(super) fn bytes(&self, at: usize) -> &[u8] {
        &self.states[at].bytes
    }

    /// A new world in the state after `at` calls.
    pub(super) fn fresh_world(&self, at: usize) -> World<'static> {
        let mut world = World::new(self.capacity, Settings::new()).unwrap();
        world.load_bytes(self.bytes(at)).unwrap_or_else(|error| panic!("the bytes after {at} calls: {error}"));
        world
    }

    /// Makes call `at` again, and expects the same answer.
    pub(super) fn repeat(&self, at: usize, world: &mut World, run: &str) {
        let (call, answer) = &self.calls[at];
        assert_eq!(*answer, call.apply(world, self.origin), "call {at}, {call:?}, answers differently in {run}");
    }

    pub(super) fn expect_checksum(&self, at: usize, checksum: u64, run: &str) {
        assert_eq!(self.states[at].checksum, checksum, "after {at} calls, {run} has the wrong checksum");
    }

    pub(super) fn expect_state(&self, at: usize, world: &mut World, run: &str) {
        world.validate();
        if world.to_bytes() != self.bytes(at) {
            let field = Difference::first(&self.fresh_world(at), world).map(|field| field.to_string());
            panic!("after {at} calls, {run} has other bytes: {}", field.unwrap_or_default());
        }
        self.expect_checksum(at, world.checksum(), run);
    }
}
