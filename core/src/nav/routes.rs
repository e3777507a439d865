//! The cache of flow fields, one for each goal and width, and what is read from them. Points are in cells.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::area::{Area, Spot};
use super::coarse::{BITS, Coarse, ONE};
use super::flow_field::FlowField;
pub(crate) use super::flow_field::STRAIGHT;
use super::footprint::Footprint;
use super::line::is_clear;
use crate::Grid;

/// The widest unit, in cells.
pub(crate) const MAX_WIDTH: i32 = 16;
/// How many nodes along its way a unit looks for one that it can walk straight to.
const LOOK_AHEAD: usize = 8;
/// The fields that no unit follows hold about this many words at most, 128 MiB. To drop one that is followed would mean
/// searching it again and again.
const MAX_WORDS: usize = 1 << 25;
/// A field is dropped once it has gone unused for this many steps.
const MAX_IDLE_STEPS: u64 = 256;

#[derive(Default)]
pub(crate) struct Routes {
    /// By size.
    footprints: BTreeMap<i32, Footprint>,
    /// By size and goal.
    fields: BTreeMap<(i32, Spot), Cached>,
    /// The last of the game's own, and then each unit's by body.
    memos: Vec<Option<(Question, Heading)>>,
    /// Counts the steps taken. Unlike the world's count, it never goes back.
    clock: u64,
    /// Counts the changes to the grid.
    edition: u64,
    /// Scratch for a path.
    nodes: Vec<Spot>,
}

struct Cached {
    field: FlowField,
    last_used: u64,
    is_followed: bool,
    /// The changes that it has yet to be repaired for.
    changed: Vec<Area>,
}

/// All that a heading depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Question {
    edition: u64,
    size: i32,
    from: Spot,
    goal: Spot,
}

/// Where to go from one node.
#[derive(Clone, Copy)]
pub(crate) struct Heading {
    /// A point further along the way.
    pub(crate) aim: Coarse,
    /// Whether the way ends there.
    pub(crate) is_last: bool,
    /// Whether the way ends at the goal's own node, and not at the wall that holds it.
    reaches_goal: bool,
    /// Whether the aim is at most one move away.
    is_beside: bool,
    /// Of the whole way, in [`STRAIGHT`]s.
    pub(crate) cost: u32,
}

impl Heading {
    /// Whether the unit can walk straight at `goal`, since it is by the goal's node. A goal off the grid has a node too, on
    /// the edge, which it is not in.
    pub(crate) fn ends_at(&self, goal: Coarse) -> bool {
        self.is_last && self.reaches_goal && self.is_beside && (goal - self.aim).extent() <= ONE / 2
    }
}

/// A trip of a unit of some radius.
#[derive(Clone, Copy)]
pub(crate) struct Trip {
    pub(crate) from: Coarse,
    pub(crate) goal: Coarse,
    pub(crate) radius: i64,
}

fn size_for(radius: i64) -> i32 {
    ((2 * radius + ONE - 1) >> BITS).max(1) as i32
}

impl Routes {
    /// Builds what a unit of this radius will need, so that its first order need not.
    pub(crate) fn prepare(&mut self, grid: &Grid<'_>, radius: i64) {
        self.footprint(grid, radius);
    }

    fn footprint(&mut self, grid: &Grid<'_>, radius: i64) -> &Footprint {
        let size = size_for(radius);
        self.footprints.entry(size).or_insert_with(|| Footprint::new(grid, size))
    }

    /// Follows a change to the costs in some areas.
    pub(crate) fn update(&mut self, grid: &Grid<'_>, changed: &[Area]) {
        self.edition += 1;
        for footprint in self.footprints.values_mut() {
            let nodes: Vec<Area> = changed.iter().map(|&cells| footprint.update(grid, cells)).collect();
            let fields = self.fields.iter_mut().filter(|(key, _)| key.0 == footprint.size);
            fields.for_each(|(_, cached)| cached.changed.extend(&nodes));
        }
        // Past this, a repair costs more than a new search.
        self.fields.retain(|_, cached| cached.changed.len() <= 64);
    }

    pub(crate) fn count_step(&mut self) {
        self.clock += 1;
        if self.clock.is_multiple_of(MAX_IDLE_STEPS / 8) {
            self.fields.retain(|_, cached| self.clock - cached.last_used < MAX_IDLE_STEPS);
        }
    }

    /// The field of a question, brought up to date. Its footprint must have been prepared.
    fn field(&mut self, Question { size, goal, .. }: Question, is_followed: bool) -> (&Footprint, &mut FlowField) {
        if !self.fields.contains_key(&(size, goal)) {
            self.make_room();
        }
        let footprint = &self.footprints[&size];
        let new =
            || Cached { field: FlowField::new(footprint, goal), last_used: 0, is_followed: false, changed: Vec::new() };
        let cached = self.fields.entry((size, goal)).or_insert_with(new);
        (cached.last_used, cached.is_followed) = (self.clock, cached.is_followed || is_followed);
        if !cached.changed.is_empty() {
            cached.field.repair(footprint, &core::mem::take(&mut cached.changed));
        }
        (footprint, &mut cached.field)
    }

