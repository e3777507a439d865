//! The run that suffers a rollback schedule. It hashes only when told to, so that stale hashes have time to arise.

use arbitrary::Arbitrary;
use tickback::{Capacity, Error, Memory, Settings, Snapshot, World};

use super::call::Call;
use super::straight::Straight;

const RUN: &str = "the run with rollbacks";
/// The ring that each call is saved into, as a session saves each frame. It is short, so that slots are soon reused.
const RING: usize = 4;
/// Slots that only the schedule writes, which can hold much older states.
const KEPT: usize = 2;
/// How many steps the first world remembers. The runs that it is compared with reuse nothing.
const REUSED_STEPS: u32 = 12;
/// Holds the state from before a misprediction.
const BASE: usize = RING + KEPT;

/// Something that must leave no trace.
#[derive(Debug)]
pub(super) enum Upset {
    /// A mispredicted call. It is rolled back before the next real one.
    Guess(Call),
    Other(Shuffle),
}

impl Arbitrary<'_> for Upset {
    fn arbitrary(input: &mut arbitrary::Unstructured) -> arbitrary::Result<Self> {
        if input.arbitrary()? { input.arbitrary().map(Self::Other) } else { input.arbitrary().map(Self::Guess) }
    }
}

#[derive(Arbitrary, Debug)]
pub(super) enum Shuffle {
    Keep(u8),
    /// Goes to whatever a slot holds: the past, a state already passed on the way, or an abandoned guess.
    Restore(u8),
    /// Carries on in the other world, which has a history of its own.
    Switch,
    /// Carries on in a new world, by slot.
    Renew,
    /// Loads an earlier state's portable bytes over the present one.
    Load {
        back: u8,
    },
    Simd(bool),
    /// Starts reuse afresh, with this many steps.
    Reuse(u8),
    Compare,
    CompareSlot(u8),
    /// Restores and loads that must be refused.
    Misuse {
        cut: u8,
    },
}

struct Slot<'s> {
    snapshot: Snapshot<'s>,
    /// `None` for a guess.
    at: Option<usize>,
}

pub(super) struct Rough<'r, 's> {
    straight: &'r Straight<'r>,
    world: World<'s>,
    other: World<'s>,
    slots: Vec<Slot<'s>>,
    saves: usize,
    /// How many real calls the world has had, or `None` during a misprediction.
    at: Option<usize>,
    /// How many real calls the script has reached.
    due: usize,
}

impl<'r, 's> Rough<'r, 's> {
    /// Bytes to borrow, which are not zero and leave room to start at any alignment.
    pub(super) fn storage(capacity: Capacity, litter: u8) -> Vec<u8> {
        vec![
            litter | 1;
            32 + capacity.reuse_bytes(REUSED_STEPS)
                + 2 * capacity.world_bytes()
                + (BASE + 1) * capacity.snapshot_bytes()
        ]
    }

    pub(super) fn new(straight: &'r Straight<'r>, mut memory: Memory<'s>) -> Self {
        let capacity = straight.capacity;
        let [mut world, other] = [(); 2].map(|()| World::new_in(&mut memory, capacity, Settings::new()).unwrap());
        world.reuse_steps_in(&mut memory, REUSED_STEPS).unwrap();
        world.load_bytes(straight.bytes(0)).unwrap();
        let slot = |_| Slot { snapshot: Snapshot::new_in(&mut memory, capacity).unwrap(), at: None };
        let slots = (0..=BASE).map(slot).collect();
        let mut rough = Self { straight, world, other, slots, saves: 0, at: Some(0), due: 0 };
        (0..=BASE).for_each(|slot| rough.save(slot));
        rough
    }

    /// Rolls back any misprediction, catches up, and makes one more real call.
    pub(super) fn play_next(&mut self) {
        self.due += 1;
        self.catch_up();
    }

    pub(super) fn finish(mut self) {
        self.catch_up();
        self.straight.expect_state(self.due, &mut self.world, RUN);
    }

    fn catch_up(&mut self) {
        if self.at.is_none() {
            self.restore(BASE);
        }
        for at in self.at.unwrap()..self.due {
            self.straight.repeat(at, &mut self.world, RUN);
            self.at = Some(at + 1);
            self.save_in_ring();
        }
    }

