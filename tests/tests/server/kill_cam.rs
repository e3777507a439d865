//! Kill-cams beside a server and its clients.

use std::time::Duration;

use tickback::{InputRow, Simulation};
use tickback_net::*;

use crate::counting::held_bytes;
use crate::rig::*;
use crate::shown::*;
use crate::tally::*;

#[test]
fn the_server_and_every_client_show_the_servers_match_at_the_tick_rate_of_the_assets() {
    let sim = |miscount_on| TallySim::<2>::new(Quirks { tuning: 120, miscount_on }, Stage::of(3), 1).unwrap();
    let mut rig = Rig::new(sim(None), press, link(100, 20, 0.05), ServerSettings::new().wait_for(2), 1);
    // The third goes wrong on frame 300, and is repaired. The last two come late, to play and to watch.
    let mut cams = [None, None, Some(300), None, None].map(|fault| KillCam::new(&sim(fault), 5 * SECOND).unwrap());
    cams[0].follow(&mut rig.server);
    let (mut live, mut join) = (Checksums::new(), |rig: &mut Rig, fault, settings| {
        let index = rig.join(sim(fault), settings);
        cams[index + 1].follow(rig.client(index));
    });
    let mut run_to = |rig: &mut Rig, frame| {
        while rig.server.frame() < frame {
            rig.step();
            note_confirmed(&mut live, rig.server.timeline());
        }
    };
    [None, Some(300)].into_iter().for_each(|fault| join(&mut rig, fault, ClientSettings::new()));
    run_to(&mut rig, 240);
    join(&mut rig, None, ClientSettings::new());
    join(&mut rig, None, ClientSettings::new().role(Role::Spectator));
    let began = rig.now;
    run_to(&mut rig, 600);
    assert!((rig.now - began).abs_diff(3 * SECOND) < 20 * MS && rig.stats(1).unwrap().repairs == 1);

    for (index, cam) in cams.iter_mut().enumerate() {
        assert!(cam.play(500, 5 * SECOND, SECOND / 4).unwrap());
        let frames = watch(cam, &live);
        let starts = [0..=0, 0..=0, 301..=450, 240..=400, 240..=400];
        assert!(starts[index].contains(frames.start()) && *frames.end() == 531, "{index}: {frames:?}");
    }
}

#[test]
fn its_memory_follows_the_seconds_kept_and_not_the_length_of_the_match() {
    const STATE_BYTES: usize = 20_000;
    let mut sim: TallySim =
        Simulation::new(Quirks::default(), Stage { ballast: STATE_BYTES, ..Stage::of(2) }, 1).unwrap();
    let row = InputRow::from_seats(sim.layout(), &[Some([1, 1])]).unwrap();
    let mut cam = KillCam::new(&sim, 3 * SECOND).unwrap();
    let before = held_bytes();
    for _ in 0..20 * 60 {
        cam.record_tick(&sim, row.inputs());
        sim.advance(row.inputs(), &mut |_, _| ()).unwrap();
        // A state for each second kept and two more, and the rows.
        assert!(held_bytes() - before < 6 * STATE_BYTES as isize, "frame {}", sim.frame());
    }
    assert!(cam.play(1150, 3 * SECOND, Duration::ZERO).unwrap() && cam.frame() == 970);
}
