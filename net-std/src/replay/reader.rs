//! Reads a replay file, keeping everything up to its first flaw.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use tickback::{InputLayout, Inputs, SimError};

use super::format::{Chunk, FORMAT_VERSION, Flaw, MAGIC, MAX_FILE_BYTES};
use super::rows::Rows;
use super::{Header, ReplayError, version_1};

/// Later evidence from other machines is passed over.
const MAX_RIVALS: usize = 64;

/// How a replay's file ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The recorder finished it.
    Complete,
    /// It stops short, as when the recording program was killed. Everything before `offset` was read.
    #[non_exhaustive]
    Cut {
        /// Where the last whole chunk ends, in bytes.
        offset: usize,
    },
    /// A chunk is damaged. Everything before `offset` was read.
    #[non_exhaustive]
    Damaged {
        /// Where the damaged chunk starts, in bytes.
        offset: usize,
    },
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Complete => f.write_str("complete"),
            Self::Cut { offset } => write!(f, "cut short after byte {offset}"),
            Self::Damaged { offset } => write!(f, "damaged after byte {offset}"),
        }
    }
}

/// A recorded match of any game. It prints as a summary, one fact a line.
#[derive(Clone, Debug)]
pub struct Replay {
    version: u16,
    header: Header,
    layout: InputLayout,
    pub(super) first_frame: u32,
    pub(super) last_frame: u32,
    /// The inputs of each unbroken run of frames, by its first. There is one, and one more for each absence.
    pub(super) runs: BTreeMap<u32, Rows>,
    /// By the frame on which each ends, the frame on which it began.
    pub(super) absences: BTreeMap<u32, u32>,
    /// The chunks of runs that hold a desync and end in a rejoin, which may overwrite their last frames.
    repaired: Vec<Box<[u8]>>,
    pub(super) checksums: BTreeMap<u32, u64>,
    /// There is always one for the first frame of each run.
    pub(super) keyframes: BTreeMap<u32, Arc<[u8]>>,
    rivals: Vec<Box<[u8]>>,
    /// Where the confirmed inputs end, if more follow that lead to a failed tick.
    unconfirmed_from: Option<u32>,
    ending: Ending,
}

/// A crash chunk, held back until it is known to be the end of the match.
struct Crash {
    frames: Range<u32>,
    confirmed: u32,
    rows: Rows,
}

