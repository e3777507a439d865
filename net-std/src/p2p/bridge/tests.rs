//! The bridge against a plain list of moves, and its messages against those of two stock GGRS sessions.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use ggrs::{DesyncDetection, Message, NonBlockingSocket};
use tickback::{EventSink, InputLayout, MAX_COMMAND_BYTES, Memory, Rng, TimelineSettings};

use super::socket::transcode;
use super::*;
use crate::ggrs_0_13::WINDOW_MARGIN;
use crate::input::Row;

const START: u32 = 1000;
const SEATS: usize = 6;
const MACHINES: [&[usize]; 3] = [&[1, 4], &[0, 5], &[2]];

/// A simulation that only counts frames. The timeline's inputs show what it was given.
struct Counter(u32);

impl Simulate<'static> for Counter {
    type Input = [u8; 2];
    type Event = ();
    type Saved = u32;

    fn layout(&self) -> InputLayout {
        layout(SEATS)
    }

    fn tick_rate(&self) -> u32 {
        60
    }

    fn frame(&self) -> u32 {
        self.0
    }

    fn finished(&self) -> bool {
        false
    }

    fn new_saved(&self, _: &mut Memory<'static>) -> Result<u32, SimError> {
        Ok(0)
    }

    fn save(&self, slot: &mut u32) -> Result<(), SimError> {
        *slot = self.0;
        Ok(())
    }

    fn restore(&mut self, slot: &u32) -> Result<(), SimError> {
        self.0 = *slot;
        Ok(())
    }

    fn advance(&mut self, _: Inputs, _: &mut dyn EventSink<()>) -> Result<(), SimError> {
        self.0 += 1;
        Ok(())
    }

    fn saved_checksum(slot: &mut u32) -> u64 {
        (*slot).into()
    }

    fn write_saved(_: &u32, _: &mut [u8]) -> Result<usize, SimError> {
        Ok(0)
    }
}

fn layout(seats: usize) -> InputLayout {
    InputLayout::new(seats, 2).unwrap().with_commands(MAX_COMMAND_BYTES).unwrap()
}

fn seats(machine: usize) -> Seats {
    MACHINES[machine].iter().copied().collect()
}

/// Seat 2 never changes its input, so that only its commands, which come in runs, can cause its rollbacks.
fn one_move(frame: u32, seat: usize) -> ([u8; 2], Option<Vec<u8>>) {
    let input = if seat == 2 { [0; 2] } else { [frame as u8, seat as u8] };
    let len = [0, 3, MAX_COMMAND_BYTES][frame as usize % 3];
    (input, ((frame + seat as u32) % 11 < 3).then(|| vec![frame as u8; len]))
}

fn moves(frame: u32, machine: usize) -> Row {
    let mut row = InputRow::new(layout(MACHINES[machine].len()));
    for (index, &seat) in MACHINES[machine].iter().enumerate() {
        let (input, command) = one_move(frame, seat);
        row.set(index, Some(&input)).unwrap();
        row.set_command_bytes(index, command.as_deref()).unwrap();
    }
    row.inputs().into()
}

fn start(window: u32, before: Option<Inputs>) -> (Bridge<[u8; 2]>, Timeline<'static, Counter>) {
    let settings = TimelineSettings::new().window(window + WINDOW_MARGIN);
    let bridge = Bridge::new(START, seats(0), &[seats(1), seats(2)], window, before).unwrap();
    (bridge, Timeline::new(Counter(START), settings).unwrap())
}

