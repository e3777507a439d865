//! A saved match: a replay of one frame, from which a session or a server goes on.

use std::path::Path;
use std::sync::Arc;

use tickback::{Game, Memory, Simulate, Simulation, Timeline};

use super::format::Chunk;
use super::recorder::file_start;
use super::{Ending, Header, Replay, ReplayError, portable_state, save_file};

const DAMAGED: &str = "the file is cut short or damaged";

/// A match as it stood on one confirmed frame, to go on with later.
///
/// [`Participant::save`](crate::Participant::save) or [`Server::save`](crate::Server::save) makes one. To resume, one
/// player, or the server, starts from the simulation that [`load`](Self::load) gives. The others build theirs from the
/// same setup and seed, and are sent the state.
#[derive(Clone, Debug)]
pub struct Save {
    header: Header,
    frame: u32,
    state: Arc<[u8]>,
    checksum: u64,
}

impl Save {
    /// Saves a simulation that no session runs, such as a [`Playback`](super::Playback)'s.
    pub fn of<G: Game>(sim: &Simulation<'static, G>) -> Result<Self, ReplayError> {
        let (header, checksum) = (Header::of(sim)?, checksum_of(sim)?);
        Ok(Self { header, frame: sim.frame(), state: sim.to_bytes()?.into(), checksum })
    }

    pub(crate) fn of_confirmed<S: Simulate<'static>>(
        header: Header,
        timeline: &mut Timeline<'static, S>,
    ) -> Result<Self, ReplayError> {
        header.check_layout(timeline.sim().layout())?;
        let (frame, mut state) = (timeline.confirmed(), Vec::new());
        let len = portable_state(timeline, frame, &mut state)?;
        let checksum = timeline.checksum(frame).ok_or(ReplayError::Gap(frame))?;
        Ok(Self { header, frame, state: state[..len].into(), checksum })
    }

    /// Reads a file. It may also be a whole recording, which is then resumed from its last confirmed frame.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        Self::from_replay(Replay::open(path))
    }

    /// Like [`open`](Self::open), for the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        Self::from_replay(Replay::from_bytes(bytes))
    }

    fn from_replay(read: Result<Replay, ReplayError>) -> Result<Self, ReplayError> {
        let replay = read.map_err(|error| match error {
            ReplayError::NotAReplay => ReplayError::CannotResume("this is not a Tickback save or replay"),
            ReplayError::Unusable(_) => ReplayError::CannotResume(DAMAGED),
            other => other,
        })?;
        // What comes before a flaw is fine to watch, but going on from there would silently lose the rest.
        let frame = replay.confirmed_frame();
        match (replay.ending(), replay.keyframes.get(&frame), replay.checksums.get(&frame)) {
            (Ending::Complete, Some(state), Some(&checksum)) => {
                Ok(Self { header: replay.header().clone(), frame, state: state.clone(), checksum })
            }
            _ => Err(ReplayError::CannotResume(DAMAGED)),
        }
    }

    /// Writes the file, in place of an earlier save of the same game. That one stays whole until the new one is on the
    /// disk. Any other file with content is refused with [`AlreadyExists`](std::io::ErrorKind::AlreadyExists).
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), ReplayError> {
        Ok(save_file::replace(path.as_ref(), &self.header.game, &self.to_bytes()?)?)
    }

    /// Fails as [`write`](Self::write) now would for a save of the game named `game`, short of a full disk, and changes
    /// nothing. Call it before a long match.
    pub fn check_path(path: impl AsRef<Path>, game: &str) -> Result<(), ReplayError> {
        Ok(save_file::check(path.as_ref(), game)?)
    }

    /// The bytes of the file, for other storage, such as a browser's.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ReplayError> {
        let (&Self { frame, checksum, .. }, mut bytes) = (self, file_start());
        Chunk::Header(self.header.clone()).write(&mut bytes)?;
        for chunk in [Chunk::Keyframe { frame, state: &self.state }, Chunk::Checksum { frame, checksum }, Chunk::End] {
            chunk.write(&mut bytes)?;
        }
        Ok(bytes)
    }

    /// The game, setup, seed and notes.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The frame that the match goes on from.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The checksum of that frame.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// The match at the saved frame. A save of another game, build, simulation revision or assets is refused.
    pub fn load<G: Game>(&self, assets: G::Assets) -> Result<Simulation<'static, G>, ReplayError> {
        if self.header.game != G::NAME {
            return Err(ReplayError::OtherGame { found: self.header.game.clone(), expected: G::NAME });
        }
        // Another build or other assets may be why the setup is unreadable or refused, so those are named first.
        let mut ours = Header { build: G::BUILD.into(), ..self.header.clone() };
        (ours.revision, ours.asset_hash) = (tickback::SIMULATION_REVISION, Simulation::<G>::hash_assets(&assets)?);
        self.check_build(&ours)?;
        let Some(setup) = tickback::decode_setup(&self.header.setup)? else {
            return Err(ReplayError::CannotResume("its setup is not one that this build of the game can read"));
        };
        self.load_into(Simulation::new(assets, setup, self.header.seed)?)
    }

    /// Like [`load`](Self::load), for any simulation. `sim` must have been built from the [header](Self::header)'s setup.
    pub fn load_into<S: Simulate<'static>>(&self, mut sim: S) -> Result<S, ReplayError> {
        let (saved, ours) = (&self.header, Header::new(&sim)?);
        if saved.game != ours.game {
            return Err(ReplayError::CannotResume("it is of another game"));
        }
        self.check_build(&ours)?;
        if (saved.seats, saved.input_bytes, saved.tick_rate) != (ours.seats, ours.input_bytes, ours.tick_rate) {
            return Err(ReplayError::CannotResume("its seats, inputs or tick rate differ from those of this match"));
        }
        sim.load(&self.state)?;
        if (sim.frame(), checksum_of(&sim)?) != (self.frame, self.checksum) {
            return Err(ReplayError::CannotResume("its state does not load as it was saved"));
        }
        Ok(sim)
    }

    fn check_build(&self, ours: &Header) -> Result<(), ReplayError> {
        self.header.mismatch(ours).map_or(Ok(()), |mismatch| Err(ReplayError::OtherBuild(mismatch)))
    }
}

