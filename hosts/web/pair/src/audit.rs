//! Compares the two peers' checksums on each frame that both have confirmed.
//!
//! The sessions compare checksums themselves, over the link. This does it again from outside, to have them to show.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use tickback::{SimError, Simulation, Timeline};
use tickback_games::sumo::Sumo;

/// Frames between the rows that are shown: few enough to read.
const ROW_FRAMES: u32 = 30;
const ROWS: usize = 5;

#[derive(Serialize)]
pub struct Audit {
    compared: u32,
    differed: u32,
    /// The newest first.
    rows: VecDeque<Row>,
    /// The frames that only one peer has confirmed so far.
    #[serde(skip)]
    waiting: BTreeMap<u32, u64>,
    /// Each peer's first frame that has not been read.
    #[serde(skip)]
    unread: [u32; 2],
    /// A session lends its saved frames read-only, so they are restored here to be hashed.
    #[serde(skip)]
    scratch: Simulation<'static, Sumo>,
}

#[derive(Serialize)]
struct Row {
    frame: u32,
    checksums: [String; 2],
}

impl Audit {
    pub fn new(scratch: Simulation<'static, Sumo>) -> Self {
        Self { compared: 0, differed: 0, rows: VecDeque::new(), waiting: BTreeMap::new(), unread: [0; 2], scratch }
    }

    /// Takes the frames that a peer has confirmed since the last call.
    pub fn read(
        &mut self,
        seat: usize,
        timeline: &Timeline<'static, Simulation<'static, Sumo>>,
    ) -> Result<(), SimError> {
        for frame in self.unread[seat]..=timeline.confirmed() {
            let Some(saved) = timeline.saved(frame) else { continue };
            self.scratch.restore(saved)?;
            let checksum = self.scratch.checksum();
            match self.waiting.remove(&frame) {
                Some(other) => self.compare(frame, if seat == 0 { [checksum, other] } else { [other, checksum] }),
                None => _ = self.waiting.insert(frame, checksum),
            }
        }
        self.unread[seat] = timeline.confirmed() + 1;
        Ok(())
    }

    fn compare(&mut self, frame: u32, checksums: [u64; 2]) {
        let differs = checksums[0] != checksums[1];
        self.compared += 1;
        self.differed += u32::from(differs);
        if differs || frame.is_multiple_of(ROW_FRAMES) {
            self.rows.push_front(Row { frame, checksums: checksums.map(crate::hex) });
            self.rows.truncate(ROWS);
        }
    }
}
