//! Under default settings, nothing goes missing or wrong in silence.

use std::io::{self, Write};

use tickback::{EventReport, EventStatus, Simulation};
use tickback_net::replay::{Header, Recorder};
use tickback_net::*;

use crate::mines::*;

const FRAMES: u32 = 360;

/// Each of the 100 events of each frame is predicted once and confirmed once, in order.
#[track_caller]
fn assert_whole(reports: &[EventReport<u32>], first_frame: u32) {
    let confirmed: Vec<_> = reports.iter().filter(|report| report.status == EventStatus::Confirmed).collect();
    assert_eq!((confirmed.len(), reports.len()), (100 * (FRAMES - first_frame) as usize, 2 * confirmed.len()));
    let truth = (first_frame..FRAMES).flat_map(|frame| (0..100).map(move |index| (frame, index)));
    assert!(confirmed.iter().map(|report| (report.frame, report.event)).eq(truth));
}

#[test]
fn a_server_and_each_client_confirm_all_of_a_hundred_events_a_tick() {
    for one_key in [false, true] {
        let (mut server, mut clients) =
            served(|_| sim(Field { events_per_tick: 100, one_key, mine: Mine::None }), FRAMES);
        let mut reports = [Vec::new(), Vec::new()];
        run_until(|| {
            server.update(STEP).unwrap();
            for (client, reports) in clients.iter_mut().zip(&mut reports) {
                update(client).unwrap();
                reports.extend(std::iter::from_fn(|| client.poll_event()));
            }
            clients.iter().all(|client| client.status() == Status::Finished)
        });
        assert!(clients[0].stats().rollbacks > 10);
        reports.iter().for_each(|reports| assert_whole(reports, 0));
        // The server has not been polled until now.
        assert_whole(&std::iter::from_fn(|| server.poll_event()).collect::<Vec<_>>(), 0);
    }
}

#[test]
fn peers_and_a_spectator_confirm_all_of_a_hundred_events_a_tick() {
    let field = Field { events_per_tick: 100, ..Field::default() };
    let mut machines = peers(|_| sim(field), SessionSettings::new().end_at(FRAMES));
    let mut reports = [Vec::new(), Vec::new(), Vec::new()];
    run_until(|| {
        for (machine, reports) in machines.iter_mut().zip(&mut reports) {
            update(machine).unwrap();
            reports.extend(std::iter::from_fn(|| machine.poll_event()));
        }
        machines.iter().all(|machine| machine.status() == Status::Finished)
    });
    let Some(Notice::Replaced { frame: came_in, .. }) = machines[2].poll_notice() else { panic!("it never came in") };
    reports.iter().zip([0, 0, came_in]).for_each(|(reports, first_frame)| assert_whole(reports, first_frame));
}

#[test]
fn a_spectator_that_goes_astray_on_the_last_frames_does_not_finish() {
    for miscount in [FRAMES - 15, FRAMES - 5, FRAMES - 1] {
        let sim = |index| {
            Simulation::<Minefield>::new(Miscount { on: (index == 2).then_some(miscount) }, Field::default(), 1)
                .unwrap()
        };
        let mut machines = peers(sim, SessionSettings::new().end_at(FRAMES));
        run_until(|| {
            machines.iter_mut().map(|machine| update(machine).unwrap()).filter(|it| it.is_over()).count() == 3
        });
        assert_eq!(machines[0].status(), Status::Finished);
        assert!(matches!(machines[2].status(), Status::Desynced { .. }), "{miscount}: {:?}", machines[2].status());
    }
}

#[test]
fn a_recording_that_fails_is_noticed_once_even_if_another_takes_its_place() {
    struct FullDisk;

    impl Write for FullDisk {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let [mut session, ..] = peers(|_| minefield(Mine::None), SessionSettings::new());
    let header = Header::of(session.sim()).unwrap();
    session.record(Recorder::new(header.clone(), FullDisk));
    session.record(Recorder::new(header, io::sink()));
    assert!(matches!(session.poll_notice(), Some(Notice::RecordingFailed { frame: 0, .. })));
    assert_eq!(session.poll_notice(), None);
}
