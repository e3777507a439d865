//! Plays a game with mispredictions and reloads, and hashes all that comes out.

use core::fmt;

use tickback::{Error, EventStatus, Input, Memory, SimError, Simulation, Timeline, TimelineRoom};
use tickback_games::{Bot, bot_input};
use xxhash_rust::xxh3::Xxh3Default;

const MISPREDICTED_FRAMES: usize = 3;
/// Frames between one misprediction and reload and the next.
const INTERVAL: u32 = 20;
const STATE_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Fingerprint {
    /// Of every frame.
    checksums: Xxh3Default,
    /// Of the portable bytes at every interval.
    bytes: Xxh3Default,
    /// Of the events' reports, mispredicted ones included.
    events: Xxh3Default,
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [checksums, bytes, events] = [&self.checksums, &self.bytes, &self.events].map(Xxh3Default::digest);
        write!(f, "checksums={checksums:016x} bytes={bytes:016x} events={events:016x}")
    }
}

pub(crate) struct Player<'m> {
    pub(crate) memory: &'m mut [u8],
    pub(crate) simd: bool,
}

impl Player<'_> {
    /// Plays `frames` with a bot in the first seat and the others empty. The match must end as `goal` says, so that a
    /// scene cannot silently stop using the feature that it is there for.
    pub(crate) fn play<G: Bot>(
        &mut self,
        assets: G::Assets,
        setup: G::Setup,
        frames: u32,
        goal: fn(&G) -> bool,
    ) -> Result<Fingerprint, SimError> {
        let (state, rest) = self.memory.split_at_mut(STATE_BYTES);
        let mut room = TimelineRoom::<_, { MISPREDICTED_FRAMES + 1 }, 256>::new();
        let mut memory = Memory::new(rest);
        let mut start = || {
            let mut sim = Simulation::<G>::new_in(&mut memory, assets.clone(), setup.clone(), 1)?;
            sim.use_simd(self.simd);
            Ok::<_, SimError>(sim)
        };
        let (sim, mut joiner) = (start()?, start()?);
        let mut timeline = Timeline::new_in(&mut memory, &mut room, sim)?;
        let mut print = Fingerprint::default();

        for frame in 0..frames {
            let seats = [Some(bot_input(timeline.sim(), 0))];
            let upset = frame % INTERVAL == INTERVAL - 1;
            if upset {
                let len = timeline.sim().write_bytes(state)?;
                print.bytes.update(&state[..len]);
                joiner.load_bytes(&state[..len])?;
                joiner.tick(&seats)?;
                for _ in 0..MISPREDICTED_FRAMES {
                    timeline.tick(&[Some(G::Input::from_slice(&[frame as u8 | 1; 8]))])?;
                    print.note_events(&mut timeline);
                }
                timeline.rewind(frame)?;
            }
            timeline.tick(&seats)?;
            timeline.confirm(frame + 1)?;
            print.note_events(&mut timeline);
            let checksum = timeline.checksum(frame + 1).unwrap_or_default();
            print.checksums.update(&checksum.to_le_bytes());
            ensure(!upset || joiner.checksum() == checksum, "a rollback and a reload give different frames")?;
        }
        ensure(goal(timeline.sim().game()), "the scene did not reach its goal")?;
        Ok(print)
    }
}

pub(crate) fn ensure(sound: bool, fault: &'static str) -> Result<(), Error> {
    if sound { Ok(()) } else { Err(Error::Refused(fault)) }
}

impl Fingerprint {
    fn note_events<'s, G: Bot>(&mut self, timeline: &mut Timeline<'s, Simulation<'s, G>>) {
        while let Some(report) = timeline.poll_event() {
            self.events.update(&report.key.to_le_bytes());
            self.events.update(&report.frame.to_le_bytes());
            self.events
                .update(&[EventStatus::Confirmed, EventStatus::Cancelled].map(|is| (report.status == is).into()));
        }
    }
}
