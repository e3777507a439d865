//! Finds where a replay departs from a clean run, or from another replay, and names the fields.

use std::fmt;

use tickback::{Difference, Game, Simulation};

use super::{Mismatch, Playback, Replay, ReplayError};

/// The most fields that a [`Divergence`] prints. One wrong bit soon spreads to thousands.
const PRINTED_FIELDS: usize = 20;

/// Where two runs of a match part. It prints one field a line, as `frame 512: game.score[1]: 2 vs 3`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first frame known to differ.
    pub frame: u32,
    /// The last frame before it known to agree. If that is `frame - 1`, the tick of that number is the cause.
    pub agreed: Option<u32>,
    /// The frame on which `fields` were compared: `frame` itself, or else the next with a recorded state.
    pub fields_frame: u32,
    /// What differs. It is empty if no state was recorded at or after `frame`, or if the runs had met again by then.
    pub fields: Vec<Difference>,
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the runs differ at frame {}", self.frame)?;
        match self.agreed {
            Some(agreed) => write!(f, ", and last agreed at frame {agreed}")?,
            None => write!(f, ", the first that can be compared")?,
        }
        for field in self.fields.iter().take(PRINTED_FIELDS) {
            write!(f, "\nframe {}: {field}", self.fields_frame)?;
        }
        match self.fields.len() {
            0 => write!(f, "\nno recorded state shows which fields differ"),
            1..=PRINTED_FIELDS => Ok(()),
            len => write!(f, "\nand {} more fields", len - PRINTED_FIELDS),
        }
    }
}

/// What [`verify`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// A clean run gives every recorded checksum and keyframe.
    #[non_exhaustive]
    Matches {
        /// The last frame.
        frame: u32,
        /// Its checksum.
        checksum: u64,
    },
    /// The recording machine went astray. In each field the recorded value comes first, then the clean run's.
    Departs(Divergence),
    /// The replay comes from another build, so its checksums prove nothing. This is not a desync: every keyframe
    /// loads, and it can be played.
    OtherBuild(Mismatch),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Matches { frame, checksum } => write!(f, "in sync to frame {frame}, checksum {checksum:016x}"),
            Self::Departs(divergence) => write!(f, "recording vs clean run: {divergence}"),
            Self::OtherBuild(mismatch) => write!(f, "{mismatch}: it plays from its keyframes, but cannot be verified"),
        }
    }
}

/// Plays a replay's inputs from its first keyframe and from each rejoin, and compares the result with all that it
/// recorded. `progress` is told the frames done and the frames in all, as it goes.
pub fn verify<G: Game>(
    replay: &Replay,
    assets: G::Assets,
    mut progress: impl FnMut(u32, u32),
) -> Result<Verdict, ReplayError> {
    let mut recorded = Playback::<G>::new(replay, assets.clone())?;
    let mut report = |frame| progress(frame - replay.first_frame(), replay.last_frame() - replay.first_frame());
    if let Some(mismatch) = recorded.mismatch().cloned() {
        for &frame in replay.keyframes.keys() {
            recorded.seek(frame)?;
            report(frame);
        }
        return Ok(Verdict::OtherBuild(mismatch));
    }
    // Playback starts from the file's first keyframe. For a whole match, that must be what the game's `start` makes.
    if replay.first_frame() == 0 {
        let mut fresh = Simulation::<G>::new(assets.clone(), recorded.sim().setup().clone(), recorded.sim().seed())?;
        if fresh.checksum() != recorded.checksum() {
            let fields = Difference::all(recorded.sim(), &fresh);
            return Ok(Verdict::Departs(Divergence { frame: 0, agreed: None, fields_frame: 0, fields }));
        }
    }
    for run in replay.repaired() {
        let [recorded, clean] = [(); 2].map(|()| Playback::<G>::new(&run, assets.clone()));
        if let found @ Verdict::Departs(_) = run_clean(recorded?, clean?, |_| ())? {
            return Ok(found);
        }
    }
    run_clean(recorded, Playback::new(replay, assets)?, report)
}

fn run_clean<G: Game>(
    mut recorded: Playback<G>,
    mut clean: Playback<G>,
    mut report: impl FnMut(u32),
) -> Result<Verdict, ReplayError> {
    let (replay, mut agreed) = (recorded.replay(), None);
    loop {
        let frame = clean.frame();
        report(frame);
        let of_keyframe =
            replay.keyframes.contains_key(&frame).then(|| recorded.seek(frame).map(|()| recorded.checksum()));
        let expected = [replay.checksums.get(&frame).copied(), of_keyframe.transpose()?];
        if expected.iter().flatten().any(|&checksum| checksum != clean.checksum()) {
            return departure(recorded, clean, agreed).map(Verdict::Departs);
        }
        if expected != [None, None] {
            agreed = Some(frame);
        }
        if !clean.simulate(&mut |_, _| ())? {
            return Ok(Verdict::Matches { frame, checksum: clean.checksum() });
        }
    }
}

