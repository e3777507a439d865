//! Playing a recording.

use tickback::EventReport;
use tickback::view::View;
use tickback_net::replay::{Playback, Replay};

use crate::fault::Fallible;
use crate::{Hosted, Sim};
use crate::{Metronome, Mode, News, Options, Picture, Progress};

#[ouroboros::self_referencing]
struct Reel<G: Hosted> {
    replay: Replay,
    #[borrows(replay)]
    #[not_covariant]
    playback: Playback<'this, G>,
}

pub struct Replaying<G: Hosted> {
    reel: Reel<G>,
    view: View<'static, G>,
    metronome: Metronome,
    next_event_id: u64,
    /// The recording's checksums that playing has not reached yet, last first.
    checksums: Vec<(u32, u64)>,
    has_departed: bool,
}

impl<G: Hosted> Replaying<G> {
    pub fn new(replay: Replay, assets: G::Assets, options: &Options) -> Fallible<Self> {
        let checksums = replay.checksums().rev().collect();
        let reel = Reel::try_new(replay, |replay| Playback::new(replay, assets))?;
        let view = reel.with_playback(|playback| View::new(playback.sim(), options.feel))?;
        Ok(Self { reel, view, metronome: Metronome::default(), next_event_id: 0, checksums, has_departed: false })
    }

    /// Scripts can change with no change of version, so a replay is checked as it plays.
    fn check(&mut self, news: &mut Vec<News<G::Event>>) {
        if self.reel.with_playback(|playback| playback.mismatch().is_some())
            && !std::mem::replace(&mut self.has_departed, true)
        {
            news.push(News::Warned("the replay is of another game or version, and may play differently".into()));
        }
        let frame = self.sim().frame();
        while let Some((recorded_frame, recorded)) = self.checksums.pop_if(|&mut (recorded, _)| recorded <= frame) {
            if recorded_frame == frame
                && recorded != self.checksum()
                && !std::mem::replace(&mut self.has_departed, true)
            {
                news.push(News::Warned(format!(
                    "by frame {frame} the replay is not the match that was recorded: the level or the rules have changed"
                )));
            }
        }
    }
}

impl<G: Hosted> Mode<G> for Replaying<G> {
    fn update(&mut self, picture: &mut Picture<G>) -> Fallible<Progress> {
        for _ in 0..self.metronome.advance(picture.elapsed.scaled, self.sim().tick_rate()) {
            let frame = self.sim().frame();
            let mut report = |key, event| {
                self.next_event_id += 1;
                picture.news.extend(EventReport::certain(self.next_event_id, key, frame, event).map(News::Event));
            };
            self.reel.with_playback_mut(|playback| playback.step(&mut report))?;
            self.check(picture.news);
        }
        Ok(self.reel.with_playback(|playback| {
            let is_over = playback.frame() >= playback.replay().last_frame();
            self.view.follow(
                playback.sim(),
                if is_over { 1.0 } else { self.metronome.fraction() },
                picture.elapsed.scaled,
            );
            if is_over { Progress::Finished } else { Progress::Playing }
        }))
    }

    fn sim(&self) -> &Sim<G> {
        self.reel.with_playback(|playback| playback.sim())
    }

    fn view(&self) -> &View<'static, G> {
        &self.view
    }

    fn checksum(&mut self) -> u64 {
        self.reel.with_playback_mut(|playback| playback.checksum())
    }

    fn seek(&mut self, frame: u32) -> Fallible {
        self.view.reset();
        Ok(self.reel.with_playback_mut(|playback| {
            let replay = playback.replay();
            playback.seek(frame.clamp(replay.first_frame(), replay.last_frame()))
        })?)
    }
}
