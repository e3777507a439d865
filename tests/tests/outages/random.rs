//! The seeded simulator: plays each [`Story`] to its end.
//!
//! `TICKBACK_LONG=1` plays 2,000 seeds instead of a sample, and `TICKBACK_SEED=n` plays one and prints it.

use std::collections::BTreeMap;
use std::env;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tickback_net::*;

use crate::causes::*;
use crate::machine::{Machine, Program};
use crate::network::*;
use crate::rig::*;
use crate::story::*;
use crate::tally::TallySim;

const SAMPLE: u64 = 120;
/// Every machine must be over within this and twice the match's length of the last fault's beginning or healing. It
/// covers a queue that takes 32 s to drain, a machine that waits 30 s for one that waits 30 s, and the wait at the end.
const PATIENCE: Duration = Duration::from_secs(110);

#[derive(Clone)]
enum Phase {
    Waiting,
    DueAt(Duration),
    Began(Range<Duration>),
}

struct Run<'a> {
    story: &'a Story,
    rig: Rig,
    /// Of each incident.
    phases: Vec<Phase>,
    changed_at: Duration,
    /// When the first machine reached its last frame.
    ended_at: Option<Duration>,
}

impl<'a> Run<'a> {
    fn new(story: &'a Story) -> Self {
        let (rig, phases) = (Rig::new(story.plan.clone()), vec![Phase::Waiting; story.incidents.len()]);
        let mut run = Self { story, rig, phases, changed_at: Duration::ZERO, ended_at: None };
        run.apply_faults();
        run
    }

    fn begun(&self) -> Vec<(&'a Incident, Range<Duration>)> {
        let begun = |(incident, phase): (_, &Phase)| match phase {
            Phase::Began(span) => Some((incident, span.clone())),
            _ => None,
        };
        self.story.incidents.iter().zip(&self.phases).filter_map(begun).collect()
    }

    /// The frames of the match that the server, or the peer that is furthest on, has played.
    fn progress(&self) -> u32 {
        let played = |machine: &Machine<TallySim>| match self.story.plan.end_at {
            Some(_) => machine.frame(),
            None => {
                let last_pick = machine.sim().game().picks.get(self.story.plan.stage.seats - 1);
                last_pick.map_or(0, |(frame, ..)| machine.frame() - frame)
            }
        };
        match self.story.plan.mode {
            Mode::Peers => self.rig.machines.iter().map(played).max().unwrap(),
            Mode::Server => played(&self.rig.machines[self.rig.hub()]),
        }
    }

    /// Begins and heals the incidents that are due.
    fn advance_story(&mut self) {
        let (now, progress) = (self.rig.now, self.progress());
        self.ended_at = self.ended_at.or((progress >= self.story.frames).then_some(now));
        for (incident, phase) in self.story.incidents.iter().zip(&mut self.phases) {
            let can_begin = incident.machine < self.rig.machines.len() || matches!(incident.what, Happening::Join(_));
            if matches!(phase, Phase::Waiting) && progress >= incident.frame && can_begin {
                *phase = Phase::DueAt(now + incident.delay);
            }
            if matches!(phase, Phase::DueAt(at) if *at == now) {
                *phase = Phase::Began(now..incident.lasts.map_or(Duration::MAX, |lasts| now + lasts));
                match incident.what {
                    Happening::Join(seat) => assert_eq!(self.rig.join(seat), incident.machine),
                    Happening::Move => self.rig.host(incident.machine).change_address(),
                    _ => {}
                }
            }
            if matches!(phase, Phase::Began(span) if span.start == now || span.end == now) {
                self.changed_at = now;
            }
        }
        if self.changed_at == now {
            self.apply_faults();
        }
    }

    /// Sets every machine afresh, so that faults may overlap.
    fn apply_faults(&mut self) {
        let begun = self.begun();
        let rig = &mut self.rig;
        rig.heal();
        for (index, hardware) in self.story.hardware.iter().enumerate().take(rig.machines.len()) {
            rig.set_sleep(index, None);
            let machine = &mut rig.machines[index];
            (machine.period, machine.clock_rate, machine.clamp) = (hardware.period, hardware.clock_rate, Duration::MAX);
            let host = &mut *rig.host(index);
            (host.uplink.bottleneck, host.downlink.bottleneck) = (hardware.uplink, hardware.downlink);
            (host.socket_bytes, host.errors_per_datagram) = (hardware.socket_bytes, hardware.errors_per_datagram);
        }
        let now = rig.now;
        for (&Incident { machine: index, ref what, .. }, _) in begun.into_iter().filter(|(_, span)| span.contains(&now))
        {
            match *what {
                Happening::Cut(ref paths) => rig.network().cuts.extend(paths),
                Happening::Sleep(sleep) => rig.set_sleep(index, Some(sleep)),
                Happening::Choke(way, narrow) => {
                    let Host { uplink, downlink, .. } = &mut *rig.host(index);
                    uplink.bottleneck = if way == Way::Down { uplink.bottleneck } else { Some(narrow) };
                    downlink.bottleneck = if way == Way::Up { downlink.bottleneck } else { Some(narrow) };
                }
                Happening::Slow(clamp) => {
                    (rig.machines[index].period, rig.machines[index].clamp) = (SECOND, clamp.unwrap_or(Duration::MAX));
                }
                Happening::Join(_) | Happening::Move => {}
            }
        }
    }

