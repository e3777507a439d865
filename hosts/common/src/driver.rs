//! The phases of a match, and the work of each picture.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tickback::script::Value;

use crate::fault::{Fallible, Fault};
use crate::meeting::Terms;
use crate::{Company, Elapsed, Meeting, Mode, News, Options, Picture, Progress, Request};
use crate::{Hosted, Setup};

#[derive(Default)]
enum Phase<G: Hosted> {
    #[default]
    Idle,
    Refused(Fault),
    Meeting(Meeting, Options),
    /// The script has had one picture in which to load the level that the terms name.
    Loading(Terms, Options),
    Playing(Box<dyn Mode<G>>, Options),
}

/// Scripts run while it updates and may ask about the match, so each part is borrowed on its own.
pub struct Driver<G: Hosted> {
    phase: RefCell<Phase<G>>,
    /// They outlive their mode, so that the last frame stays on screen.
    assets: RefCell<Option<G::Assets>>,
    pub summary: RefCell<Summary>,
}

#[derive(Clone, Default)]
pub struct Summary {
    pub progress: Progress,
    /// Whether it has played, and is now taking the state of the others.
    pub is_catching_up: bool,
    /// Whether it has no terms yet: it waits for the room to start, or for the others to want a rematch.
    pub is_meeting: bool,
    pub frame: u32,
    pub company: Company,
}

impl<G: Hosted> Default for Driver<G> {
    fn default() -> Self {
        Self { phase: RefCell::new(Phase::Idle), assets: RefCell::new(None), summary: RefCell::default() }
    }
}

impl<G: Hosted> Driver<G> {
    pub fn assets(&self) -> Option<G::Assets> {
        self.assets.borrow().clone()
    }