impl Replay {
    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let mut file = File::open(path)?;
        check_size(file.metadata()?.len())?;
        // The start is checked first, so that the wrong file is refused without being read. A pipe has no length.
        let mut bytes = Vec::new();
        Read::by_ref(&mut file).take((MAGIC.len() + size_of::<u16>()) as u64).read_to_end(&mut bytes)?;
        check_start(&bytes)?;
        file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Reads the bytes of a file. One that is cut or damaged after its first keyframe still opens: see
    /// [`ending`](Self::ending).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        check_size(bytes.len() as u64)?;
        let (version, chunks) = check_start(bytes)?;
        let Ok((Chunk::Header(header), rest)) = Chunk::read(chunks) else {
            return Err(ReplayError::Unusable("its header is cut short or damaged"));
        };
        Self::from_chunks(version, header, rest, bytes.len())
    }

    /// A replay of one frame.
    pub(super) fn starting_at(version: u16, header: Header, frame: u32, state: Arc<[u8]>) -> Result<Self, SimError> {
        Ok(Self {
            version,
            layout: header.layout()?,
            header,
            first_frame: frame,
            last_frame: frame,
            runs: BTreeMap::from([(frame, Rows::default())]),
            absences: BTreeMap::new(),
            repaired: Vec::new(),
            checksums: BTreeMap::new(),
            keyframes: BTreeMap::from([(frame, state)]),
            rivals: Vec::new(),
            unconfirmed_from: None,
            ending: Ending::Complete,
        })
    }

    /// Reads what follows the header in a file of `file_len` bytes.
    fn from_chunks(version: u16, header: Header, chunks: &[u8], file_len: usize) -> Result<Self, ReplayError> {
        let Ok((Chunk::Keyframe { frame, state }, mut rest)) = Chunk::read(chunks) else {
            return Err(ReplayError::Unusable("its first keyframe is cut short or damaged"));
        };
        SimError::check_range("the replay's tick rate", header.tick_rate as usize, 1..=1000)?;
        if version == 1 {
            SimError::check_range("command bytes", header.command_bytes, 0..=version_1::MAX_COMMAND_BYTES)?;
        }
        let mut replay = Self::starting_at(version, header, frame, state.into())?;
        let (mut run, mut earlier_rivals, mut crash) = (chunks, 0, None);
        replay.ending = loop {
            let offset = file_len - rest.len();
            match Chunk::read(rest) {
                Ok((Chunk::End, [])) => break Ending::Complete,
                Ok((Chunk::Rejoin { from }, next_run)) => match Chunk::read(next_run) {
                    Ok((Chunk::Keyframe { frame, state }, after)) => {
                        if replay.rivals.len() > earlier_rivals {
                            replay.repaired.push(run[..run.len() - rest.len()].into());
                        }
                        replay.rejoin(from, frame, state);
                        (run, earlier_rivals, crash, rest) = (next_run, replay.rivals.len(), None, after);
                    }
                    Err(Flaw::Cut) => break Ending::Cut { offset },
                    _ => break Ending::Damaged { offset },
                },
                Ok((Chunk::Crash { first, confirmed, packed }, after)) => {
                    let Some(read) = replay.read_crash(first, confirmed, packed) else {
                        break Ending::Damaged { offset };
                    };
                    (crash, rest) = (Some(read), after);
                }
                Ok((chunk, after)) if replay.add(&chunk).is_some() => rest = after,
                Err(Flaw::Cut) => break Ending::Cut { offset },
                _ => break Ending::Damaged { offset },
            }
        };
        crash.into_iter().for_each(|crash| replay.end_with(crash));
        Ok(replay)
    }

    /// The rows of a chunk that starts at frame `first`, and the frame that they lead to.
    fn read_rows(&self, first: u32, packed: &[u8]) -> Option<(Rows, u32)> {
        let read = if self.version == 1 { version_1::read_rows } else { Rows::unpack };
        let rows = read(self.layout, packed)?;
        first.checked_add(rows.len() as u32).map(|end| (rows, end))
    }

    /// A crash must follow on from the inputs so far, and its tick cannot be a confirmed one.
    fn read_crash(&self, first: u32, confirmed: u32, packed: &[u8]) -> Option<Crash> {
        let (rows, end) = self.read_rows(first, packed)?;
        (first == self.last_frame && (first..end).contains(&confirmed)).then_some(Crash {
            frames: first..end,
            confirmed,
            rows,
        })
    }

    /// Adds the inputs that lead to a crash, unless the match has gone on since.
    fn end_with(&mut self, Crash { frames, confirmed, rows }: Crash) {
        if let Some(mut run) = self.runs.last_entry().filter(|_| self.last_frame <= confirmed) {
            run.get_mut().extend(rows.iter().skip((self.last_frame - frames.start) as usize));
            (self.last_frame, self.unconfirmed_from) = (frames.end, Some(confirmed));
        }
    }

    /// Takes in a chunk, unless it does not fit what came before.
    fn add(&mut self, chunk: &Chunk) -> Option<()> {
        let recorded = *self.runs.last_key_value()?.0..=self.last_frame;
        match *chunk {
            Chunk::Inputs { first, packed } if first == self.last_frame => {
                let (rows, end) = self.read_rows(first, packed)?;
                self.runs.last_entry()?.get_mut().extend(rows.iter());
                self.last_frame = end;
            }
            Chunk::Checksum { frame, checksum } if recorded.contains(&frame) => {
                self.checksums.insert(frame, checksum);
            }
            Chunk::Keyframe { frame, state } if recorded.contains(&frame) => {
                self.keyframes.insert(frame, state.into());
            }
            Chunk::Rival(clip) => self.rivals.extend((self.rivals.len() < MAX_RIVALS).then(|| clip.into())),
            _ => return None,
        }
        Some(())
    }

    /// Starts a run at `frame`. It takes the place of what was recorded from there on.
    fn rejoin(&mut self, from: u32, frame: u32, state: &[u8]) {
        let overwritten = drain_from(&mut self.absences, frame);
        let from = overwritten.fold(from.min(frame).min(self.last_frame), u32::min);
        drain_from(&mut self.runs, frame).for_each(drop);
        drain_from(&mut self.checksums, frame).for_each(drop);
        drain_from(&mut self.keyframes, frame).for_each(drop);
        if let Some((first, rows)) = self.runs.iter_mut().next_back() {
            rows.truncate((frame - first) as usize);
        }
        // A late joiner or a spectator has played nothing yet, so its replay starts here.
        if self.runs.first_key_value().is_none_or(|(_, rows)| rows.is_empty()) {
            (self.runs, self.absences, self.checksums, self.keyframes) = Default::default();
            self.first_frame = frame;
        } else {
            self.absences.insert(frame, from);
        }
        self.runs.insert(frame, Rows::default());
        self.keyframes.insert(frame, state.into());
        self.last_frame = frame;
    }

    /// What the file says about the match.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The first frame with a state.
    pub fn first_frame(&self) -> u32 {
        self.first_frame
    }

    /// The frame that the inputs lead to. Each frame before it has inputs, unless it is in an [absence](Self::absences).
    pub fn last_frame(&self) -> u32 {
        self.last_frame
    }

    /// The frame whose tick panicked or returned an error on the recording machine, if the recording ends with one. It
    /// is the last with inputs, so playing the replay to its end runs that tick again.
    pub fn crash_frame(&self) -> Option<u32> {
        self.unconfirmed_from.map(|_| self.last_frame - 1)
    }

    /// The frame that the confirmed inputs lead to. It is the last, except before a [crash](Self::crash_frame): the
    /// inputs from here on are then those that the recording machine was trying, predictions included.
    pub fn confirmed_frame(&self) -> u32 {
        self.unconfirmed_from.unwrap_or(self.last_frame)
    }

    /// Whether the file is whole.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The inputs of a frame.
    pub fn inputs(&self, frame: u32) -> Option<Inputs<'_>> {
        let (first, rows) = self.runs.range(..=frame).next_back()?;
        rows.get((frame - first) as usize)
    }

    /// The frames that have inputs.
    pub(super) fn played(&self) -> impl Iterator<Item = u32> {
        self.runs.iter().flat_map(|(&first, rows)| first..first + rows.len() as u32)
    }

    /// The frames for which the recording machine was out of the match, before each time it rejoined. The replay holds
    /// those that it played apart from the others, and no inputs for the rest. Each absence ends on a keyframe.
    pub fn absences(&self) -> impl Iterator<Item = Range<u32>> {
        self.absences.iter().map(|(&end, &start)| start..end)
    }

    /// Each run of frames that ended in the repair of a desync, whole, as a replay of its own.
    pub(super) fn repaired(&self) -> impl Iterator<Item = Self> {
        self.read_clips(&self.repaired)
    }

    fn read_clips(&self, clips: &[Box<[u8]>]) -> impl Iterator<Item = Self> {
        clips.iter().filter_map(|clip| Self::from_chunks(self.version, self.header.clone(), clip, clip.len()).ok())
    }

    /// What other machines sent as their side of a desync, each as a short replay: the first 64 that can be read.
    pub fn rivals(&self) -> impl Iterator<Item = Self> {
        self.read_clips(&self.rivals)
    }

    /// The recorded checksums, by rising frame.
    pub fn checksums(&self) -> impl DoubleEndedIterator<Item = (u32, u64)> + ExactSizeIterator {
        self.checksums.iter().map(|(&frame, &checksum)| (frame, checksum))
    }

    /// The recorded states as portable bytes, by rising frame.
    pub fn keyframes(&self) -> impl DoubleEndedIterator<Item = (u32, &[u8])> + ExactSizeIterator {
        self.keyframes.iter().map(|(&frame, state)| (frame, &**state))
    }
}