#[test]
fn every_move_is_confirmed_as_made_through_the_deepest_rollbacks_and_stalls() {
    for window in [2, 16, 120, MAX_WINDOW] {
        let (mut bridge, mut timeline) = start(window, None);
        let rows = [0, 1, 2].map(|machine| (START..START + 3000).map(|at| moves(at, machine)).collect::<Vec<_>>());
        let (mut rng, mut arrived, mut deepest, mut stalls) = (Rng::new(window.into()), [START; 3], 0, 0);
        for tick in 0..2400 {
            for machine in 1..3 {
                // Each 400 ticks: one machine, both or neither is silent for 300, and then moves come in bursts.
                let is_silent = tick % 400 < 300 && (tick / 400 + 1) & machine != 0;
                if !is_silent && rng.next_u32().is_multiple_of(4) {
                    arrived[machine] = arrived[machine].max(bridge.frame() + rng.next_u32() % 300 - 100);
                }
                let moves = |at: u32| (at < arrived[machine]).then(|| rows[machine][(at - START) as usize].inputs());
                bridge.feed(seats(machine), moves).unwrap();
            }
            let (confirmed, own) = (timeline.confirmed(), rows[0][(bridge.frame() - START) as usize].inputs());
            let advanced = bridge.advance(own, &mut timeline, Timeline::advance).unwrap();
            (deepest, stalls) = (deepest.max(advanced.rolled_back), stalls + u32::from(advanced.stalled));
            assert_eq!(timeline.confirmed(), arrived[1].min(arrived[2]).min(timeline.frame()));
            assert!(bridge.commands.keys().all(|&(frame, _)| frame >= timeline.confirmed()));
            for (frame, seat) in (confirmed..timeline.confirmed()).flat_map(|at| (0..SEATS).map(move |s| (at, s))) {
                let (played, (input, command)) = (timeline.inputs(frame).unwrap(), one_move(frame, seat));
                let made = if seat == 3 { (None, None) } else { (Some(&input[..]), command.as_deref()) };
                assert_eq!((played.bytes(seat), played.command_bytes(seat)), made, "frame {frame}, seat {seat}");
            }
        }
        assert_eq!(deepest, window - 1);
        assert!(
            stalls > 2 * window && timeline.confirmed() > START + 400,
            "{stalls} stalls to {}",
            timeline.confirmed()
        );
    }
}

#[test]
fn a_window_that_overflows_the_input_queue_is_refused() {
    let error = Bridge::<[u8; 2]>::new(0, seats(0), &[seats(1)], MAX_WINDOW + 1, None).err().unwrap();
    assert_eq!(error.to_string(), "prediction window 127 is outside 2..=126");
}

#[test]
fn inputs_are_predicted_from_before_the_epoch_and_commands_are_not() {
    let mut before = InputRow::new(layout(SEATS));
    before.set(5, Some(&[7, 9])).unwrap();
    before.set_command_bytes(5, Some(&[1])).unwrap();
    let (mut bridge, mut timeline) = start(8, Some(before.inputs()));
    bridge.advance(moves(START, 0).inputs(), &mut timeline, Timeline::advance).unwrap();
    let played = timeline.inputs(START).unwrap();
    assert_eq!((played.bytes(5), played.command_bytes(5)), (Some(&[7, 9][..]), None));
}

#[test]
fn a_tick_that_fails_is_an_error_of_the_simulation() {
    let (mut bridge, mut timeline) = start(8, None);
    let result = bridge.advance(moves(START, 0).inputs(), &mut timeline, |_, _| Err(SimError::CannotLoad));
    assert!(matches!(result, Err(NetError::Sim(SimError::CannotLoad))));
}

#[test]
fn a_message_that_does_not_decode_is_an_error() {
    let unknown_kind = transcode::<Message>(&(1u16, 8u8)).unwrap_err();
    let too_long = transcode::<Message>(&(1u16, Body::KeepAlive, 0u8)).unwrap_err();
    for error in [unknown_kind, too_long] {
        assert!(error.to_string().starts_with("GGRS: a message does not decode"), "{error}");
    }

    // A wrong reference for the XOR makes a flag of 2, which GGRS discards without a word.
    let (mut bridge, mut timeline) = start(8, None);
    bridge.remotes[1].last[MAX_INPUT_BYTES] = 2;
    for machine in 1..3 {
        let row = moves(START, machine);
        bridge.feed(seats(machine), |_| Some(row.inputs())).unwrap();
    }
    let error = bridge.advance(moves(START, 0).inputs(), &mut timeline, Timeline::advance).unwrap_err();
    assert_eq!(error.to_string(), "GGRS: the inputs of frame 1000 did not decode");
}

/// One of two sockets that share a log of every message, with its sender.
struct Tapped {
    address: Address,
    log: Arc<Mutex<Vec<(Address, Message)>>>,
    read: usize,
}

