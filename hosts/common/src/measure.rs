//! Times a rollback of the user's own game.

use tickback::Memory;

use crate::Mode;
use crate::fault::{Fallible, Fault};
use crate::{Hosted, Sim};

/// The milliseconds for one restore, and then a tick and a save for each frame. The copy reuses no earlier physics, so a
/// real rollback costs this at most.
pub fn measure_rollback<G: Hosted>(
    mode: &dyn Mode<G>,
    frames: u32,
    pads: &[Option<G::Input>],
    now_ms: impl Fn() -> f64,
) -> Fallible<f64> {
    if frames > 1024 {
        return Err(Fault(format!("it rolls back at most 1024 frames, not {frames}")));
    }
    let live = mode.sim();
    let mut copy = Sim::<G>::new(live.assets().clone(), live.setup().clone(), live.seed())?;
    copy.load_bytes(&live.to_bytes()?)?;
    let mut slots = (0..=frames).map(|_| copy.new_saved(&mut Memory::heap())).collect::<Result<Vec<_>, _>>()?;
    let mut roll_back = || -> Fallible<f64> {
        G::begin_picture(live.assets());
        let start = now_ms();
        copy.restore(&slots[0])?;
        for slot in &mut slots[1..] {
            copy.tick(pads)?;
            copy.save(slot)?;
        }
        Ok(now_ms() - start)
    };
    // The first time fills the copy's pools.
    let milliseconds = roll_back().and_then(|_| roll_back())?;
    G::end_picture(live, mode.view())?;
    Ok(milliseconds)
}