    /// What the programs do besides updating: players pick until the game has begun, and a server waits only 5 s for
    /// its players.
    fn act(&mut self) {
        let (stage, now) = (&self.story.plan.stage, self.rig.now);
        for machine in self.rig.machines.iter_mut().filter(|machine| machine.is_running()) {
            let awaits_picks = stage.rounds.is_some() && machine.sim().game().picks.len() < stage.seats;
            match (&mut machine.program, machine.seat, machine.status) {
                (Program::Server(server), _, Status::Connecting) if now >= 5 * SECOND => server.start(),
                (_, Some(seat), Status::Playing) if awaits_picks => {
                    machine.participant().send_command_bytes(seat, &[1]).unwrap();
                }
                _ => {}
            }
        }
    }

    /// Whether a machine is running, or will wake.
    fn is_live(&self, index: usize) -> bool {
        let is_gone = |(incident, phase): (&Incident, &Phase)| {
            let is_last_sleep = matches!(incident.what, Happening::Sleep(_)) && incident.lasts.is_none();
            incident.machine == index && is_last_sleep && matches!(phase, Phase::Began(_))
        };
        let machine = &self.rig.machines[index];
        machine.is_running()
            || !(machine.status.is_over() || self.story.incidents.iter().zip(&self.phases).any(is_gone))
    }

    fn all_must_finish(&self) -> bool {
        all_must_finish(self.story.plan.mode, self.begun(), self.ended_at.unwrap_or(Duration::MAX - SECOND))
    }

    fn play(&mut self) {
        let (bound, mut is_judged) = (PATIENCE + 2 * self.story.length(), vec![false; self.story.hardware.len()]);
        while (0..self.rig.machines.len()).any(|index| self.is_live(index)) {
            let is_in_time = self.rig.now - self.changed_at < bound;
            assert!(is_in_time, "a machine is not over {bound:?} after the last change");
            self.advance_story();
            if self.rig.now.subsec_millis().is_multiple_of(500) {
                self.act();
            }
            self.rig.step();
            for (index, machine) in self.rig.machines.iter().enumerate() {
                if machine.status.is_over() && !std::mem::replace(&mut is_judged[index], true) {
                    assert_cause_is_true(&self.rig, index, self.ended_at);
                }
            }
        }
        let results = self.rig.results();
        assert!(results.len() <= 1, "{} results are `Finished`: {results:x?}", results.len());
        let all_finished = self.rig.machines.iter().all(|machine| machine.status == Status::Finished);
        assert!(all_finished || !self.all_must_finish(), "every fault healed in time, but not every machine finished");
    }

    fn describe(&self) -> String {
        let line = |(incident, span): (&Incident, Range<Duration>)| {
            let lasts = incident.lasts.map_or("for good".into(), |lasts| format!("for {lasts:?}"));
            format!("\nat {:.2?} {lasts}, machine {}: {:?}", span.start, incident.machine, incident.what)
        };
        format!("{}{}{}", self.story, self.begun().into_iter().map(line).collect::<String>(), self.rig.describe())
    }
}

struct Outcome {
    seed: u64,
    has_failed: bool,
    /// What it adds to the tally.
    labels: Vec<String>,
}

fn play(seed: u64, is_printed: bool) -> Outcome {
    let story = Story::new(seed);
    let mut run = Run::new(&story);
    let has_failed = catch_unwind(AssertUnwindSafe(|| run.play())).is_err();
    if has_failed || is_printed {
        println!("TICKBACK_SEED={seed} {}: {}\n", if has_failed { "failed" } else { "passed" }, run.describe());
    }
    let mode = story.plan.mode;
    let label = |machine: &Machine<TallySim>| match machine.sleep {
        Some(_) if !machine.status.is_over() => format!("{mode:?}: machines asleep"),
        _ => format!("{mode:?}: machines {}", format!("{:?}", machine.status).split(' ').next().unwrap()),
    };
    let mut labels: Vec<_> = run.rig.machines.iter().map(label).collect();
    labels.push(format!("{mode:?}: runs"));
    labels.extend(has_failed.then(|| format!("{mode:?}: runs that failed")));
    labels.extend(run.all_must_finish().then(|| format!("{mode:?}: runs in which all must finish")));
    Outcome { seed, has_failed, labels }
}

#[test]
fn random_faults_end_in_at_most_one_result_and_in_statuses_that_are_true() {
    let chosen = env::var("TICKBACK_SEED").ok().map(|seed| seed.parse().expect("TICKBACK_SEED must be a number"));
    let seeds: Vec<u64> = match chosen {
        Some(seed) => vec![seed],
        None if env::var_os("TICKBACK_LONG").is_some() => (0..2000).collect(),
        // In 603, a joiner asks for its seat from a snapshot of a timeline that its source has since given up.
        None => (0..SAMPLE).chain([603]).collect(),
    };
    let next = AtomicUsize::new(0);
    let work = || {
        let own = std::iter::from_fn(|| seeds.get(next.fetch_add(1, Ordering::Relaxed)));
        own.map(|&seed| play(seed, chosen.is_some())).collect::<Vec<_>>()
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });

    let mut tally = BTreeMap::new();
    outcomes.iter().flat_map(|outcome| &outcome.labels).for_each(|label| *tally.entry(label).or_insert(0) += 1);
    tally.iter().for_each(|(label, count)| println!("{count:6} {label}"));
    let mut failed: Vec<_> = outcomes.iter().filter(|outcome| outcome.has_failed).map(|outcome| outcome.seed).collect();
    failed.sort_unstable();
    assert!(failed.is_empty(), "{} of {} seeds failed: {failed:?}", failed.len(), outcomes.len());
}