impl NonBlockingSocket<Address> for Tapped {
    fn send_to(&mut self, message: &Message, _: &Address) {
        self.log.lock().unwrap().push((self.address, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(Address, Message)> {
        let log = self.log.lock().unwrap();
        let new = &log[std::mem::replace(&mut self.read, log.len())..];
        new.iter().filter(|(from, _)| *from != self.address).cloned().collect()
    }
}

/// Undoes `bitfield-rle`: an odd varint is a run of 0 or 255, and an even one precedes literal bytes.
fn expand(mut runs: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Ok((header, rest)) = postcard::take_from_bytes::<usize>(runs) {
        runs = rest;
        match header & 3 {
            1 => bytes.extend(vec![0; header >> 2]),
            3 => bytes.extend(vec![255; header >> 2]),
            _ => bytes.extend(runs.split_off(..header >> 1).unwrap()),
        }
    }
    bytes
}

#[test]
fn messages_are_read_and_forged_as_stock_sessions_write_them() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let mut sessions = [0, 1].map(|address| {
        let mut builder = SessionBuilder::<Config<[u8; 2]>>::new().with_num_players(4).unwrap();
        for handle in 0..4 {
            let player = if handle / 2 == address { PlayerType::Local } else { PlayerType::Remote(1 - address) };
            builder = builder.add_player(player, handle).unwrap();
        }
        let builder = builder.with_desync_detection_mode(DesyncDetection::On { interval: 2 });
        builder
            .with_disconnect_timeout(GGRS_TIMEOUT)
            .start_p2p_session(Tapped { address, log: log.clone(), read: 0 })
            .unwrap()
    });
    let poll = |sessions: &mut [P2PSession<_>; 2]| (0..16).for_each(|turn| sessions[turn % 2].poll_remote_clients());
    let input = |frame: Frame, handle| MarkedInput::new(Some(&[frame as u8 * 17, handle as u8]), frame % 3 == 0);
    poll(&mut sessions);
    for frame in 0..12 {
        for (address, session) in sessions.iter_mut().enumerate() {
            (2 * address..2 * address + 2).for_each(|at| session.add_local_input(at, input(frame, at)).unwrap());
            for request in session.advance_frame().unwrap() {
                if let GgrsRequest::SaveGameState { cell, frame } = request {
                    cell.save(frame, None, Some(u128::MAX - frame as u128));
                }
            }
        }
        poll(&mut sessions);
    }
    // Quality reports go out by the wall clock.
    std::thread::sleep(Duration::from_millis(210));
    poll(&mut sessions);

    let bytes = |frame| [0, 1].map(|handle| encode(&input(frame, handle)).unwrap()).concat();
    let mut kinds = HashSet::new();
    let keep_alive = (1, transcode(&(1u16, Body::KeepAlive)).unwrap());
    for (from, real) in log.lock().unwrap().iter().chain([&keep_alive]) {
        let (magic, body): (u16, Body) = transcode(real).unwrap();
        assert_eq!(transcode::<Message>(&(magic, &body)).unwrap(), *real);
        let kind: String = format!("{body:?}").chars().take_while(char::is_ascii_alphabetic).collect();
        assert!(format!("{real:?}").contains(&format!("body: {kind}")), "{real:?} is no {kind}");
        kinds.insert(kind);
        if let (0, Body::Input { statuses, disconnect, start, ack, bytes: runs }) = (from, body) {
            let named = format!("disconnect_requested: {disconnect}, start_frame: {start}, ack_frame: {ack}");
            assert!(format!("{real:?}").contains(&named), "{real:?}");
            let before = if start == 0 { Vec::new() } else { bytes(start - 1) };
            let Ok(Body::Input { statuses: forged_statuses, bytes: forged, .. }) =
                Body::input(4, start, &bytes(start), &before)
            else {
                panic!("no input was forged");
            };
            assert_eq!((forged_statuses.len(), expand(&forged)), (statuses.len(), expand(&runs)));
        }
    }
    assert_eq!(kinds.len(), 8, "{kinds:?}");
}
