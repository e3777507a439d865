//! Writes a timeline's confirmed frames to a replay as the match goes.

use std::borrow::Borrow;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use tickback::{InputLayout, Inputs, SimError, Simulate, Timeline};

use super::crash::{CrashInputs, SharedWriter};
use super::format::{Chunk, FORMAT_VERSION, MAGIC, MAX_CHUNK_BYTES, MAX_FILE_BYTES};
use super::rows::Rows;
use super::{Header, ReplayError, create_file};

const KEYFRAME_SECONDS: u32 = 30;
/// Rows that come to this much are written before their second is up, since each guarded tick copies them.
const MAX_WAITING_BYTES: usize = 128 << 10;

/// Records a match. Give it to [`Session::record`](crate::Session::record), or drive it from any [`Timeline`].
///
/// It writes and flushes once for each second of play, so a killed process loses at most that. After an error it
/// writes nothing more and keeps the error; the match need not stop.
pub struct Recorder<W> {
    out: W,
    chunks: ChunkWriter,
    error: Option<ReplayError>,
    closed: bool,
}

/// Turns frames into chunks.
struct ChunkWriter {
    header: Header,
    checksum_interval: u32,
    keyframe_interval: u32,
    start: u32,
    /// The frame reached. `None` until the header is written.
    frame: Option<u32>,
    last_keyframe: u32,
    /// The inputs of the frames just before `frame` that are in no chunk yet.
    rows: Rows,
    state: Vec<u8>,
    unwritten: Vec<u8>,
    written: usize,
}

impl Recorder<File> {
    /// Records to a new file. A replay that is there is moved aside, and any other file is refused: see
    /// [`create_file`].
    pub fn create(header: Header, path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let mut recorder = Self::new(header, create_file(path)?.0);
        // The magic goes out at once, so that a second recorder sees a replay and moves it aside.
        recorder.attempt(|_| Ok(()));
        Ok(recorder)
    }
}

impl Recorder<SharedWriter> {
    /// Runs `tick`, which plays the last of the rows in `ahead`. They follow the timeline's newest frame. If it fails or
    /// panics, the recording gets all the inputs that lead there.
    pub(crate) fn guard<'a, 's, S: Simulate<'s>, T: Borrow<Timeline<'s, S>>>(
        &self,
        timeline: T,
        ahead: impl IntoIterator<Item = Inputs<'a>>,
        tick: impl FnOnce(T) -> Result<(), SimError>,
    ) -> Result<(), SimError> {
        if self.error.is_some() || self.closed {
            return tick(timeline);
        }
        let _unless_it_succeeds = self.out.arm(|inputs| self.chunks.describe_crash(timeline.borrow(), ahead, inputs));
        tick(timeline).inspect(|()| SharedWriter::disarm())
    }
}

impl<W: Write> Recorder<W> {
    /// Records to `out`, with a checksum each second and a keyframe every 30.
    pub fn new(header: Header, out: W) -> Self {
        let second = header.tick_rate.max(1);
        let chunks = ChunkWriter {
            header,
            checksum_interval: second,
            keyframe_interval: second.saturating_mul(KEYFRAME_SECONDS),
            start: 0,
            frame: None,
            last_keyframe: 0,
            rows: Rows::default(),
            state: Vec::new(),
            unwritten: file_start(),
            written: 0,
        };
        Self { out, chunks, error: None, closed: false }
    }

    /// Stores a checksum every this many frames. With 0, only keyframes have one.
    #[must_use]
    pub fn checksum_every(mut self, frames: u32) -> Self {
        self.chunks.checksum_interval = frames;
        self
    }

    /// Stores the whole state every this many frames. With 0, only the first and the last are stored.
    #[must_use]
    pub fn keyframe_every(mut self, frames: u32) -> Self {
        self.chunks.keyframe_interval = frames;
        self
    }

