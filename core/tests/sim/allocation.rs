use tickback::*;

use crate::counting::allocations;
use crate::runner::*;

#[test]
fn heap_timeline_allocates_only_when_built() {
    let mut built = None;
    assert!(allocations(|| built = Some(timeline(8))) > 0);
    let mut timeline = built.unwrap();
    let count = allocations(|| {
        for frame in 0..200u32 {
            timeline.confirm(frame.saturating_sub(7)).unwrap();
            timeline.rewind(timeline.confirmed()).unwrap();
            play(&mut timeline, frame + 1, &[(frame, 5)]);
            timeline.checksum(frame).unwrap();
            while timeline.poll_event().is_some() {}
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn sync_test_on_borrowed_storage_never_allocates_and_matches_the_heap() {
    const SLOTS: usize = 5;
    const STATE_BYTES: usize = 1024;
    let (capacity, mut heap) = (Runner::capacity(&()), sim());
    let per_slot = capacity.snapshot_bytes() + heap.layout().row_bytes();
    let mut bytes = vec![0xAA; 2 * capacity.world_bytes() + SLOTS * per_slot + (SLOTS + 1) * (STATE_BYTES + 8)];
    let count = allocations(|| {
        let mut room = TimelineRoom::<_, SLOTS, 16>::new();
        let mut memory = Memory::new(&mut bytes);
        let sim = Simulation::<Runner>::new_in(&mut memory, (), (), 7).unwrap();
        let mut test = SyncTest::new_in(&mut memory, &mut room, sim, STATE_BYTES).unwrap();
        for frame in 0..150 {
            test.tick(&[Some([frame % 2])]).unwrap();
            heap.tick(&[Some([frame % 2])]).unwrap();
        }
        assert_eq!(test.checksum(), heap.checksum());
        assert_eq!(Difference::first(test.sim(), &heap), None);
    });
    assert_eq!(count, 0);
}

impl view::Visible for Runner {}

#[test]
fn view_and_preview_on_borrowed_storage_never_allocate() {
    let (capacity, mut timeline, spare) = (Runner::capacity(&()), timeline(8), sim());
    let bytes = vec![0xAA; view::View::<Runner>::bytes(capacity) + 2 * capacity.snapshot_bytes()].leak();
    let room = Box::leak(Box::new([None, None]));
    let count = allocations(|| {
        let mut memory = Memory::new(bytes);
        let mut view = view::View::new_in(&mut memory, &spare, view::Feel::new().hide_input_delay(true)).unwrap();
        let mut preview = Preview::new_in(&mut memory, room, spare).unwrap();
        for frame in 1..8 {
            play(&mut timeline, frame, &[]);
            preview.update(&timeline, |seat, _| (seat == 0).then_some([5])).unwrap();
            view.update(&timeline, Some(&preview), 0.5, std::time::Duration::from_millis(17));
        }
        assert_eq!((view.game_of(0).swings, view.game().swings), (2, 0));
    });
    assert_eq!(count, 0);
}