// Text from the file is escaped, so that it cannot send control codes to a terminal.
impl fmt::Display for Replay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { header, first_frame, last_frame, .. } = self;
        let seconds = f64::from(last_frame - first_frame) / f64::from(header.tick_rate);
        writeln!(f, "game       {:?}, build {:?}, assets {:016x}", header.game, header.build, header.asset_hash)?;
        write!(f, "revision   {}", header.revision)?;
        if header.revision != tickback::SIMULATION_REVISION {
            write!(f, " (this build has {}, and plays it from its keyframes)", tickback::SIMULATION_REVISION)?;
        }
        writeln!(f, "\nseats      {}, with {}-byte inputs", header.seats, header.input_bytes)?;
        writeln!(f, "seed       {}", header.seed)?;
        writeln!(f, "frames     {first_frame} to {last_frame}, {seconds:.1} s at {} Hz", header.tick_rate)?;
        writeln!(f, "checksums  {}", self.checksums.len())?;
        writeln!(f, "keyframes  {}", self.keyframes.len())?;
        for Range { start, end } in self.absences() {
            writeln!(f, "absent     from frame {start}, and rejoined at {end}")?;
        }
        if !self.rivals.is_empty() {
            writeln!(f, "desyncs    {} with the other side's evidence", self.rivals.len())?;
        }
        if let Some(frame) = self.crash_frame() {
            writeln!(
                f,
                "crash      in the tick of frame {frame}; inputs are confirmed before {}",
                self.confirmed_frame()
            )?;
        }
        writeln!(f, "notes      {:?}", header.notes)?;
        write!(f, "file       {}", self.ending)
    }
}

/// Removes the entries from `frame` on, as the iterator is read.
fn drain_from<V>(map: &mut BTreeMap<u32, V>, frame: u32) -> impl Iterator<Item = V> {
    std::iter::from_fn(move || Some(map.last_entry().filter(|last| *last.key() >= frame)?.remove()))
}

fn check_size(len: u64) -> Result<(), ReplayError> {
    if len > MAX_FILE_BYTES as u64 {
        return Err(ReplayError::TooLarge { what: "the replay", limit: MAX_FILE_BYTES });
    }
    Ok(())
}

/// Checks the magic and the version, and returns the version and the chunks.
fn check_start(bytes: &[u8]) -> Result<(u16, &[u8]), ReplayError> {
    let (version, chunks) =
        bytes.strip_prefix(&MAGIC).and_then(|rest| rest.split_first_chunk()).ok_or(ReplayError::NotAReplay)?;
    match u16::from_le_bytes(*version) {
        0 => Err(ReplayError::NotAReplay),
        known @ 1..=FORMAT_VERSION => Ok((known, chunks)),
        found => Err(ReplayError::NewerFormat { found, supported: FORMAT_VERSION }),
    }
}
