//! Forged states and replay files of a game.

use arbitrary::Arbitrary;
use tickback::{Input, Simulation, Timeline, TimelineSettings};
use tickback_games::bot_input;
use tickback_net::replay::{Header, Playback, Recorder, Replay, Save, diff, verify};

use super::edit::Edits;
use super::seal::{ChunkEdit, StateEdits, forge_replay};
use crate::games::Example;
use crate::values::Few;

/// Three players, with everything switched on.
const SETUP: u8 = 2;
/// The recording starts in mid-match and is short, since a forged file is played several times over.
const FRAMES: std::ops::Range<u32> = 100..124;

/// A real replay of a game.
pub(super) struct Recording {
    file: Vec<u8>,
    replay: Replay,
}

fn start<G: Example>() -> Simulation<'static, G> {
    let (assets, setup) = G::pick(SETUP);
    Simulation::new(assets, setup, 1).unwrap()
}

impl Recording {
    pub(super) fn of<G: Example>() -> Self {
        let mut timeline = Timeline::new(start::<G>(), TimelineSettings::new()).unwrap();
        let header = Header::of(timeline.sim()).unwrap().with_notes("notes");
        let mut recorder = Recorder::new(header, Vec::new()).checksum_every(5).keyframe_every(10);
        for frame in 0..FRAMES.end {
            if FRAMES.contains(&frame) {
                recorder.record(&mut timeline);
            }
            timeline.tick(&[0, 1].map(|seat| Some(bot_input(timeline.sim(), seat)))).unwrap();
            timeline.confirm(timeline.frame()).unwrap();
        }
        let file = recorder.finish(&mut timeline).unwrap();
        Self { replay: Replay::from_bytes(&file).unwrap(), file }
    }

    fn state(&self, index: usize) -> &[u8] {
        self.replay.keyframes().nth(index % self.replay.keyframes().len()).unwrap().1
    }
}

#[derive(Arbitrary, Debug)]
pub(super) enum GameForgery {
    State(u8, StateEdits),
    Chunks(Few<(u8, ChunkEdit), 3>),
    /// With no repair of lengths or CRCs.
    File(Edits),
}

impl GameForgery {
    pub(super) fn check<G: Example>(&self, real: &Recording) -> bool {
        match self {
            Self::State(index, edits) => load_state::<G>(real, &edits.apply(real.state((*index).into())).unwrap()),
            Self::Chunks(edits) => play_replay::<G>(real, &forge_replay(&real.file, &edits.0)),
            Self::File(edits) => play_replay::<G>(real, &edits.apply(&real.file)),
        }
    }
}

pub(super) fn load_state<G: Example>(real: &Recording, bytes: &[u8]) -> bool {
    let mut sim = start::<G>();
    sim.load_bytes(real.state(0)).unwrap();
    if sim.load_bytes(bytes).is_err() {
        assert!(sim.to_bytes().unwrap() == real.state(0), "a refused load changed the simulation");
        return false;
    }
    for frame in 0..20u8 {
        let mashed = G::Input::from_slice(&crate::noise((frame / 4).into(), 8));
        sim.tick(&[Some(mashed), Some(bot_input(&sim, 1))]).unwrap();
    }
    sim.load_bytes(&sim.to_bytes().unwrap()).expect("a loaded simulation writes bytes that load");
    true
}

/// Does all that a viewer, a desync report or a resumed match does with a file.
pub(super) fn play_replay<G: Example>(real: &Recording, file: &[u8]) -> bool {
    let Ok(replay) = Replay::from_bytes(file) else { return false };
    if let Some(frame) = replay.crash_frame() {
        assert!((replay.first_frame()..=frame).contains(&replay.confirmed_frame()) && frame + 1 == replay.last_frame());
        assert!(
            replay.inputs(frame).is_some() && replay.inputs(frame + 1).is_none(),
            "a crash must be the last inputs"
        );
    }
    let assets = || G::pick(SETUP).0;
    if let Ok(save) = Save::from_bytes(file) {
        let again = Save::from_bytes(&save.to_bytes().unwrap()).expect("a save writes bytes that open");
        assert_eq!((again.header(), again.frame(), again.checksum()), (save.header(), save.frame(), save.checksum()));
        if let Ok(mut sim) = save.load::<G>(assets()) {
            assert_eq!((sim.frame(), sim.checksum()), (replay.confirmed_frame(), save.checksum()));
        }
    }
    let verdict = verify::<G>(&replay, assets(), |done, all| assert!(done <= all));
    let comparison = diff::<G>(&real.replay, &replay, assets());
    let printed = format!("{replay} {:?} {:?}", verdict.map(|it| it.to_string()), comparison.map(|it| it.to_string()));
    assert!(!printed.contains('\x1b'), "a file's text can send control codes to a terminal");
    let Ok(mut playback) = Playback::<G>::new(&replay, assets()) else { return false };
    let (first, last) = (replay.first_frame(), replay.last_frame());
    [last, first.midpoint(last)]
        .into_iter()
        .all(|frame| playback.seek(frame).is_ok() && playback.step(&mut |_, _| ()).is_ok())
}

#[cfg(test)]
mod tests {
    use tickback_games::sumo::Sumo;

    use super::*;

    #[test]
    fn forged_crashes_do_no_harm_and_some_get_past_the_checks() {
        let real = Recording::of::<Sumo>();
        let edits = (0..20_000).map(|seed| crate::sample::<Few<(u8, ChunkEdit), 3>>(seed, 120));
        let files = edits.map(|edits| forge_replay(&real.file, &edits.0));
        let crashes = files.filter(|file| Replay::from_bytes(file).is_ok_and(|replay| replay.crash_frame().is_some()));
        let played = crashes.filter(|file| play_replay::<Sumo>(&real, file)).count();
        assert!(played >= 10, "only {played} forged crashes were played");
    }
}
