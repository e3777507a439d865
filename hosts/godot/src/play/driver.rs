//! The phases of a match, and the work of each picture.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use godot::prelude::*;

use super::meeting::Terms;
use super::{Company, Elapsed, Meeting, Mode, News, Options, Picture, Progress, Request};
use crate::fault::{Fallible, Fault};
use crate::stage::{Rules, Scene, Setup, Stage};

#[derive(Default)]
enum Phase {
    #[default]
    Idle,
    Refused(Fault),
    Meeting(Meeting, Options),
    /// The scene has had one picture in which to load the level that the terms name.
    Loading(Terms, Options),
    Playing(Box<dyn Mode>),
}

/// Scripts run while it updates and may ask about the match, so each part is borrowed on its own.
#[derive(Default)]
pub struct Driver {
    phase: RefCell<Phase>,
    /// It outlives its mode, so that the last frame stays on screen.
    stage: RefCell<Option<Rc<Stage>>>,
    pub summary: RefCell<Summary>,
}

#[derive(Clone, Default)]
pub struct Summary {
    pub progress: Progress,
    pub frame: u32,
    pub company: Company,
}

impl Driver {
    pub fn stage(&self) -> Option<Rc<Stage>> {
        self.stage.borrow().clone()
    }

    fn phase(&self) -> Fallible<std::cell::RefMut<'_, Phase>> {
        self.phase.try_borrow_mut().map_err(|_| Fault::new("it cannot be called during a tick"))
    }

    pub fn with_mode<R>(&self, act: impl FnOnce(&mut dyn Mode) -> Fallible<R>) -> Fallible<R> {
        match &mut *self.phase()? {
            Phase::Playing(mode) => act(&mut **mode),
            _ => Err(Fault::new("no match is being played")),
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
        if !self.with_mode(|mode| Ok(is_finished || mode.company().code.is_empty()))? {
            return Err(Fault::new("the room's match has not finished"));
        }
        let Phase::Playing(mode) = std::mem::take(&mut *self.phase()?) else { return Ok(()) };
        let refusal = || Phase::Refused(Fault::new("only an offline match or a room has a rematch"));
        self.enter(mode.rematch().map_or_else(refusal, |meeting| Phase::Meeting(meeting, options)))
    }

    fn enter(&self, phase: Phase) -> Fallible {
        self.strike();
        *self.phase()? = phase;
        self.summary.replace(Summary { progress: Progress::Waiting, ..Summary::default() });
        Ok(())
    }

    /// Tells the others, and leaves the scene as it stands.
    pub fn disconnect(&self) -> Fallible {
        if let Phase::Playing(mut mode) = std::mem::take(&mut *self.phase()?) {
            self.stage().inspect(|stage| stage.fail(Fault::new("the match was left")));
            mode.leave();
        }
        self.summary.take();
        Ok(())
    }

    pub fn leave(&self) -> Fallible {
        self.disconnect()?;
        self.strike();
        Ok(())
    }

    fn strike(&self) {
        self.stage.take().inspect(|stage| stage.strike());
    }

    /// Does one picture's work. `build` reads the scene, and `pointer` is the mouse in the match's frame.
    pub fn update(
        &self,
        elapsed: Elapsed,
        pointer: Vector2,
        build: impl FnOnce() -> Fallible<(Gd<Node>, Rules)>,
    ) -> Vec<News> {
        let (Ok(mut phase), mut news) = (self.phase(), Vec::new()) else { return Vec::new() };
        let next = match std::mem::take(&mut *phase) {
            Phase::Idle => return news,
            Phase::Refused(fault) => Err(fault),
            Phase::Meeting(meeting, options) => self.gather(meeting, options, elapsed.real, &mut news),
            Phase::Loading(terms, options) => self.load(terms, &options, build).map(Phase::Playing),
            Phase::Playing(mut mode) => {
                self.play(&mut *mode, elapsed, pointer, &mut news).map(|()| Phase::Playing(mode))
            }
        };
        let stage = self.stage();
        news.extend(stage.iter().flat_map(|stage| stage.watchdog.take_news()).map(News::Warned));
        match next {
            Ok(next) => *phase = next,
            Err(fault) => {
                self.summary.borrow_mut().progress = Progress::Failed;
                news.push(News::Failed(stage.and_then(|stage| stage.failure()).unwrap_or(fault).0));
            }
        }
        news
    }

    fn note_company(&self, company: Company, news: &mut Vec<News>) {
        let mut summary = self.summary.borrow_mut();
        if !company.code.is_empty() && summary.company != company {
            news.push(News::RoomChanged);
        }
        summary.company = company;
    }

    fn gather(&self, meeting: Meeting, options: Options, elapsed: Duration, news: &mut Vec<News>) -> Fallible<Phase> {
        let meeting = meeting.update(&options, elapsed)?;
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
        build: impl FnOnce() -> Fallible<(Gd<Node>, Rules)>,
    ) -> Fallible<Box<dyn Mode>> {
        let (root, rules) = build()?;
        let stage = Stage::new(root, rules, Setup::unpack(&terms.setup).1.clone())?;
        self.stage.replace(Some(stage.clone()));
        terms.start(Scene(stage), options)
    }

    fn play(&self, mode: &mut dyn Mode, elapsed: Elapsed, pointer: Vector2, news: &mut Vec<News>) -> Fallible {
        let stage = mode.sim().assets().0.clone();
        stage.begin_picture();
        let pads = |player| stage.rules.actions.sample(player, pointer);
        let mut reports = Vec::new();
        let progress = mode.update(&mut Picture { elapsed, pads: &pads, news: &mut reports });
        let shown = stage.failure().map_or_else(|| stage.end_picture(mode.sim(), mode.view()), Err);
        self.note_company(mode.company(), news);
        let mut summary = self.summary.borrow_mut();
        summary.frame = mode.sim().frame();
        let has_begun = matches!(progress, Ok(Progress::Playing | Progress::Finished));
        if has_begun && summary.progress == Progress::Waiting {
            summary.progress = Progress::Playing;
            news.push(News::Started);
        }
        news.extend(reports);
        let progress = progress.and_then(|progress| shown.map(|()| progress))?;
        if has_begun && std::mem::replace(&mut summary.progress, progress) != progress && progress == Progress::Finished
        {
            news.push(News::Finished);
        }
        Ok(())
    }
}