    fn make_room(&mut self) {
        let is_spare = |cached: &Cached| !cached.is_followed || self.clock - cached.last_used > MAX_IDLE_STEPS / 2;
        let spare = self.fields.iter().filter(|(_, cached)| is_spare(cached));
        let mut words: usize = spare.clone().map(|(_, cached)| cached.field.size()).sum();
        if words > MAX_WORDS {
            let mut keys: Vec<_> = spare.map(|(&key, cached)| (Reverse(cached.last_used), key)).collect();
            keys.sort_unstable();
            while let Some((_, key)) = keys.pop().filter(|_| words > MAX_WORDS) {
                words -= self.fields.remove(&key).map_or(0, |cached| cached.field.size());
            }
        }
    }

    /// A unit can stand where its block does not fit, as by a corner or in a new wall. It then starts from the nearest
    /// open node.
    fn question(&mut self, grid: &Grid<'_>, trip: Trip) -> Option<Question> {
        let edition = self.edition;
        let footprint = self.footprint(grid, trip.radius);
        let from = footprint.nearest_open(trip.from)?;
        Some(Question { edition, size: footprint.size, from, goal: footprint.node_at(trip.goal) })
    }

    /// Where to go next, if there is a way that costs at most `limit`. The answer is remembered for a `unit`, which will
    /// mostly ask again from the same node.
    pub(crate) fn heading(&mut self, grid: &Grid<'_>, trip: Trip, limit: u32, unit: Option<u32>) -> Option<Heading> {
        let question = self.question(grid, trip)?;
        let asker = unit.map_or(0, |body| body as usize + 1);
        if self.memos.len() <= asker {
            self.memos.resize(asker + 1, None);
        }
        if let Some((_, heading)) = self.memos[asker].filter(|memo| memo.0 == question) {
            return (heading.cost <= limit).then_some(heading);
        }
        let (footprint, field) = self.field(question, unit.is_some());
        let cost = field.cost(footprint, question.from, limit)?;
        let mut nodes = heapless::Vec::<Spot, { LOOK_AHEAD + 1 }>::new();
        nodes.extend(descent(footprint, field, question).take(LOOK_AHEAD + 1));
        let mut far = nodes.len() - 1;
        while far > 1
            && !is_shortcut(grid, footprint, footprint.center(nodes[0]), &nodes[..=far], footprint.half_size())
        {
            far = far * 2 / 3;
        }
        let (is_last, reaches_goal) = (field.label(nodes[far]) == 0, field.reaches_goal());
        let heading = Heading { aim: footprint.center(nodes[far]), is_last, reaches_goal, is_beside: far <= 1, cost };
        self.memos[asker] = Some((question, heading));
        Some(heading)
    }

    /// Gives the corners of a cheapest way, pulled taut, or returns `None` if there is none.
    pub(crate) fn smooth_path(&mut self, grid: &Grid<'_>, trip: Trip, mut corner: impl FnMut(Coarse)) -> Option<()> {
        let question = self.question(grid, trip)?;
        let mut nodes = core::mem::take(&mut self.nodes);
        let (footprint, field) = self.field(question, false);
        field.cost(footprint, question.from, u32::MAX)?;
        nodes.clear();
        nodes.extend(descent(footprint, field, question));
        let (mut from, mut rest) = (trip.from, &nodes[..]);
        let mut is_on_node = false;
        // The least cost among the last node, the last two, and so on.
        let least = |least: &mut u8, &node: &Spot| {
            *least = footprint.cost(node).min(*least);
            Some(*least)
        };
        let ceilings: Vec<u8> = nodes.iter().rev().scan(u8::MAX, least).collect();
        loop {
            if field.reaches_goal() && is_clear(grid, from, trip.goal, trip.radius, ceilings[rest.len() - 1]) {
                corner(trip.goal);
                break;
            }
            // The furthest node in sight, by doubling and then bisection. The next one always is.
            let is_in_sight =
                |far: usize| far < rest.len() && is_shortcut(grid, footprint, from, &rest[..=far], trip.radius);
            let (mut far, mut stride) = (usize::from(is_on_node), 1);
            while is_in_sight(far + stride) {
                (far, stride) = (far + stride, stride * 2);
            }
            while stride > 1 {
                stride /= 2;
                far += if is_in_sight(far + stride) { stride } else { 0 };
            }
            let Some(&node) = rest.get(far) else { break };
            (from, rest, is_on_node) = (footprint.center(node), &rest[far..], true);
            corner(from);
        }
        self.nodes = nodes;
        Some(())
    }
}

/// The nodes of a cheapest way, from the first. Of equal ways, it keeps nearest to the straight line.
fn descent(
    footprint: &Footprint,
    field: &FlowField,
    Question { from, goal, .. }: Question,
) -> impl Iterator<Item = Spot> {
    let (dx, dy) = (i64::from(goal.0 - from.0), i64::from(goal.1 - from.1));
    let off_line = move |&(x, y): &Spot| (i64::from(x - from.0) * dy - i64::from(y - from.1) * dx).abs();
    core::iter::successors(Some(from), move |&node| field.next_nodes(footprint, node).min_by_key(off_line))
}

fn least_cost(footprint: &Footprint, nodes: &[Spot]) -> u8 {
    nodes.iter().map(|&node| footprint.cost(node)).min().unwrap_or(1)
}

/// Whether a straight line from `from` to the last of `nodes` is open, and crosses no dearer ground than they do.
fn is_shortcut(grid: &Grid<'_>, footprint: &Footprint, from: Coarse, nodes: &[Spot], half: i64) -> bool {
    is_clear(grid, from, footprint.center(nodes[nodes.len() - 1]), half, least_cost(footprint, nodes))
}
