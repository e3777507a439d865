//! Smoothing: where to draw things between ticks, with each rollback's correction faded out. It changes no result.

use std::time::Duration;

use tickback::view::{Feel, Remote, View};
use tickback::{Fx, MAX_SEATS};
use tickback_ffi::glue::{Buffer, Def, Done, Fill, Handle, Maybe, Out};
use tickback_ffi::*;
use tickback_net::Presenter;

use super::reading::TB_NO_SEAT;
use super::stage::{Stage, with};
use super::tb_session;
use crate::game::Hosted;
use crate::{Refusal, seconds};

/// How a session is drawn. Each machine may have its own, and may change it at any time.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_feel {
    size: u32,
    /// Draws between the last two ticks, which trails the newest by up to one. Default true.
    interpolate: tb_bool,
    /// The seconds in which a correction fades to half. Zero switches smoothing off. Default 0.2.
    half_life: f64,
    /// A body that would be drawn further than this from where it belongs snaps there. Default 4 m.
    snap_distance: tb_fx,
    /// A bit for each remote seat whose bodies are drawn between confirmed ticks: never corrected, but late.
    confirmed_seats: u64,
    /// Draws the bodies of local seats as if there were no input delay, at the cost of more ticks.
    hide_input_delay: tb_bool,
    reserved: u32,
}

impl Default for tb_feel {
    fn default() -> Self {
        let snap_distance = Fx::from_int(4).to_bits();
        Self {
            size: 0,
            interpolate: 1,
            half_life: 0.2,
            snap_distance,
            confirmed_seats: 0,
            hide_input_delay: 0,
            reserved: 0,
        }
    }
}

impl tb_feel {
    fn feel(self) -> Done<Feel> {
        let feel = (Feel::new().half_life(seconds("half-life", self.half_life)?))
            .interpolate(self.interpolate != 0)
            .snap_distance(Fx::from_bits(self.snap_distance))
            .hide_input_delay(self.hide_input_delay != 0);
        let late = (0..MAX_SEATS).filter(|seat| self.confirmed_seats >> seat & 1 == 1);
        Ok(late.fold(feel, |feel, seat| feel.remote(seat, Remote::Confirmed)))
    }
}

enum Painter {
    Predicting(Box<Presenter<Hosted>>),
    /// For a server or a replay, which never roll back.
    Following(Box<View<'static, Hosted>>),
}

#[derive(Default)]
pub(super) struct Screen {
    feel: Feel,
    /// Made when a picture is first asked for, so that a server with no window pays nothing.
    painter: Option<Painter>,
}

impl Screen {
    pub(super) fn forget(&mut self) {
        self.painter = None;
    }

    pub(super) fn update(&mut self, stage: &Stage, elapsed: Duration) -> Done {
        match (&mut self.painter, stage) {
            (Some(Painter::Predicting(presenter)), Stage::Peer(peer)) => {
                _ = presenter.update(&**peer, elapsed).done()?
            }
            (Some(Painter::Predicting(presenter)), Stage::Client(own)) => {
                _ = presenter.update(&**own, elapsed).done()?
            }
            (Some(Painter::Following(view)), Stage::Server(server)) => view.follow(server.sim(), 1.0, elapsed),
            (Some(Painter::Following(view)), Stage::Replay(watch)) => {
                view.follow(watch.sim(), watch.fraction(), elapsed)
            }
            _ => (),
        }
        Ok(())
    }

    fn view<'a>(&'a mut self, stage: &'a Stage) -> Done<Option<&'a View<'static, Hosted>>> {
        if let Stage::KillCam(cam) = stage {
            return Ok(Some(cam.view()));
        }
        let Some(sim) = stage.sim() else { return Ok(None) };
        if self.painter.is_none() {
            self.painter = Some(match stage {
                Stage::Peer(_) | Stage::Client(_) => Painter::Predicting(Presenter::new(sim, self.feel).done()?.into()),
                _ => Painter::Following(View::new(sim, self.feel)?.into()),
            });
        }
        Ok(self.painter.as_ref().map(|painter| match painter {
            Painter::Predicting(presenter) => &presenter.picture().view,
            Painter::Following(view) => &**view,
        }))
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_feel_init(feel: Fill<tb_feel>, size: usize) -> tb_result {
    feel.init(size)
}

/// Changes how it is drawn, from the next update on.
#[unsafe(no_mangle)]
extern "C" fn tb_session_set_feel(session: Handle<tb_session>, feel: Def<tb_feel>) -> tb_result {
    with(session, |tb_session { screen, stage, .. }| {
        screen.feel = feel.get()?.feel()?;
        if let Stage::KillCam(cam) = stage {
            cam.set_feel(screen.feel);
        }
        match &mut screen.painter {
            Some(Painter::Predicting(presenter)) => presenter.set_feel(screen.feel),
            Some(Painter::Following(view)) => view.set_feel(screen.feel),
            None => (),
        }
        Ok(())
    })
}

/// Where to draw every body as of the last update, in order of index. Before the match begins there are none.
#[unsafe(no_mangle)]
extern "C" fn tb_session_poses(
    session: Handle<tb_session>,
    poses: Buffer<tb_pose>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    with(session, |session| {
        let bodies = session.screen.view(&session.stage)?.into_iter().flat_map(View::bodies);
        poses.fill(capacity, count, bodies.map(|body| tb_pose::new(body.id, body.tag, body.position, body.angle)))
    })
}

/// Where to draw every projectile as of the last update, from the lowest `order` to the highest.
#[unsafe(no_mangle)]
extern "C" fn tb_session_projectile_poses(
    session: Handle<tb_session>,
    poses: Buffer<tb_projectile_pose>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    with(session, |session| {
        let all = session.screen.view(&session.stage)?.into_iter().flat_map(View::projectiles);
        poses.fill(capacity, count, all)
    })
}

/// The moment at which a seat's bodies are drawn, in frames; with `TB_NO_SEAT`, that of the bodies that nobody owns. A
/// player who shoots can send it in their input, as the `tb_moment` that they saw. That counts steps, so a game that does
/// not step once a tick must convert.
#[unsafe(no_mangle)]
extern "C" fn tb_session_view_time(session: Handle<tb_session>, seat: u32, time: Maybe<f64>) -> tb_result {
    with(session, |session| {
        let seat = (seat != TB_NO_SEAT).then(|| session.seat(seat)).transpose()?;
        time.find(|| Ok(session.screen.view(&session.stage)?.map(|view| view.time(seat))))
    })
}
