//! A sample's last minute, to scrub through. It keeps every input and a snapshot twice a second, and reaches any other
//! frame by playing on from the snapshot before it.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use anyhow::Result;
use tickback::Simulation;

use super::catalogue::Sample;
use super::gallery::{Gallery, MouseAndKeys};
use super::host::Host;

const FRAMES_PER_SNAPSHOT: usize = 30;
const MAX_SNAPSHOTS: usize = 120;

/// A snapshot, and the inputs that were played after it.
struct Span {
    frame: u32,
    snapshot: Vec<u8>,
    inputs: Vec<MouseAndKeys>,
}

pub(super) struct History {
    sim: Simulation<'static, Gallery>,
    /// Oldest first, and never empty. Each starts where the one before ends.
    spans: VecDeque<Span>,
}

impl History {
    pub(super) fn new(sample: &'static Sample) -> Result<Self> {
        let mut history = Self { sim: Simulation::new(sample, (), 0)?, spans: VecDeque::new() };
        history.start_span()?;
        Ok(history)
    }

    /// The span that holds a frame, and how many of its inputs come before that frame.
    fn locate(&self, frame: u32) -> (usize, usize) {
        let age = (frame - self.spans[0].frame) as usize;
        (age / FRAMES_PER_SNAPSHOT, age % FRAMES_PER_SNAPSHOT)
    }

    fn start_span(&mut self) -> Result<()> {
        if self.spans.len() > MAX_SNAPSHOTS {
            self.spans.pop_front();
        }
        self.spans.push_back(Span { frame: self.sim.frame(), snapshot: self.sim.to_bytes()?, inputs: Vec::new() });
        Ok(())
    }
}

impl Host for History {
    fn sim(&self) -> &Simulation<'static, Gallery> {
        &self.sim
    }

    fn frames(&self) -> RangeInclusive<u32> {
        let last = &self.spans[self.spans.len() - 1];
        self.spans[0].frame..=last.frame + last.inputs.len() as u32
    }

    /// Forgets any frames that had followed the one shown.
    fn play(&mut self, input: MouseAndKeys) -> Result<()> {
        let (index, played) = self.locate(self.sim.frame());
        self.spans.truncate(index + 1);
        let inputs = &mut self.spans[index].inputs;
        inputs.truncate(played);
        inputs.push(input);
        self.sim.tick(&[Some(input)])?;
        if inputs.len() == FRAMES_PER_SNAPSHOT { self.start_span() } else { Ok(()) }
    }

    fn seek(&mut self, frame: u32) -> Result<()> {
        let (index, played) = self.locate(frame);
        let span = &self.spans[index];
        if !(span.frame..=frame).contains(&self.sim.frame()) {
            self.sim.load_bytes(&span.snapshot)?;
        }
        for &input in &span.inputs[(self.sim.frame() - span.frame) as usize..played] {
            self.sim.tick(&[Some(input)])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use tickback::vec2;

    use super::super::catalogue::find;
    use super::super::check::Script;
    use super::*;

    fn state(history: &History) -> Vec<u8> {
        history.sim.to_bytes().unwrap()
    }

    #[test]
    fn seeking_gives_each_frame_as_it_was_played_with_its_drags() {
        let (mut history, mut script) = (History::new(find("shapes").unwrap()).unwrap(), Script::new());
        let mut states = vec![state(&history)];
        for _ in 0..100 {
            history.play(script.next(history.sim())).unwrap();
            states.push(state(&history));
        }
        for frame in [99, 60, 59, 0, 7, 8, 75, 100] {
            history.seek(frame).unwrap();
            assert!(state(&history) == states[frame as usize], "frame {frame}");
        }
    }

    #[test]
    fn playing_on_from_the_past_replaces_what_followed() {
        let [mut rewound, mut straight] = [(); 2].map(|()| History::new(find("shapes").unwrap()).unwrap());
        let (idle, mut script) = (MouseAndKeys::default(), Script::new());
        (0..40).for_each(|_| rewound.play(idle).unwrap());
        (0..60).for_each(|_| rewound.play(script.next(rewound.sim())).unwrap());
        rewound.seek(40).unwrap();
        (0..25).for_each(|_| rewound.play(idle).unwrap());
        (0..65).for_each(|_| straight.play(idle).unwrap());
        assert_eq!(rewound.frames(), 0..=65);
        for frame in [50, 65, 61] {
            [&mut rewound, &mut straight].into_iter().for_each(|history| history.seek(frame).unwrap());
            assert!(state(&rewound) == state(&straight), "frame {frame}");
        }
    }

    #[test]
    fn only_the_last_minute_is_kept() {
        let mut history = History::new(find("sleep").unwrap()).unwrap();
        (0..3_910).for_each(|_| history.play(MouseAndKeys::default()).unwrap());
        assert_eq!(history.frames(), 300..=3_910);
        history.seek(300).unwrap();
        assert_eq!(history.sim().frame(), 300);
    }

    #[test]
    fn a_dragged_body_follows_the_pointer_and_falls_when_let_go() {
        let mut history = History::new(find("sleep").unwrap()).unwrap();
        let (body, start) = history.sim().world().bodies().last().map(|body| (body.id(), body.position())).unwrap();
        let mut hold = |pointer, button, frames| {
            let input = MouseAndKeys { pointer, button, ..MouseAndKeys::default() };
            (0..frames).for_each(|_| history.play(input).unwrap());
            history.sim().world().body(body).unwrap().position()
        };
        hold(start, true, 1);
        assert!(hold(vec2!(3, 9), true, 90).distance(vec2!(3, 9)).to_f32() < 0.2);
        assert!(hold(vec2!(3, 9), false, 60).y.to_f32() < 5.0);
    }
}