    pub(super) fn suffer(&mut self, upset: &Upset) {
        match upset {
            Upset::Guess(call) => {
                if self.at.is_some() {
                    self.save(BASE);
                }
                drop(call.apply(&mut self.world, self.straight.origin));
                self.at = None;
                self.save_in_ring();
            }
            Upset::Other(shuffle) => self.shuffle(shuffle),
        }
    }

    fn shuffle(&mut self, shuffle: &Shuffle) {
        match *shuffle {
            Shuffle::Keep(slot) => self.save(RING + usize::from(slot) % KEPT),
            Shuffle::Restore(slot) => self.restore(usize::from(slot) % BASE),
            Shuffle::Switch => self.switch(),
            Shuffle::Renew => {
                self.other = World::new(self.straight.capacity, Settings::new()).unwrap();
                self.switch();
            }
            Shuffle::Load { back } => {
                let at = self.due.saturating_sub(usize::from(back % 8));
                self.world.load_bytes(self.straight.bytes(at)).unwrap();
                self.at = Some(at);
            }
            Shuffle::Simd(wanted) => {
                self.world.use_simd(wanted);
                assert!(wanted || !self.world.uses_simd());
            }
            Shuffle::Reuse(steps) => {
                self.world.reuse_steps(u32::from(steps % 16)).unwrap();
                assert_eq!(self.world.reused_bodies(), 0);
            }
            Shuffle::Compare => match self.at {
                Some(at) => self.straight.expect_state(at, &mut self.world, RUN),
                None => drop(self.world.checksum()),
            },
            Shuffle::CompareSlot(slot) => self.compare_slot(usize::from(slot) % BASE),
            Shuffle::Misuse { cut } => self.misuse(cut),
        }
    }

    fn save(&mut self, slot: usize) {
        self.world.validate();
        match self.world.save(&mut self.slots[slot].snapshot) {
            // A guess on the heap may outgrow a borrowed slot, which then stays as it was.
            Err(Error::OutOfRoom { .. }) if self.at.is_none() => {}
            saved => self.slots[slot].at = saved.map(|()| self.at).unwrap(),
        }
    }

    fn save_in_ring(&mut self) -> usize {
        self.saves += 1;
        self.save(self.saves % RING);
        self.saves % RING
    }

    fn restore(&mut self, slot: usize) {
        self.world.restore(&self.slots[slot].snapshot).unwrap();
        self.world.validate();
        self.at = self.slots[slot].at;
    }

    fn switch(&mut self) {
        let slot = self.save_in_ring();
        std::mem::swap(&mut self.world, &mut self.other);
        self.restore(slot);
    }

    fn compare_slot(&mut self, slot: usize) {
        let Slot { snapshot, at } = &mut self.slots[slot];
        let checksum = snapshot.checksum();
        let Some(at) = *at else { return };
        self.straight.expect_checksum(at, checksum, "a slot");
        let expected = self.straight.bytes(at);
        let mut written = vec![0; expected.len()];
        assert_eq!(snapshot.write_bytes(&mut written), Ok(expected.len()));
        assert!(written == expected && snapshot.to_bytes().unwrap() == expected, "a slot has other bytes");
    }

    fn misuse(&mut self, cut: u8) {
        let capacity = self.world.capacity();
        assert_eq!(self.world.restore(&Snapshot::new(capacity).unwrap()), Err(Error::EmptySnapshot));
        let mut unlike = Snapshot::new(capacity.events(9_999).contacts(0)).unwrap();
        assert_eq!(self.world.save_counting(&mut unlike), Err(Error::CapacityMismatch));
        assert_eq!(self.world.restore(&unlike), Err(Error::CapacityMismatch));

        let mut bytes = self.world.to_bytes();
        bytes.truncate(bytes.len() * usize::from(cut) / 256);
        assert!(self.world.load_bytes(&bytes).is_err());
        assert!(matches!(self.world.write_bytes(&mut bytes), Err(Error::TooSmall { .. })));
    }
}
