//! Playing a recording.

use self_cell::self_cell;
use tickback::EventReport;
use tickback::view::View;
use tickback_net::replay::{Playback, Replay};

use super::{Metronome, Mode, News, Options, Picture, Progress};
use crate::fault::Fallible;
use crate::stage::{Scene, Sim};
use crate::state::State;

type ScenePlayback<'r> = Playback<'r, State>;

self_cell!(
    struct Reel {
        owner: Replay,
        #[not_covariant]
        dependent: ScenePlayback,
    }
);

pub struct Replaying {
    reel: Reel,
    view: View<'static, State>,
    metronome: Metronome,
    next_event_id: u64,
    /// The recording's checksums that playing has not reached yet, last first.
    checksums: Vec<(u32, u64)>,
    has_departed: bool,
}

impl Replaying {
    pub fn new(replay: Replay, scene: Scene, options: &Options) -> Fallible<Self> {
        let checksums = replay.checksums().rev().collect();
        let reel = Reel::try_new(replay, |replay| Playback::new(replay, scene))?;
        let view = reel.with_dependent(|_, playback| View::new(playback.sim(), options.feel))?;
        Ok(Self { reel, view, metronome: Metronome::default(), next_event_id: 0, checksums, has_departed: false })
    }

    /// Scripts can change with no change of version, so a replay is checked as it plays.
    fn check(&mut self, news: &mut Vec<News>) {
        let frame = self.sim().frame();
        while let Some((recorded_frame, recorded)) = self.checksums.pop_if(|&mut (recorded, _)| recorded <= frame) {
            if recorded_frame == frame
                && recorded != self.checksum()
                && !std::mem::replace(&mut self.has_departed, true)
            {
                news.push(News::Warned(format!(
                    "by frame {frame} the replay is not the match that was recorded: the scene or a script has changed"
                )));
            }
        }
    }
}

impl Mode for Replaying {
    fn update(&mut self, picture: &mut Picture) -> Fallible<Progress> {
        for _ in 0..self.metronome.advance(picture.elapsed.scaled, self.sim().tick_rate()) {
            let frame = self.sim().frame();
            let mut report = |key, event| {
                self.next_event_id += 1;
                picture.news.extend(EventReport::certain(self.next_event_id, key, frame, event).map(News::Event));
            };
            self.reel.with_dependent_mut(|_, playback| playback.step(&mut report))?;
            self.check(picture.news);
        }
        Ok(self.reel.with_dependent(|replay, playback| {
            let is_over = playback.frame() >= replay.last_frame();
            self.view.follow(
                playback.sim(),
                if is_over { 1.0 } else { self.metronome.fraction() },
                picture.elapsed.scaled,
            );
            if is_over { Progress::Finished } else { Progress::Playing }
        }))
    }

    fn sim(&self) -> &Sim {
        self.reel.with_dependent(|_, playback| playback.sim())
    }

    fn view(&self) -> &View<'static, State> {
        &self.view
    }

    fn checksum(&mut self) -> u64 {
        self.reel.with_dependent_mut(|_, playback| playback.checksum())
    }

    fn seek(&mut self, frame: u32) -> Fallible {
        self.view.reset();
        Ok(self.reel.with_dependent_mut(|replay, playback| {
            playback.seek(frame.clamp(replay.first_frame(), replay.last_frame()))
        })?)
    }
}
