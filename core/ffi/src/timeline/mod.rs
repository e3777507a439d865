//! The rollback history of a world and of the host's own state, for hosts with their own netcode.
//!
//! The host plays each frame itself, then hands over its state. To roll back, it rewinds, reads its state back, and
//! plays the frames again. "Frame n" is the state before the nth tick.

mod played;

use tickback::{EventReport, EventStatus, Settings, SimError, Timeline, TimelineSettings, World};

use self::played::{Frame, Played, not_newer};
use crate::glue::{Array, Buffer, Done, Failure, Fill, Handle, Maybe, New, OptionalDef, Out, Shared, TextBuffer, lock};
use crate::library::*;
use crate::snapshot::differences;
use crate::world::tb_world;

/// The most bytes of the host's own state.
pub const TB_MAX_STATE_BYTES: usize = 16_777_216;
/// The most bytes that one of the host's own events carries.
const TB_MAX_EVENT_BYTES: usize = 64;

/// What one of the host's own events carries.
#[derive(Clone)]
pub struct Payload(heapless::Vec<u8, TB_MAX_EVENT_BYTES>);

impl Payload {
    /// Copies the host's bytes.
    pub fn new(bytes: &[u8]) -> Done<Self> {
        SimError::check_range("event length", bytes.len(), 0..=TB_MAX_EVENT_BYTES)?;
        Ok(Self(bytes.iter().copied().collect()))
    }
}

/// Saved frames, and a ledger that reports each of the host's events once, however often its frame is played.
struct tb_timeline {
    timeline: Timeline<'static, Played>,
}

/// The sizes of a timeline.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_timeline_settings {
    size: u32,
    /// The most frames that may be unconfirmed, and so the deepest rollback: 1 to 1,024. Default 8.
    window: u32,
    /// How many confirmed frames to keep beyond that, for checksums and diffs: up to 1,024.
    evidence_frames: u32,
    /// Reserves room for this many events that await their last report. The room grows as needed. Default 1,024.
    events: u32,
}

impl Default for tb_timeline_settings {
    fn default() -> Self {
        Self { size: 0, window: 8, evidence_frames: 0, events: 1024 }
    }
}

/// Where a timeline stands.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_timeline_info {
    /// The frame that will be played next.
    frame: u32,
    /// The newest frame whose state is final.
    confirmed: u32,
    /// The oldest frame that is still held.
    oldest: u32,
    /// Once `frame - confirmed` has reached this, no frame may be played until one is confirmed.
    window: u32,
    /// How many confirmed events were forgotten before the first poll. Until then, the latest 524,288 are held.
    dropped_events: u64,
}

/// Where one of the host's events stands. Each is reported as predicted once, then as confirmed or cancelled once.
type tb_event_status = u32;
/// It happened, but a rollback may yet undo it. Start the sound now.
const TB_EVENT_STATUS_PREDICTED: tb_event_status = 0;
/// It happened on every machine. Award the point now.
const TB_EVENT_STATUS_CONFIRMED: tb_event_status = 1;
/// It did not happen after all. Fade the sound out.
const TB_EVENT_STATUS_CANCELLED: tb_event_status = 2;

/// News of one of the host's events.
#[repr(C)]
pub struct tb_event_report {
    /// The same in both reports of an event. Other machines use other ids.
    id: u64,
    /// The key that the game gave.
    key: u64,
    status: tb_event_status,
    /// The frame that last emitted it.
    frame: u32,
    /// How many frames have been played since: how far into a sound to start.
    age: u32,
    /// How many of the bytes count.
    length: u32,
    /// What it last carried.
    bytes: [u8; 64],
    spare: [u64; 2],
}

impl From<EventReport<Payload>> for tb_event_report {
    fn from(EventReport { id, key, status, frame, age, event: Payload(payload), .. }: EventReport<Payload>) -> Self {
        let status = match status {
            EventStatus::Predicted => TB_EVENT_STATUS_PREDICTED,
            EventStatus::Confirmed => TB_EVENT_STATUS_CONFIRMED,
            EventStatus::Cancelled => TB_EVENT_STATUS_CANCELLED,
        };
        let mut bytes = [0; TB_MAX_EVENT_BYTES];
        bytes[..payload.len()].copy_from_slice(&payload);
        Self { id, key, status, frame, age, length: payload.len() as u32, bytes, spare: [0; _] }
    }
}

