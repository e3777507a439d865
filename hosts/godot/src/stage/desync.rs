//! Names a desync by node and variable, in pixels.

use std::collections::BTreeSet;

use tickback::Difference;
use tickback_hosting::body_field;

use super::Sim;
use crate::state::ROOT;

pub fn name_differences(differences: &[Difference], sim: &Sim) -> Vec<String> {
    let one_sided = differences.iter().filter(|difference| difference.left().is_none() || difference.right().is_none());
    let fields = one_sided.filter_map(|difference| node_and_field(difference.path()));
    let strays = fields.filter(|&(_, field)| field == "origin").map(|(node, _)| node).collect();
    differences.iter().filter_map(|difference| in_users_terms(difference, &strays, sim)).collect()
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
    if let Some((node, field)) = node_and_field(path) {
        let [left, right] = sides.map(|side| side.unwrap_or("absent"));
        return Some(match strays.contains(node) {
            true => (field == "origin").then(|| format!("{node} exists on one side only"))?,
            false => format!("{}.{}: {left} vs {right}", stage.name(node), field.trim_start_matches("properties.")),
        });
    }
    if path == "world.totals.projectile_slots" || path == "world.projectiles.len" {
        return Some("another number of projectiles was fired".into());
    }
    let (owner, field) = match path.strip_prefix("world.projectiles[").and_then(|rest| rest.split_once("].projectile."))
    {
        Some((_, field)) => ("a projectile's ".into(), field),
        None => {
            let (id, field) = body_field(difference, sim)?;
            let (node, _) = sim.game().records.0.iter().find(|(_, record)| record.body == Some(id))?;
            (format!("{}.", stage.name(node)), field)
        }
    };
    let scale = match field {
        "position.x" | "velocity.x" | "goal.x" => stage.rules.units.pixels_per_meter,
        "position.y" | "velocity.y" | "goal.y" => -stage.rules.units.pixels_per_meter,
        "spin" => -1.0,
        _ => return None,
    };
    let [left, right] =
        sides.map(|side| side.and_then(|side| side.parse::<f64>().ok()).map(|value| value * scale + 0.0));
    Some(format!("{owner}{}: {} vs {}", field.replace("spin", "angular_velocity"), left?, right?))
}