    fn phase(&self) -> Fallible<std::cell::RefMut<'_, Phase<G>>> {
        self.phase.try_borrow_mut().map_err(|_| Fault::new("it cannot be called during a tick"))
    }

    pub fn with_mode<R>(&self, act: impl FnOnce(&mut dyn Mode<G>) -> Fallible<R>) -> Fallible<R> {
        match &mut *self.phase()? {
            Phase::Playing(mode, _) => act(&mut **mode),
            _ => Err(Fault::new("the match has no frame: it has not begun, or has failed or been left")),
        }
    }

    /// A request that is wrong is reported by the next update, as any other failure is.
    pub fn begin(&self, request: Fallible<(Request, Options)>) -> Fallible {
        self.disconnect()?;
        self.enter(
            request
                .map_or_else(Phase::Refused, |(request, options)| Phase::Meeting(Meeting::Requested(request), options)),
        )
    }

    pub fn rematch(&self, options: Options) -> Fallible {
        let is_finished = self.summary.borrow().progress == Progress::Finished;
        if !self.with_mode(|mode| Ok(mode.has_rematch()))? {
            return Err(Fault::new("only an offline match or a room has a rematch"));
        } else if !self.with_mode(|mode| Ok(is_finished || mode.company().code.is_empty()))? {
            return Err(Fault::new("the room's match has not finished"));
        }
        let Phase::Playing(mode, _) = std::mem::take(&mut *self.phase()?) else { return Ok(()) };
        self.enter(mode.rematch().map_or(Phase::Idle, |meeting| Phase::Meeting(meeting, options)))
    }

    fn enter(&self, phase: Phase<G>) -> Fallible {
        self.clear();
        *self.phase()? = phase;
        self.summary.replace(Summary { progress: Progress::Waiting, ..Summary::default() });
        Ok(())
    }

    /// Tells the others, and leaves the last frame on screen.
    pub fn disconnect(&self) -> Fallible {
        if let Phase::Playing(mut mode, _) = std::mem::take(&mut *self.phase()?) {
            quit(&mut *mode);
        }
        self.summary.take();
        Ok(())
    }

    pub fn leave(&self) -> Fallible {
        self.disconnect()?;
        self.clear();
        Ok(())
    }

    fn clear(&self) {
        self.assets.take().inspect(G::clear);
    }

    /// Does one picture's work. `sample` reads the input of the first, second or later player at this machine, and
    /// `build` makes the assets for a setup.
    pub fn update(
        &self,
        elapsed: Elapsed,
        sample: &dyn Fn(&G::Assets, usize) -> G::Input,
        build: impl FnOnce(&Value) -> Fallible<G::Assets>,
    ) -> Vec<News<G::Event>> {
        let (Ok(mut phase), mut news) = (self.phase(), Vec::new()) else {
            // In WebAssembly, a script's stack overflow unwinds through a call without ending its borrow.
            self.summary.borrow_mut().progress = Progress::Failed;
            return vec![News::Failed("a call into the match never returned, as after a stack overflow".into())];
        };
        let work = AssertUnwindSafe(|| match std::mem::take(&mut *phase) {
            Phase::Idle => Ok(Phase::Idle),
            Phase::Refused(fault) => Err(fault),
            Phase::Meeting(meeting, options) => self.gather(meeting, options, elapsed.real, &mut news),
            Phase::Loading(terms, options) => {
                self.load(terms, &options, build).map(|mode| Phase::Playing(mode, options))
            }
            Phase::Playing(mode, options) if mode.is_stranded() => {
                self.clear();
                Ok(mode.rematch().map_or(Phase::Idle, |meeting| Phase::Meeting(meeting, options)))
            }
            Phase::Playing(mut mode, options) => {
                let played = self.play(&mut *mode, elapsed, sample, &mut news);
                played.inspect_err(|_| quit(&mut *mode)).map(|()| Phase::Playing(mode, options))
            }
        });
        let next =
            catch_unwind(work).unwrap_or_else(|_| Err(Fault::new("Tickback itself failed; the log has the cause")));
        // A warning often names the cause of what follows.
        news.splice(..0, self.assets().iter().flat_map(G::take_warnings).map(News::Warned));
        self.summary.borrow_mut().is_meeting = matches!(next, Ok(Phase::Meeting(..)));
        match next {
            Ok(next) => *phase = next,
            Err(fault) => {
                self.summary.borrow_mut().progress = Progress::Failed;
                news.push(News::Failed(fault.0));
            }
        }
        news
    }

    fn note_company(&self, company: Company, news: &mut Vec<News<G::Event>>) {
        let mut summary = self.summary.borrow_mut();
        if !company.code.is_empty() && summary.company != company {
            news.push(News::RoomChanged);
        }
        summary.company = company;
    }

    fn gather(
        &self,
        meeting: Meeting,
        options: Options,
        elapsed: Duration,
        news: &mut Vec<News<G::Event>>,
    ) -> Fallible<Phase<G>> {
        let meeting = meeting.update::<G>(&options, elapsed)?;
        self.note_company(meeting.company(&options), news);
        Ok(match meeting {
            Meeting::Agreed(terms) => {
                let setup = Setup::unpack(&terms.setup).1;
                news.push(News::Loading(setup.clone()));
                Phase::Loading(terms, options)
            }
            meeting => Phase::Meeting(meeting, options),
        })
    }

    pub fn seek(&self, frame: u32) -> Fallible {
        self.with_mode(|mode| {
            mode.seek(frame)?;
            self.summary.borrow_mut().frame = mode.sim().frame();
            Ok(())
        })
    }

    pub fn start_room(&self) -> Fallible {
        match &mut *self.phase()? {
            Phase::Meeting(Meeting::Room(room), _) => Ok(room.start()?),
            _ => Err(Fault::new("no room is waiting for players")),
        }
    }

    fn load(
        &self,
        terms: Terms,
        options: &Options,
        build: impl FnOnce(&Value) -> Fallible<G::Assets>,
    ) -> Fallible<Box<dyn Mode<G>>> {
        let assets = build(Setup::unpack(&terms.setup).1)?;
        self.assets.replace(Some(assets.clone()));
        terms.start(assets.clone(), options).map_err(|fault| G::failure(&assets).unwrap_or(fault))
    }

    fn play(
        &self,
        mode: &mut dyn Mode<G>,
        elapsed: Elapsed,
        sample: &dyn Fn(&G::Assets, usize) -> G::Input,
        news: &mut Vec<News<G::Event>>,
    ) -> Fallible {
        let assets = mode.sim().assets().clone();
        G::begin_picture(&assets);
        let pads = |player| sample(&assets, player);
        let mut reports = Vec::new();
        let progress = mode.update(&mut Picture { elapsed, pads: &pads, news: &mut reports });
        let shown = G::failure(&assets).map_or_else(|| G::end_picture(mode.sim(), mode.view()), Err);
        self.note_company(mode.company(), news);
        let mut summary = self.summary.borrow_mut();
        summary.frame = mode.sim().frame();
        let has_begun = matches!(progress, Ok(Progress::Playing | Progress::Finished));
        if has_begun && summary.progress == Progress::Waiting {
            summary.progress = Progress::Playing;
            news.push(News::Started);
        }
        news.extend(reports);
        let progress = shown.and(progress)?;
        summary.is_catching_up = !has_begun && summary.progress != Progress::Waiting;
        if has_begun && std::mem::replace(&mut summary.progress, progress) != progress && progress == Progress::Finished
        {
            news.push(News::Finished);
        }
        Ok(())
    }
}

fn quit<G: Hosted>(mode: &mut dyn Mode<G>) {
    G::abandon(mode.sim().assets());
    mode.leave();
}
