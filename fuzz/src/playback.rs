//! Any series of seeks, take-overs, retries and kill-cams on one replay, against the checksums of a straight run.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::view::Visible;
use tickback::*;
use tickback_net::KillCam;
use tickback_net::replay::{Header, Playback, Recorder, Replay};

const RECORDED_FRAMES: u32 = 150;
const MAX_CALLS: usize = 64;

/// A falling ball that two seats push. Its assets are its gravity and its tick rate.
#[derive(Clone, Serialize, Deserialize)]
struct Fall {
    ball: BodyId,
    orders: u32,
}

impl Game for Fall {
    const NAME: &'static str = "fall";
    type Assets = (i8, u8);
    type Setup = ();
    type Input = Stick;
    type Command = u8;
    type Event = ();

    fn seats((): &()) -> usize {
        2
    }

    fn settings_from_assets(&(gravity, tick_rate): &(i8, u8), (): &()) -> Settings {
        Settings::new().gravity(Vec2::new(Fx::ZERO, Fx::from_int(gravity.into()))).tick_rate(tick_rate.into())
    }

    fn start((): &(), start: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { ball: start.world.spawn(Body::dynamic(), Shape::circle(Fx::ONE))?, orders: 0 })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        for stick in tick.seats().filter_map(|seat| seat.input) {
            tick.world.body_mut(self.ball).unwrap().apply_force(stick.to_vec2());
        }
        self.orders += tick.commands().map(|(_, order)| u32::from(order)).sum::<u32>();
        tick.world.step();
        tick.emit(0, ());
        if self.orders > 400 {
            tick.finish();
        }
    }
}

impl Visible for Fall {}

/// The recording, and the checksum of each of its frames.
fn record(sim: Simulation<'static, Fall>) -> (Replay, Vec<u64>) {
    let mut recorder = Recorder::new(Header::of(&sim).unwrap(), Vec::new()).keyframe_every(40);
    let mut timeline = Timeline::new(sim, TimelineSettings::new()).unwrap();
    let mut checksums = Vec::from_iter(timeline.checksum(0));
    for frame in 1..=RECORDED_FRAMES {
        recorder.record(&mut timeline);
        let stick = Stick::from_bits(frame as u8);
        timeline.tick(&[Some(stick), (frame % 16 < 9).then_some(stick)]).unwrap();
        timeline.confirm(frame).unwrap();
        checksums.extend(timeline.checksum(frame));
    }
    (Replay::from_bytes(&recorder.finish(&mut timeline).unwrap()).unwrap(), checksums)
}

/// Panics if a playback leaves its recording unasked, or a kill-cam shows what its playback did not play.
pub fn check(data: &[u8]) {
    let [gravity, tick_rate, kept, calls @ ..] = data else { return };
    let assets = (*gravity as i8, *tick_rate);
    let Ok(sim) = Simulation::<Fall>::new(assets, (), 0) else { return };
    assert_eq!(sim.tick_rate(), u32::from(*tick_rate));
    let time = |byte: u8| Duration::from_millis(8 * u64::from(byte));
    let Ok(mut cam) = KillCam::new(&sim, time(*kept)) else { return };
    let (replay, recorded) = record(sim);
    let mut playback = Playback::<Fall>::new(&replay, assets).unwrap();
    cam.follow(&mut playback);

    // The checksums of the frames that lead to the playback's present, and of those that the clip was taken from.
    let as_recorded = || (0..).zip(recorded.iter().copied()).collect::<BTreeMap<u32, u64>>();
    let (mut played, mut clip) = (as_recorded(), BTreeMap::new());
    for &[call, a, b] in calls.as_chunks().0.iter().take(MAX_CALLS) {
        match call % 12 {
            0 if playback.seek(a.into()).is_ok() => {
                assert_eq!((playback.taken_over_at(), playback.checksum()), (None, recorded[usize::from(a)]));
                played = as_recorded();
                // A short seek forwards is played through, so a clip may go on into the recording.
                played.range(..=playback.frame()).for_each(|(&frame, &sum)| _ = clip.entry(frame).or_insert(sum));
            }
            1 => _ = playback.take_over(&[usize::from(a % 3), usize::from(b % 2)]),
            2 if playback.retry().is_ok() => {
                assert_eq!(playback.checksum(), played[&playback.taken_over_at().unwrap()]);
            }
            3 => _ = playback.set_input(usize::from(a % 3), Stick::from_bits(b)),
            4 => _ = playback.send_command(usize::from(a % 3), &b),
            5 | 6 => {
                for _ in 0..a % 64 {
                    playback.step(&mut |_, _| ()).unwrap();
                    let (frame, checksum) = (playback.frame(), playback.checksum());
                    assert!(playback.taken_over_at().is_some() || checksum == recorded[frame as usize]);
                    played.insert(frame, checksum);
                    clip.entry(frame).or_insert(checksum);
                }
            }
            7 | 8 => {
                let frame = (playback.frame() + 8).saturating_sub(u32::from(call / 12));
                if matches!(cam.play(frame, time(a % 128), time(b % 32)), Ok(true)) {
                    clip.clone_from(&played);
                    clip.retain(|&frame, _| frame <= playback.frame());
                }
            }
            9 => _ = cam.set_speed(f32::from(a as i8) / 16.0),
            10 | 11 => _ = cam.update(time(a % 64)).unwrap(),
            _ => {}
        }
        if cam.is_playing() {
            assert_eq!(cam.checksum(), clip[&cam.frame()], "the kill-cam's frame {}", cam.frame());
        }
    }
}