impl tb_timeline {
    fn not_held(&self, frame: u32) -> Failure {
        let (oldest, newest) = (self.timeline.oldest(), self.timeline.frame());
        Failure::new(TB_ERROR_OUT_OF_RANGE, format!("frame {frame} is not held; {oldest}..={newest} are"))
    }

    fn saved(&self, frame: u32) -> Done<&Frame<tickback::Snapshot<'static>>> {
        self.timeline.saved(frame).ok_or_else(|| self.not_held(frame))
    }

    /// The timeline, once its world is seen to be free, so that no call stops half way.
    fn ready(&mut self) -> Done<&mut Timeline<'static, Played>> {
        drop(lock(&self.timeline.sim().world)?);
        Ok(&mut self.timeline)
    }
}

/// Fills in the defaults.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_settings_init(settings: Fill<tb_timeline_settings>, size: usize) -> tb_result {
    settings.init(size)
}

/// Starts a timeline whose frame 0 is the world as it stands, with the host's state. The two may be freed in any order.
/// The state may have another length on each frame. It is hashed as it is, so zero any padding in it.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_new(
    world: Handle<tb_world>,
    settings: OptionalDef<tb_timeline_settings>,
    state: Array<u8>,
    length: usize,
    timeline: New<tb_timeline>,
) -> tb_result {
    timeline.create(|| {
        let (def, state) = (settings.or_default()?, state.bytes(length)?);
        let played = Played::new(world.share_if(tb_world::check_owned)?, state)?;
        let settings =
            TimelineSettings::new().window(def.window).evidence_frames(def.evidence_frames).events(def.events as usize);
        Ok(tb_timeline { timeline: Timeline::new(played, settings)? })
    })
}

/// Frees a timeline.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_free(timeline: Handle<tb_timeline>) -> tb_result {
    timeline.free()
}

/// Says that something happened in the frame being played, with up to `TB_MAX_EVENT_BYTES`. After a rollback, an event
/// with the same `key` within 3 frames is the same event, so leave positions, frames and body ids out of the key.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_emit(timeline: Handle<tb_timeline>, key: u64, bytes: Array<u8>, length: usize) -> tb_result {
    timeline.with(|tb_timeline { timeline }| {
        timeline.sim().events.borrow_mut().push((key, Payload::new(bytes.bytes(length)?)?));
        Ok(())
    })
}

/// Ends the frame that the host has just played, and saves the world and the host's state as the next. A world that
/// fails `tb_world_check_room` is refused.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_advance(timeline: Handle<tb_timeline>, state: Array<u8>, length: usize) -> tb_result {
    timeline.with(|timeline| {
        let timeline = timeline.ready()?;
        timeline.sim().with_world(|world| world.check_room())?;
        timeline.sim().hand_over(state.bytes(length)?)?;
        Ok(timeline.tick(&[])?)
    })
}

/// Returns the world to a frame from the confirmed to the newest. Read the host's state with `tb_timeline_state`.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_rewind(timeline: Handle<tb_timeline>, frame: u32) -> tb_result {
    timeline.with(|timeline| Ok(timeline.ready()?.rewind(frame)?))
}

/// Declares that the frames before this one will not be played again.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_confirm(timeline: Handle<tb_timeline>, frame: u32) -> tb_result {
    timeline.with(|timeline| Ok(timeline.timeline.confirm(frame)?))
}

/// The host's state on a frame that is held.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_state(
    timeline: Shared<tb_timeline>,
    frame: u32,
    state: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    timeline.with(|timeline| state.copy(capacity, count, &timeline.saved(frame)?.state))
}

