//! Joins a session to a view: the input preview, smoothing and live statistics in one call for each picture.

use std::time::Duration;

use tickback::view::{Feel, View, Visible};
use tickback::{Inputs, Preview, SimError, Simulation};

use super::{Monitor, Observer, Participant};
use crate::replay::Rows;
use crate::{NetError, Status};

/// All that a renderer needs for one picture.
#[non_exhaustive]
pub struct Picture<G> {
    /// Where to draw everything.
    pub view: View<'static, G>,
    /// How the connection and the corrections have been lately.
    pub monitor: Monitor,
}

impl<G: Clone> Clone for Picture<G> {
    fn clone(&self) -> Self {
        Self { view: self.view.clone(), monitor: self.monitor.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.view.clone_from(&source.view);
        self.monitor.clone_from(&source.monitor);
    }
}

/// Turns a [`Session`](crate::Session) or a [`Client`](crate::Client) into [`Picture`]s. It only reads them.
pub struct Presenter<G: Visible> {
    picture: Picture<G>,
    /// Built when it is first needed.
    preview: Option<Preview<'static, Simulation<'static, G>>>,
    /// The frame, the count of rollbacks and the input delay for which the preview was played.
    previewed: Option<(u32, u64, usize)>,
    /// The inputs of the preview so far, for a recording.
    rows: Rows,
}

impl<G: Visible> Presenter<G> {
    /// A presenter for one match, showing `sim` as it stands.
    pub fn new(sim: &Simulation<G>, feel: Feel) -> Result<Self, NetError> {
        let view = View::new(sim, feel).map_err(SimError::from)?;
        Ok(Self {
            picture: Picture { view, monitor: Monitor::new() },
            preview: None,
            previewed: None,
            rows: Rows::default(),
        })
    }

    /// Call it after each [`Participant::update`], with the same `elapsed`.
    pub fn update(
        &mut self,
        session: &(impl Participant<Sim = Simulation<'static, G>> + ?Sized),
        elapsed: Duration,
    ) -> Result<&Picture<G>, NetError> {
        if self.picture.view.feel().hides_input_delay() {
            self.look_ahead(session)?;
        }
        let fraction = if session.status() == Status::Playing { session.tick_fraction() } else { 1.0 };
        let Picture { view, monitor } = &mut self.picture;
        view.update(session.timeline(), self.preview.as_ref(), fraction, elapsed);
        monitor.record(&session.stats(), view.stats().correction, elapsed);
        Ok(&self.picture)
    }

    /// What the last update gave.
    pub fn picture(&self) -> &Picture<G> {
        &self.picture
    }

    /// As [`View::set_feel`].
    pub fn set_feel(&mut self, feel: Feel) {
        self.picture.view.set_feel(feel);
    }

    fn look_ahead(
        &mut self,
        session: &(impl Participant<Sim = Simulation<'static, G>> + ?Sized),
    ) -> Result<(), SimError> {
        let sim = session.sim();
        let held = |seat| (0..).map_while(|index| session.buffered_input(seat, index)).count();
        let delay = (0..sim.layout().seats()).map(held).max().unwrap_or(0);
        let now = Some((session.frame(), session.stats().rollbacks, delay));
        if self.previewed == now {
            return Ok(());
        }
        let mut preview = match self.preview.take().filter(|preview| preview.capacity() >= delay) {
            Some(preview) => preview,
            None => Preview::new(Simulation::new(sim.assets().clone(), sim.setup().clone(), sim.seed())?, delay)?,
        };
        self.rows.truncate(0);
        // The preview meets a local input before the match does, so it is here that such an input would crash.
        let play = |spare: &mut Simulation<G>, inputs: Inputs| {
            let mut tick = |_| spare.advance(inputs, &mut |_, _| ());
            let Some(recorder) = session.recorder() else { return tick(session.timeline()) };
            self.rows.push(inputs);
            recorder.guard(session.timeline(), self.rows.iter(), tick)
        };
        preview.update_through(session.timeline(), |seat, ahead| session.buffered_input(seat, ahead), play)?;
        (self.preview, self.previewed) = (Some(preview), now);
        Ok(())
    }
}

impl<G: Visible + Send, P: Participant<Sim = Simulation<'static, G>>> Observer<P> for Presenter<G> {
    type Picture = Picture<G>;

    fn observe(&mut self, session: &P, elapsed: Duration) -> Result<&Picture<G>, NetError> {
        self.update(session, elapsed)
    }
}
