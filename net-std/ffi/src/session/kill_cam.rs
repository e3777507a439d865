//! The kill-cam: a second session that plays the last seconds of the first again.

use tickback_ffi::glue::{Done, Handle, Maybe, New};
use tickback_ffi::*;
use tickback_net::KillCam;

use super::reading::not_begun;
use super::stage::{Stage, live, only, with};
use super::tb_session;
use crate::game::Hosted;
use crate::{Refusal, seconds};

impl tb_session {
    /// It has callback handles of its own, so it can be on another thread, and its failures are not the match's.
    fn new_kill_cam(&mut self, kept: f64) -> Done<Self> {
        let kept = seconds("time to keep", kept)?;
        let Some(sim) = self.stage.sim() else { return not_begun() };
        let (setup, seed) = (sim.setup().clone(), sim.seed());
        Self::new(&self.assets.0.game, |assets| {
            let mut cam = Box::new(KillCam::new(&assets.sim(setup, seed)?, kept).done()?);
            live!(&mut self.stage, live => cam.follow(&mut **live),
                Stage::Replay(watch) => cam.follow(&mut watch.playback),
                _ => return only("a peer, a client, a server or a replay"));
            Ok(Stage::KillCam(cam))
        })
    }

    fn kill_cam(&mut self) -> Done<&mut KillCam<Hosted>> {
        let Stage::KillCam(cam) = &mut self.stage else { return only("a kill-cam") };
        Ok(cam)
    }
}

/// Makes a kill-cam, which keeps the last `kept` seconds of a match, up to 600, from now on. Until the match has begun
/// it gives `TB_ERROR_BUSY`, and a rematch needs a new one.
///
/// It is a session of its own, which runs the game's callbacks on its own world and state. Update, read, draw and free
/// it as any other; scale the time of its updates for slow motion. Its status is `TB_STATUS_PLAYING` while it plays, and
/// otherwise `TB_STATUS_FINISHED`. Either session may be freed first.
#[unsafe(no_mangle)]
extern "C" fn tb_session_kill_cam(session: Handle<tb_session>, kept: f64, kill_cam: New<tb_session>) -> tb_result {
    kill_cam.create(|| session.lock()?.run(|session| session.new_kill_cam(kept)))
}

/// Starts a kill-cam `before` seconds ahead of the tick of `frame`, to go on until `after` seconds past it. Neither may
/// be more than it keeps. It shows only confirmed frames, and waits up to a second for each. It gives the frame that it
/// starts on, or `TB_NONE` if `frame` is too old, or from before this machine joined or was repaired.
#[unsafe(no_mangle)]
extern "C" fn tb_session_play_kill_cam(
    kill_cam: Handle<tb_session>,
    frame: u32,
    before: f64,
    after: f64,
    first_frame: Maybe<u32>,
) -> tb_result {
    with(kill_cam, |session| {
        first_frame.find(|| {
            let (before, after) = (seconds("time before", before)?, seconds("time after", after)?);
            let cam = session.kill_cam()?;
            Ok(cam.play(frame, before, after).done()?.then(|| cam.frame()))
        })
    })
}

/// Stops a kill-cam early. It goes on keeping the last seconds.
#[unsafe(no_mangle)]
extern "C" fn tb_session_stop_kill_cam(kill_cam: Handle<tb_session>) -> tb_result {
    with(kill_cam, |session| session.kill_cam().map(KillCam::stop))
}
