//! Characters on top of each other.
//!
//! A *rider* is a character above the one that moves, either standing on a character or in the air. It is a load, not a
//! ceiling: during the move it counts as raised as far as it could go, and afterwards it is lifted just clear, along
//! with any characters on top of it. So the result is free of overlap in whichever order the game moves them.

use super::obstacles::{Obstacles, OneWayMode, SKIN, stopping_distance};
use super::solid_shape;
use super::trail::Trail;
use crate::geometry::{Convex, Path};
use crate::physics::model::body_record::{FROZEN, character};
use crate::physics::model::limits::MAX_POSITION;
use crate::{Error, Found, Fx, Vec2, World};

/// The most riders directly on one character. Any further ones block it.
const MAX_RIDERS: usize = 8;
/// The most characters that are lifted with one rider, itself included. Any further ones block it.
const MAX_COLUMN: usize = 16;

/// A character above the one that moves.
#[derive(Clone, Copy)]
pub(super) struct Rider {
    pub(super) body: u32,
    /// How far it can be raised, up to what the move could need.
    pub(super) headroom: Fx,
}

pub(super) type Riders = heapless::Vec<Rider, MAX_RIDERS>;

fn is_liftable(world: &World<'_>, body: u32) -> bool {
    world.state.motions[body].character & (character::RIDING | character::AIRBORNE) != 0
        && !world.state.bodies[body].has(FROZEN)
}

fn origin(world: &World<'_>, body: u32) -> Vec2 {
    world.state.motions[body].origin(&world.state.bodies[body].mass_data)
}

/// The riders within `reach` of a character at `position`, nearest first. Its move raises none by more than `reach`.
pub(super) fn find_riders(obstacles: &Obstacles<'_, '_>, position: Vec2, reach: Fx) -> Riders {
    let (world, area) = (obstacles.world, obstacles.outline.moved(position).bounds().grown(reach));
    let mut nearest = Found::<(Fx, u32), MAX_RIDERS>::new();
    let mut visit = |shape: u32| {
        let body = world.scene().proxy(shape).body;
        if !is_liftable(world, body) || !obstacles.collides_with(shape) || solid_shape(world, body) != Some(shape) {
            return;
        }
        let separation = obstacles.outline.separation(&world.state.convex(shape, position));
        // One that stands on an edge has a steep normal. One in the air with such a normal is beside the character.
        let is_riding = world.state.motions[body].character & character::RIDING != 0;
        if obstacles.is_walkable(separation.normal) || is_riding && separation.normal.y > 0 {
            nearest.offer((separation.distance, body), |&rank| rank);
        }
    };
    world.scene().for_each_candidate(&area, obstacles.own.mask, &mut visit);
    let headroom = |body: u32| Column::new(world, obstacles.own.body, body, reach).headroom;
    nearest.iter().map(|&(_, body)| Rider { body, headroom: headroom(body) }).collect()
}

/// Lifts `riders` clear of the character `carrier`, which has moved. `outline` is its inflated outline.
pub(super) fn lift_riders(
    world: &mut World<'_>,
    carrier: u32,
    outline: &Convex,
    riders: &[Rider],
) -> Result<(), Error> {
    for &Rider { body, headroom } in riders {
        let Some(shape) = solid_shape(world, body) else { continue };
        // Lowering the raised rider onto the carrier is the same as casting the carrier up at it.
        let raised = world.state.convex(shape, origin(world, carrier)).moved(Vec2::Y * headroom);
        let path = Path::new(Vec2::Y * headroom);
        let Some(impact) = path.cast_allowing_overlap(outline, &raised, raised.separation(outline)) else { continue };
        let fall = Fx::saturate(stopping_distance(&path, impact));
        let column = Column::new(world, carrier, body, headroom - fall);
        for &(slack, body) in column.members.iter().filter(|&&(slack, _)| slack < column.headroom) {
            raise(world, body, column.headroom - slack)?;
        }
    }
    Ok(())
}

fn raise(world: &mut World<'_>, body: u32, height: Fx) -> Result<(), Error> {
    let start = origin(world, body);
    let end = Vec2::new(start.x, (start.y + height).min(MAX_POSITION));
    let mut trail = Trail::new(start);
    trail.push(end);
    trail.record_crossings(world, body);
    world.state.motions[body].character |= character::LIFTED;
    let mut body = world.body_mut(world.state.body_id(body))?;
    body.relocate(end, body.get().angle()).map(drop)
}

/// A rider and the characters that rise with it.
struct Column {
    /// For each: how far the rider rises before this one has to, and its body.
    members: heapless::Vec<(Fx, u32), MAX_COLUMN>,
    /// How far the rider can rise before some member is blocked, up to the height that was asked for.
    headroom: Fx,
}

impl Column {
    /// Dijkstra's search from `rider`, in which the edges are the vertical gaps between characters.
    fn new(world: &World<'_>, carrier: u32, rider: u32, height: Fx) -> Self {
        let mut column = Self { members: heapless::Vec::from_array([(Fx::ZERO, rider)]), headroom: height };
        for next in 0..MAX_COLUMN {
            column.members[next..].sort_unstable();
            match column.members.get(next) {
                Some(&(slack, body)) if slack < column.headroom => column.cast_up(world, carrier, body, slack),
                _ => break,
            }
        }
        column
    }

    /// Adds the characters above the member `body`, and limits the headroom by everything else there.
    fn cast_up(&mut self, world: &World<'_>, carrier: u32, body: u32, slack: Fx) {
        let Some(shape) = solid_shape(world, body) else { return };
        let position = origin(world, body);
        let obstacles = Obstacles {
            world,
            own: world.scene().proxy(shape),
            outline: &world.state.convex(shape, position).grown(SKIN),
            // The member's own limit is not known here. It matters only under an upside-down one-way shape.
            min_ground_y: Fx::ONE / 2,
            one_way: OneWayMode::Solid,
            ignored: carrier,
            carried: Vec2::ZERO,
            is_touching: true,
            riders: &[],
        };
        let (path, mut above) = (Path::new(Vec2::Y * (self.headroom - slack)), Found::<(Fx, u32), MAX_RIDERS>::new());
        obstacles.for_each_hit(position, &path, |shape, impact| {
            let gap = Fx::saturate(stopping_distance(&path, impact));
            let other = world.scene().proxy(shape).body;
            if is_liftable(world, other) {
                above.offer((slack + gap, other), |&rank| rank);
            } else {
                self.headroom = self.headroom.min(slack + gap);
            }
        });
        if above.dropped() > 0 {
            self.headroom = self.headroom.min(above[MAX_RIDERS - 1].0);
        }
        for (slack, body) in above {
            if let Some(member) = self.members.iter_mut().find(|member| member.1 == body) {
                member.0 = member.0.min(slack);
            } else if self.members.push((slack, body)).is_err() {
                self.headroom = self.headroom.min(slack);
            }
        }
    }
}
