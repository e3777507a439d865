//! What a live match confirmed, and a kill-cam held against it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use tickback::view::Visible;
use tickback_net::KillCam;

/// The live match's own checksums, by frame.
pub(crate) type Checksums = BTreeMap<u32, u64>;

/// A timeline's checksums need `&mut`, so these are worked out from a copy of each frame that it has confirmed.
pub(crate) fn note_confirmed<G: Visible>(
    checksums: &mut Checksums,
    timeline: &tickback::Timeline<'static, tickback::Simulation<'static, G>>,
) {
    let sim = timeline.sim();
    let mut slot = None;
    for frame in timeline.oldest()..=timeline.confirmed() {
        checksums.entry(frame).or_insert_with(|| {
            let new = || tickback::Simulation::<G>::new(sim.assets().clone(), sim.setup().clone(), 0).unwrap();
            let copy = slot.get_or_insert_with(new);
            copy.restore(timeline.saved(frame).unwrap()).unwrap();
            copy.checksum()
        });
    }
}

/// Plays a clip to its end, and returns its frames. Each must have the live match's checksum.
#[track_caller]
pub(crate) fn watch<G: Visible>(cam: &mut KillCam<G>, live: &Checksums) -> RangeInclusive<u32> {
    let first = cam.frame();
    loop {
        assert_eq!(Some(&cam.checksum()), live.get(&cam.frame()), "frame {}", cam.frame());
        if !cam.is_playing() {
            return first..=cam.frame();
        }
        cam.update(Duration::from_millis(4)).unwrap();
    }
}
