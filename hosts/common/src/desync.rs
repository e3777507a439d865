//! Names a desync.

use tickback::Difference;
use tickback_net::replay::{self, Comparison, Playback, Replay};

use crate::{Fallible, Hosted, Sim};

const MAX_LINES: usize = 4;

/// Reads a session's evidence. It is `None` if the other side's has not arrived.
pub(crate) fn explain<G: Hosted>(evidence: &[u8], assets: &G::Assets) -> Fallible<Option<String>> {
    let replay = Replay::from_bytes(evidence)?;
    Ok(match replay::explain::<G>(&replay, assets.clone())? {
        Some(Comparison::States(found)) => {
            let mut playback = Playback::<G>::new(&replay, assets.clone())?;
            playback.seek(found.fields_frame)?;
            Some(describe(found.fields_frame, &found.fields, playback.sim()))
        }
        other => other.map(|comparison| comparison.to_string()),
    })
}

/// One line for each of the first differences. `sim` is the first of the two states.
pub fn describe<G: Hosted>(frame: u32, differences: &[Difference], sim: &Sim<G>) -> String {
    let mut lines = G::name_differences(differences, sim);
    if differences.iter().any(|difference| difference.path().starts_with("rng")) {
        lines.push("the match's random numbers were drawn a different number of times".into());
    }
    if differences.iter().any(|it| it.path().starts_with("world.navigation") && it.path().contains(".costs")) {
        lines.push("the grid's costs differ".into());
    }
    if lines.is_empty() {
        lines.push(differences.first().map_or("the states differ".into(), Difference::to_string));
    }
    lines.iter().take(MAX_LINES).map(|line| format!("frame {frame}: {line}")).collect::<Vec<_>>().join("\n")
}

/// For a difference in a body's definition or its unit: the body, and the field, such as `position.x` or `goal.x`.
pub fn body_field<'d, G: Hosted>(difference: &'d Difference, sim: &Sim<G>) -> Option<(tickback::BodyId, &'d str)> {
    if let Some((_, unit)) = difference.path().strip_prefix("world.navigation").and_then(|it| it.split_once(".units["))
    {
        let (index, field) = unit.split_once("].")?;
        let mut units = sim.world().bodies().map(|body| body.id()).filter(|&id| sim.world().unit(id).is_some());
        let is_shown = field.starts_with("goal.") || field.starts_with("unit.");
        return units.nth(index.parse().ok()?).filter(|_| is_shown).map(|id| (id, field));
    }
    let (index, field) = difference.path().strip_prefix("world.bodies[")?.split_once("].body.")?;
    Some((sim.world().bodies().nth(index.parse().ok()?)?.id(), field))
}