/// Runs on to the next keyframe, where the fields can be compared.
fn departure<G: Game>(
    mut recorded: Playback<G>,
    mut clean: Playback<G>,
    agreed: Option<u32>,
) -> Result<Divergence, ReplayError> {
    let (frame, replay) = (clean.frame(), recorded.replay());
    let is_own = |(at, _): &(&u32, _)| **at == frame || !replay.absences.contains_key(at);
    let Some((&fields_frame, _)) = replay.keyframes.range(frame..).next().filter(is_own) else {
        return Ok(Divergence { frame, agreed, fields_frame: frame, fields: Vec::new() });
    };
    while clean.frame() < fields_frame && clean.simulate(&mut |_, _| ())? {}
    recorded.seek(fields_frame)?;
    Ok(Divergence { frame, agreed, fields_frame, fields: Difference::all(recorded.sim(), clean.sim()) })
}

/// What [`diff`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison {
    /// The replays agree wherever both have inputs or checksums.
    #[non_exhaustive]
    Same {
        /// The last frame for which both have a checksum.
        frame: u32,
    },
    /// No frame has a checksum in both replays. [`verify`] can still check each alone.
    NoOverlap,
    /// The inputs differ before the states do, so these are different matches or the inputs were altered.
    #[non_exhaustive]
    Inputs {
        /// The first frame whose inputs differ.
        frame: u32,
        /// The first seat that differs on it.
        seat: usize,
    },
    /// The states differ. In each field the first replay's value comes first.
    States(Divergence),
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Same { frame } => write!(f, "the replays agree up to frame {frame}"),
            Self::NoOverlap => f.write_str("no frame has a checksum in both replays"),
            Self::Inputs { frame, seat } => write!(f, "frame {frame}: the inputs of seat {seat} differ"),
            Self::States(divergence) => divergence.fmt(f),
        }
    }
}

/// Compares two recordings of one match, such as two peers' evidence of a desync.
pub fn diff<G: Game>(a: &Replay, b: &Replay, assets: G::Assets) -> Result<Comparison, ReplayError> {
    let mut playbacks = [Playback::<G>::new(a, assets.clone())?, Playback::<G>::new(b, assets)?];
    if let Some(mismatch) = a.header().mismatch(b.header()) {
        return Err(ReplayError::Incomparable(mismatch));
    }
    let shared = || a.checksums().filter_map(|(frame, checksum)| Some((frame, checksum == *b.checksums.get(&frame)?)));
    let differing = shared().find(|(_, same)| !same).map(|(frame, _)| frame);
    let agreed = shared().take_while(|(_, same)| *same).last().map(|(frame, _)| frame);
    let last = a.confirmed_frame().min(b.confirmed_frame());
    if let Some(inputs) = first_differing_input(a, b, differing.unwrap_or(last)) {
        return Ok(inputs);
    }
    let Some(frame) = differing else {
        return Ok(agreed.map_or(Comparison::NoOverlap, |frame| Comparison::Same { frame }));
    };
    let mut divergence = Divergence { frame, agreed, fields_frame: frame, fields: Vec::new() };
    // A state that only one file recorded can be compared with the other's, played on from an earlier keyframe.
    let keyframes = [a, b].into_iter().flat_map(|replay| replay.keyframes.range(frame..=last).map(|(&at, _)| at));
    let in_both = |at: &u32| a.keyframes.contains_key(at) && b.keyframes.contains_key(at);
    if let Some(at) = keyframes.min_by_key(|at| (!in_both(at), *at)) {
        playbacks.iter_mut().try_for_each(|playback| playback.seek(at))?;
        (divergence.fields_frame, divergence.fields) = (at, Difference::all(playbacks[0].sim(), playbacks[1].sim()));
    }
    Ok(Comparison::States(divergence))
}

/// Traces a desync from one machine's file, by comparing it with the evidence that the other side sent. In each field
/// the file's own value comes first. It gives `None` if the file holds no such evidence that differs.
pub fn explain<G: Game>(replay: &Replay, assets: G::Assets) -> Result<Option<Comparison>, ReplayError> {
    let against_rivals = |own: &Replay| {
        let differs = |found: &_| !matches!(found, Ok(Comparison::Same { .. } | Comparison::NoOverlap));
        own.rivals().map(|rival| diff::<G>(own, &rival, assets.clone())).find(differs)
    };
    replay.repaired().find_map(|run| against_rivals(&run)).or_else(|| against_rivals(replay)).transpose()
}

fn first_differing_input(a: &Replay, b: &Replay, end: u32) -> Option<Comparison> {
    a.played().take_while(|&frame| frame < end).find_map(|frame| {
        let (a, b) = (a.inputs(frame)?, b.inputs(frame)?);
        let differs = |&seat: &usize| a.bytes(seat) != b.bytes(seat) || a.command_bytes(seat) != b.command_bytes(seat);
        let seat = (0..a.seats().max(b.seats())).find(differs)?;
        Some(Comparison::Inputs { frame, seat })
    })
}
