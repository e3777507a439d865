//! GGRS's own sync test.

use tickback_net::ggrs_0_13::ggrs::GgrsError;
use tickback_net::ggrs_0_13::{Adapter, AdapterError};

use crate::game::{Events, Flaw, Rules, input, offline, timeline};
use crate::rig::Builder;

const RULES: Rules = Rules { seats: 2, frames: 100 };

fn run(flaw: Flaw, distance: usize, window: usize, commands: &[Vec<u8>]) -> Result<(u64, Events), AdapterError> {
    let mut ggrs = Builder::new().with_check_distance(distance).with_input_delay(2).start_synctest_session()?;
    let (adapter, mut timeline, mut events) = (Adapter::new(0, 0..2), timeline(flaw, RULES, window), Events::default());
    commands.iter().try_for_each(|command| adapter.send_command(&mut ggrs, &timeline, 1, command))?;
    for tick in 0..120 {
        (0..2).try_for_each(|handle| adapter.add_local_input(&mut ggrs, handle, input(tick, handle)))?;
        let advanced = adapter.advance(&mut ggrs, &mut timeline)?;
        events.poll(&mut timeline);
        assert_eq!(timeline.confirmed(), (tick + 1).saturating_sub(distance as u32).min(RULES.frames));
        if (distance as u32 + 1..RULES.frames).contains(&tick) {
            assert_eq!((advanced.rolled_back as usize, advanced.stalled), (distance, false));
        }
    }
    assert!(timeline.ended() && events.predicted.is_empty() && events.cancelled.is_empty());
    Ok((timeline.checksum(RULES.frames).unwrap(), events))
}

#[test]
fn a_sound_game_passes_and_each_event_is_reported_once() {
    for distance in [0, 1, 2, 7] {
        let (checksum, events) = run(Flaw::None, distance, distance + 1, &[]).unwrap();
        assert_eq!((checksum, events.confirmed), offline(RULES, 2, |_, _| true));
    }
}

#[test]
fn commands_take_effect_once_however_often_their_frames_are_played() {
    let commands = [vec![1; 100], vec![], vec![], vec![2; 29], vec![2; 29]];
    // With its length, each is 4, 1, 1, 1 and 1 fragments of 30 bytes, after 2 frames of delay.
    assert_eq!(run(Flaw::None, 7, 8, &commands).unwrap().1.said(1), (vec![5, 6, 7, 8, 9], commands.into()));
}

#[test]
fn a_tick_whose_first_result_differs_from_the_rest_is_caught() {
    let error = run(Flaw::FirstPlay(40), 2, 3, &[]).err();
    let Some(AdapterError::Ggrs(GgrsError::MismatchedChecksum { mismatched_frames, .. })) = error else {
        panic!("{error:?}");
    };
    assert_eq!(mismatched_frames, [41]);
}

#[test]
fn a_window_no_longer_than_the_check_distance_is_refused() {
    let error = run(Flaw::None, 7, 7, &[]).err();
    assert!(matches!(error, Some(AdapterError::WindowTooSmall { window: 7, needed: 8, .. })), "{error:?}");
}