fn checksum_of<S: Simulate<'static>>(sim: &S) -> Result<u64, ReplayError> {
    let mut slot = sim.new_saved(&mut Memory::heap())?;
    sim.save(&mut slot)?;
    Ok(S::saved_checksum(&mut slot))
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::io::{ErrorKind, Write};

    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_last_save_and_nothing_else() {
        let (game, (build, notes, setup)) = ("chess".into(), Default::default());
        let (revision, asset_hash, seed, tick_rate, seats, input_bytes, command_bytes) = (1, 0, 0, 60, 2, 1, 0);
        let header = Header {
            game,
            build,
            revision,
            asset_hash,
            setup,
            seed,
            tick_rate,
            seats,
            input_bytes,
            command_bytes,
            notes,
        };
        let (save, folder) =
            (Save { header, frame: 7, state: [1; 99].into(), checksum: 0 }, tempfile::tempdir().unwrap());
        let (path, bytes) = (folder.path().join("match.save"), save.to_bytes().unwrap());
        save.write(&path).unwrap();
        let fill_the_disk = |file: &mut File| {
            file.write_all(&bytes[..bytes.len() / 2])?;
            assert!(fs::read(&path)? == bytes, "a program that is killed now has lost its save");
            Err(ErrorKind::StorageFull.into())
        };
        let error = save_file::replace_with(&path, "chess", fill_the_disk).unwrap_err();
        assert_eq!((error.kind(), fs::read(&path).unwrap()), (ErrorKind::StorageFull, bytes));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