    /// Records what has been confirmed since the last call; the first call starts at the confirmed frame. Call it
    /// after every [`Timeline::confirm`], before the timeline advances again.
    pub fn record<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>) {
        self.attempt(|chunks| chunks.catch_up(timeline));
    }

    /// Why recording stopped, if it has.
    pub fn error(&self) -> Option<&ReplayError> {
        self.error.as_ref()
    }

    /// Records up to the confirmed frame, marks the replay as complete and returns the writer. If the timeline's last
    /// tick [failed or panicked](Timeline::failed_inputs), the replay goes on to that tick.
    pub fn finish<'s, S: Simulate<'s>>(mut self, timeline: &mut Timeline<'s, S>) -> Result<W, ReplayError> {
        self.close(timeline);
        self.error.map_or(Ok(self.out), Err)
    }

    /// Finishes in place.
    pub(crate) fn close<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>) {
        self.attempt(|chunks| chunks.add_crash(timeline));
        self.add_evidence(timeline, timeline.confirmed());
        self.attempt(|chunks| Chunk::End.write(&mut chunks.unwritten));
        self.closed = true;
    }

    /// Adds a keyframe for every recorded frame from `from` on.
    pub(crate) fn add_evidence<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>, from: u32) {
        self.attempt(|chunks| chunks.add_keyframes(timeline, from));
    }

    /// Adds another machine's [`clip`].
    pub(crate) fn add_rival(&mut self, clip: &[u8]) {
        self.attempt(|chunks| Chunk::Rival(clip).write(&mut chunks.unwritten));
    }

    /// Goes on from the state that the timeline has just been replaced with. What it played from `from` on is void.
    pub(crate) fn rejoin<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>, from: u32) {
        self.attempt(|chunks| {
            Chunk::Rejoin { from }.write(&mut chunks.unwritten)?;
            (chunks.start, chunks.frame) = (timeline.confirmed(), Some(timeline.confirmed()));
            chunks.add_keyframe(timeline, chunks.start)
        });
    }

    pub(crate) fn shared(self) -> Recorder<SharedWriter>
    where
        W: Send + 'static,
    {
        let out = SharedWriter::new(self.out, self.chunks.written);
        Recorder { out, chunks: self.chunks, error: self.error, closed: self.closed }
    }

    fn attempt(&mut self, step: impl FnOnce(&mut ChunkWriter) -> Result<(), ReplayError>) {
        if self.error.is_none() && !self.closed {
            self.error = step(&mut self.chunks).and_then(|()| self.flush()).err();
        }
    }

    fn flush(&mut self) -> Result<(), ReplayError> {
        let ChunkWriter { unwritten, written, .. } = &mut self.chunks;
        *written += unwritten.len();
        if *written > MAX_FILE_BYTES {
            return Err(ReplayError::TooLarge { what: "the replay", limit: MAX_FILE_BYTES });
        }
        if !unwritten.is_empty() {
            self.out.write_all(unwritten)?;
            self.out.flush()?;
            unwritten.clear();
        }
        Ok(())
    }
}

