//! Names a desync by node and variable, in pixels.

use std::collections::BTreeSet;

use tickback::Difference;
use tickback_net::replay::{self, Comparison, Playback, Replay};

use crate::fault::Fallible;
use crate::stage::{Scene, Sim};
use crate::state::{ROOT, State};

const MAX_LINES: usize = 4;

/// Reads a session's evidence. It is `None` if the other side's has not arrived.
pub fn explain(evidence: &[u8], scene: &Scene) -> Fallible<Option<String>> {
    let replay = Replay::from_bytes(evidence)?;
    Ok(match replay::explain::<State>(&replay, scene.clone())? {
        Some(Comparison::States(found)) => {
            let mut playback = Playback::<State>::new(&replay, scene.clone())?;
            playback.seek(found.fields_frame)?;
            Some(describe(found.fields_frame, &found.fields, playback.sim()))
        }
        other => other.map(|comparison| comparison.to_string()),
    })
}

/// One line for each of the first differences. `sim` is the first of the two states.
pub fn describe(frame: u32, differences: &[Difference], sim: &Sim) -> String {
    let one_sided = differences.iter().filter(|difference| difference.left().is_none() || difference.right().is_none());
    let fields = one_sided.filter_map(|difference| node_and_field(difference.path()));
    let strays = fields.filter(|&(_, field)| field == "origin").map(|(node, _)| node).collect();
    let mut lines: Vec<_> =
        differences.iter().filter_map(|difference| in_users_terms(difference, &strays, sim)).take(MAX_LINES).collect();
    if lines.is_empty() {
        lines.push(differences.first().map_or("the states differ".into(), Difference::to_string));
    }
    lines.iter().map(|line| format!("frame {frame}: {line}")).collect::<Vec<_>>().join("\n")
}

/// Godot allows no dot in a node's name.
fn node_and_field(path: &str) -> Option<(&str, &str)> {
    let path = path.strip_prefix("game.")?;
    path.strip_prefix("..").map(|field| (ROOT, field)).or_else(|| path.split_once('.'))
}

/// `strays` are the nodes that only one side has.
fn in_users_terms(difference: &Difference, strays: &BTreeSet<&str>, sim: &Sim) -> Option<String> {
    let (path, stage) = (difference.path(), &sim.assets().0);
    let sides = [difference.left(), difference.right()];
    if path.starts_with("rng") {
        // The generator's state is several numbers, which all differ.
        return path
            .ends_with("[0]")
            .then(|| "Tickback's random numbers were drawn a different number of times".into());
    }
    if let Some((node, field)) = node_and_field(path) {
        let [left, right] = sides.map(|side| side.unwrap_or("absent"));
        return Some(match strays.contains(node) {
            true => (field == "origin").then(|| format!("{node} exists on one side only"))?,
            false => format!("{}.{}: {left} vs {right}", stage.name(node), field.trim_start_matches("properties.")),
        });
    }
    let (index, field) = path.strip_prefix("world.bodies[")?.split_once("].body.")?;
    let id = sim.world().bodies().nth(index.parse().ok()?)?.id();
    let (node, _) = sim.game().records.0.iter().find(|(_, record)| record.body == Some(id))?;
    let scale = match field {
        "position.x" | "velocity.x" => stage.rules.units.pixels_per_meter,
        "position.y" | "velocity.y" => -stage.rules.units.pixels_per_meter,
        "spin" => -1.0,
        _ => return None,
    };
    let [left, right] =
        sides.map(|side| side.and_then(|side| side.parse::<f64>().ok()).map(|value| value * scale + 0.0));
    Some(format!("{}.{}: {} vs {}", stage.name(node), field.replace("spin", "angular_velocity"), left?, right?))
}