/// A hash of a frame that is held: its number, the world and the host's state.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_checksum(timeline: Handle<tb_timeline>, frame: u32, checksum: Out<u64>) -> tb_result {
    timeline.with(|timeline| checksum.put(timeline.timeline.checksum(frame).ok_or_else(|| timeline.not_held(frame))?))
}

/// The next piece of news about an event. Once a rollback has been played out, call it until it gives `TB_NONE`.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_poll_event(timeline: Handle<tb_timeline>, report: Maybe<tb_event_report>) -> tb_result {
    timeline.with(|timeline| report.find(|| Ok(timeline.timeline.poll_event())))
}

/// Reads where it stands.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_get_info(
    timeline: Shared<tb_timeline>,
    info: Fill<tb_timeline_info>,
    size: usize,
) -> tb_result {
    timeline.with(|tb_timeline { timeline }| {
        let (frame, confirmed, oldest) = (timeline.frame(), timeline.confirmed(), timeline.oldest());
        let (window, dropped_events) = (timeline.window(), timeline.dropped_events());
        info.put(size, tb_timeline_info { frame, confirmed, oldest, window, dropped_events })
    })
}

/// A frame that is held, as portable bytes: for a saved game, a late joiner or a diff.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_write_bytes(
    timeline: Shared<tb_timeline>,
    frame: u32,
    bytes: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    timeline.with(|timeline| bytes.copy(capacity, count, &timeline.saved(frame)?.to_bytes()?))
}

/// Forgets the past and goes on from the frame in such bytes, which counts as confirmed. Events that were only
/// predicted are cancelled.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_replace(timeline: Handle<tb_timeline>, bytes: Array<u8>, length: usize) -> tb_result {
    timeline.with(|timeline| Ok(timeline.ready()?.replace(not_newer(bytes.bytes(length)?)?)?))
}

/// Compares the frame in such bytes with this timeline's own of that number, as `tb_world_diff` does, our value first.
/// A byte of the host's state is named by its offset, as `state[12]`.
#[unsafe(no_mangle)]
extern "C" fn tb_timeline_diff(
    timeline: Shared<tb_timeline>,
    bytes: Array<u8>,
    length: usize,
    text: TextBuffer,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    timeline.with(|timeline| {
        let Frame { frame, state, world: theirs } = Frame::from_bytes(not_newer(bytes.bytes(length)?)?)?;
        let mut world = World::new(timeline.timeline.sim().with_world(|ours| Ok(ours.capacity()))?, Settings::new())?;
        world.load_bytes(theirs)?;
        text.fill(capacity, count, differences(timeline.saved(frame)?, &Frame { frame, state, world }))
    })
}

/// C has no borrowed storage, and on the heap it takes gigabytes to run out of room.
#[test]
fn a_timeline_refuses_a_world_that_has_run_out_of_room() {
    use tickback::{Body, Capacity, Fx, Memory, Shape};

    let capacity = Capacity::bodies(8).contacts(2);
    let memory = &mut Memory::new(vec![0; capacity.world_bytes()].leak());
    let mut world = World::new_in(memory, capacity, Settings::new()).unwrap();
    (0..4).for_each(|_| _ = world.spawn(Body::dynamic(), Shape::circle(Fx::ONE)).unwrap());
    #[expect(clippy::arc_with_non_send_sync, reason = "it stands for a handle")]
    let world = crate::glue::Owner::new(tb_world::Owned(world.into()).into());
    let timeline = Timeline::new(Played::new(world.clone(), &[]).unwrap(), TimelineSettings::new()).unwrap();
    let timeline = std::sync::Mutex::new(tb_timeline { timeline });

    assert_eq!(crate::world::tb_world_step(Handle::of(&world)), TB_ERROR_FULL);
    assert_eq!(tb_timeline_advance(Handle::of(&timeline), Array::EMPTY, 0), TB_ERROR_FULL);
    let message = crate::glue::last_message();
    assert!(message.contains("contacts") && message.contains('6'), "{message}");
    assert_eq!(lock(&timeline).unwrap().timeline.frame(), 0);
}