impl ChunkWriter {
    fn catch_up<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>) -> Result<(), ReplayError> {
        let from = match self.frame {
            Some(frame) => frame,
            None => self.begin(timeline)?,
        };
        if from > timeline.confirmed() {
            return Err(ReplayError::Gap(from));
        }
        for played in from..timeline.confirmed() {
            self.rows.push(timeline.inputs(played).ok_or(ReplayError::Gap(played))?);
            let frame = played + 1;
            let due = |interval| frame.is_multiple_of(interval);
            let (keyframe, checksum) = (due(self.keyframe_interval), due(self.checksum_interval));
            if keyframe || checksum || due(self.header.tick_rate) || self.rows.size_bytes() >= MAX_WAITING_BYTES {
                self.add_inputs(frame)?;
            }
            if keyframe {
                self.add_keyframe(timeline, frame)?;
            } else if checksum {
                self.add_checksum(timeline, frame)?;
            }
        }
        self.frame = Some(timeline.confirmed());
        Ok(())
    }

    fn begin<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>) -> Result<u32, ReplayError> {
        add_header(self.header.clone(), timeline.sim().layout(), &mut self.unwritten)?;
        self.start = timeline.confirmed();
        self.add_keyframe(timeline, self.start)?;
        Ok(self.start)
    }

    fn add_crash<'s, S: Simulate<'s>>(&mut self, timeline: &mut Timeline<'s, S>) -> Result<(), ReplayError> {
        self.catch_up(timeline)?;
        let Some(failed) = timeline.failed_inputs() else { return Ok(()) };
        let mut inputs = CrashInputs::default();
        self.describe_crash(timeline, [failed], &mut inputs);
        inputs.write(&mut self.unwritten)
    }

    /// Lists the inputs that are in no chunk yet: the confirmed, the predicted, and then those `ahead`.
    fn describe_crash<'a, 's, S: Simulate<'s>>(
        &self,
        timeline: &Timeline<'s, S>,
        ahead: impl IntoIterator<Item = Inputs<'a>>,
        out: &mut CrashInputs,
    ) {
        debug_assert_eq!(self.frame, Some(timeline.confirmed()));
        (out.first, out.confirmed) = (timeline.confirmed() - self.rows.len() as u32, timeline.confirmed());
        out.rows.copy_from(&self.rows);
        out.rows.extend((out.confirmed..timeline.frame()).filter_map(|frame| timeline.inputs(frame)));
        out.rows.extend(ahead);
    }

    fn add_keyframes<'s, S: Simulate<'s>>(
        &mut self,
        timeline: &mut Timeline<'s, S>,
        from: u32,
    ) -> Result<(), ReplayError> {
        self.catch_up(timeline)?;
        let last = timeline.confirmed();
        self.add_inputs(last)?;
        for frame in from.max(self.start)..last {
            self.add_keyframe(timeline, frame)?;
        }
        if self.last_keyframe != last {
            self.add_keyframe(timeline, last)?;
        }
        Ok(())
    }

    fn add_inputs(&mut self, end: u32) -> Result<(), ReplayError> {
        let rows = std::mem::take(&mut self.rows);
        if rows.is_empty() {
            return Ok(());
        }
        Chunk::Inputs { first: end - rows.len() as u32, packed: &rows.pack() }.write(&mut self.unwritten)
    }

    fn add_checksum<'s, S: Simulate<'s>>(
        &mut self,
        timeline: &mut Timeline<'s, S>,
        frame: u32,
    ) -> Result<(), ReplayError> {
        let checksum = timeline.checksum(frame).ok_or(ReplayError::Gap(frame))?;
        Chunk::Checksum { frame, checksum }.write(&mut self.unwritten)
    }

    fn add_keyframe<'s, S: Simulate<'s>>(
        &mut self,
        timeline: &mut Timeline<'s, S>,
        frame: u32,
    ) -> Result<(), ReplayError> {
        let len = portable_state(timeline, frame, &mut self.state)?;
        Chunk::Keyframe { frame, state: &self.state[..len] }.write(&mut self.unwritten)?;
        self.last_keyframe = frame;
        self.add_checksum(timeline, frame)
    }
}

pub(super) fn file_start() -> Vec<u8> {
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat()
}

fn add_header(header: Header, layout: InputLayout, out: &mut Vec<u8>) -> Result<(), ReplayError> {
    header.check_layout(layout)?;
    Chunk::Header(header).write(out)
}

/// Writes the state at `frame` to the start of `room`, which grows to fit, and returns its length.
pub(crate) fn portable_state<'s, S: Simulate<'s>>(
    timeline: &Timeline<'s, S>,
    frame: u32,
    room: &mut Vec<u8>,
) -> Result<usize, ReplayError> {
    let saved = timeline.saved(frame).ok_or(ReplayError::Gap(frame))?;
    loop {
        match S::write_saved(saved, room)? {
            len if len <= room.len() => return Ok(len),
            len if len <= MAX_CHUNK_BYTES => room.resize(len, 0),
            _ => return Err(ReplayError::TooLarge { what: "a keyframe", limit: MAX_CHUNK_BYTES }),
        }
    }
}

/// The chunks that record the confirmed frames from `from` on, each with its state.
pub(crate) fn clip<'s, S: Simulate<'s>>(timeline: &mut Timeline<'s, S>, from: u32) -> Result<Vec<u8>, ReplayError> {
    let mut chunks = Recorder::new(Header::nameless(timeline.sim()), std::io::sink()).keyframe_every(1).chunks;
    (chunks.frame, chunks.unwritten) = (Some(from), Vec::new());
    chunks.add_keyframe(timeline, from)?;
    chunks.catch_up(timeline)?;
    Ok(chunks.unwritten)
}

/// Writes a replay of one [`clip`], with those of the other side.
pub(crate) fn write_clips<'a>(
    header: Header,
    layout: InputLayout,
    own: &[u8],
    rivals: impl Iterator<Item = &'a [u8]>,
    mut out: impl Write,
) -> Result<(), ReplayError> {
    let mut bytes = file_start();
    add_header(header, layout, &mut bytes)?;
    bytes.extend(own);
    rivals.map(Chunk::Rival).chain([Chunk::End]).try_for_each(|chunk| chunk.write(&mut bytes))?;
    out.write_all(&bytes)?;
    Ok(out.flush()?)
}
