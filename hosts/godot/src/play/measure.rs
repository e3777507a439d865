//! Times a rollback of the user's own scene.

use std::time::Instant;

use tickback::Memory;

use super::Mode;
use crate::fault::{Fallible, Fault};
use crate::stage::Sim;

/// The milliseconds for one restore, and then a tick and a save for each frame. The copy reuses no earlier physics, so a
/// real rollback costs this at most.
pub fn measure_rollback(mode: &dyn Mode, frames: u32) -> Fallible<f64> {
    if frames > 1024 {
        return Err(Fault(format!("it rolls back at most 1024 frames, not {frames}")));
    }
    let live = mode.sim();
    let mut copy = Sim::new(live.assets().clone(), live.setup().clone(), live.seed())?;
    copy.load_bytes(&live.to_bytes()?)?;
    let pads: Vec<_> = live.game().last_pads.iter().copied().map(Some).collect();
    let mut slots = (0..=frames).map(|_| copy.new_saved(&mut Memory::heap())).collect::<Result<Vec<_>, _>>()?;
    let mut roll_back = || -> Fallible<f64> {
        live.assets().0.begin_picture();
        let start = Instant::now();
        copy.restore(&slots[0])?;
        for slot in &mut slots[1..] {
            copy.tick(&pads)?;
            copy.save(slot)?;
        }
        Ok(start.elapsed().as_secs_f64() * 1000.0)
    };
    // The first time fills the copy's pools.
    let milliseconds = roll_back().and_then(|_| roll_back())?;
    live.assets().0.end_picture(live, mode.view())?;
    Ok(milliseconds)
}
