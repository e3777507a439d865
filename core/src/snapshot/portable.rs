//! Writes portable bytes: the logical state with named fields, in public units. An *image* is the serde form of a
//! record.
//!
//! `load` reads the fields in the order that they have here. Changing either needs a new format version.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use serde::ser::{SerializeSeq, Serializer};
use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::envelope::{self, Format};
use crate::physics::model::crossing::Side;
use crate::physics::model::joint::JointParams;
use crate::physics::model::joint_record::{JointFrame, JointImpulse};
use crate::physics::model::state::State;
use crate::storage::{Pool, Record};
use crate::{
    Body, BodyId, Error, Event, Fx, JointId, Party, Projectile, ProjectileEvent, ProjectileId, Settings, Shape,
    ShapeId, Vec2, World,
};

/// Version 2 added `characters`, `crossings` and `navigation`, further fields of bodies and shapes, and kinds of outline and joint.
pub(super) const FORMAT: Format = Format { magic: *b"TBKW", version: 2 };

/// Serialises an iterator as a sequence, without collecting it.
pub(super) struct Seq<I>(pub(super) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Seq<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let len = match self.0.size_hint() {
            (low, Some(high)) if low == high => low,
            _ => self.0.clone().count(),
        };
        let mut seq = serializer.serialize_seq(Some(len))?;
        self.0.clone().try_for_each(|item| seq.serialize_element(&item))?;
        seq.end()
    }
}

/// The pools' high-water marks, and the rest of the state's header.
#[derive(Serialize, Deserialize)]
pub(super) struct Totals {
    pub(super) body_slots: u32,
    pub(super) shape_slots: u32,
    pub(super) joint_slots: u32,
    pub(super) projectile_slots: u32,
    pub(super) dropped_contacts: u32,
    pub(super) dropped_events: u32,
    /// The header's `wake_pending`.
    pub(super) stirred: bool,
}

/// A body. With `()` for the shapes, it reads up to the start of their list.
#[derive(Serialize, Deserialize)]
pub(super) struct BodyImage<Shapes> {
    pub(super) id: BodyId,
    pub(super) body: Body,
    pub(super) force: Vec2,
    pub(super) torque: Fx,
    pub(super) still_steps: u32,
    pub(super) drop_steps: u16,
    pub(super) teleports: u64,
    /// The index of the next body in its sleeping island.
    pub(super) asleep_with: Option<u32>,
    pub(super) shapes: Shapes,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ShapeImage {
    pub(super) id: ShapeId,
    pub(super) shape: Shape,
}

#[derive(Serialize, Deserialize)]
pub(super) struct JointImage {
    pub(super) id: JointId,
    pub(super) bodies: [BodyId; 2],
    pub(super) frame: JointFrame,
    pub(super) tuning: JointParams,
    pub(super) force: Vec2,
    pub(super) torque: Fx,
}

/// A projectile as it was at the start of its present trajectory.
#[derive(Serialize, Deserialize)]
pub(super) struct ProjectileImage {
    pub(super) id: ProjectileId,
    pub(super) step: u64,
    pub(super) age: u32,
    pub(super) projectile: Projectile,
}

/// A projectile that is piercing a shape.
#[derive(Serialize, Deserialize)]
pub(super) struct PiercingImage {
    pub(super) projectile: ProjectileId,
    pub(super) shape: ShapeId,
}

/// A body that a `Character` moves.
#[derive(Serialize, Deserialize)]
pub(super) struct CharacterImage {
    pub(super) body: BodyId,
    /// As `Motion::character`.
    pub(super) flags: u16,
}

/// A sensor and a solid shape that a character's move has brought into contact since the last step.
#[derive(Serialize, Deserialize)]
pub(super) struct CrossingImage {
    pub(super) sensor: ShapeId,
    pub(super) visitor: ShapeId,
    pub(super) entry: Side,
}

/// An entry of a pool's free list.
#[derive(Serialize, Deserialize)]
pub(super) struct FreeSlot {
    /// Its index less that of the one before, which is short when neighbours were freed together.
    pub(super) step: i32,
    pub(super) generation: u32,
}

/// The rewindable bodies at one step. With `()` for the poses, it reads up to the start of their list.
#[derive(Serialize, Deserialize)]
pub(super) struct RowImage<Poses> {
    pub(super) step: u64,
    pub(super) poses: Poses,
}

/// What only the solver reads. Another simulation revision takes from it only which pairs touch.
#[derive(Serialize)]
struct SolverMemory<Contacts, Impulses> {
    contacts: Contacts,
    sleeping_contacts: Contacts,
    /// For each joint in turn.
    joint_impulses: Impulses,
}

#[derive(Serialize)]
#[serde(rename = "World")]
struct Image<
    Bodies,
    FreeBodies,
    FreeShapes,
    Joints,
    FreeJoints,
    Edits,
    Overlaps,
    Events,
    Poses,
    Formers,
    Projectiles,
    FreeProjectiles,
    Piercings,
    ProjectileEvents,
    Characters,
    Crossings,
    Navigation,
    Solver,
> {
    settings: Settings,
    steps: u64,
    totals: Totals,
    bodies: Bodies,
    free_bodies: FreeBodies,
    free_shapes: FreeShapes,
    joints: Joints,
    free_joints: FreeJoints,
    edited_shapes: Edits,
    overlaps: Overlaps,
    events: Events,
    history: Poses,
    former_shapes: Formers,
    projectiles: Projectiles,
    free_projectiles: FreeProjectiles,
    piercing: Piercings,
    projectile_events: ProjectileEvents,
    characters: Characters,
    crossings: Crossings,
    navigation: Option<Navigation>,
    solver: Solver,
}

fn free_slots<T: Record>(pool: &Pool<'_, T>) -> impl Serialize {
    Seq(pool.free_slots().scan(0, |last: &mut u32, index| {
        Some(FreeSlot {
            step: index.wrapping_sub(core::mem::replace(last, index)) as i32,
            generation: pool.generation(index),
        })
    }))
}

fn image(state: &State<'_>) -> impl Serialize {
    let State {
        header,
        bodies,
        motions,
        forces,
        shapes,
        edits,
        contacts,
        sleeping_contacts,
        overlaps,
        crossings,
        joints,
        joint_impulses,
        events,
        projectiles,
        piercings,
        projectile_events,
        history,
        // `navigation::image` writes this.
        #[cfg(feature = "alloc")]
            navigation: _,
        // The first follows from `edits`, and the second is not written.
        edit_of: _,
        shortage: _,
    } = state;
    let shape = move |shape: u32| ShapeImage { id: state.shape_id(shape), shape: shapes[shape].to_def() };
    let body = move |index: u32| {
        let (motion, load) = (&motions[index], &forces[index]);
        BodyImage {
            id: state.body_id(index),
            body: bodies[index].to_def(motion),
            force: load.force,
            torque: load.torque,
            still_steps: motion.still_steps,
            drop_steps: motion.drop_steps,
            teleports: bodies[index].teleports,
            asleep_with: motion.next_asleep.checked_sub(1),
            shapes: Seq(state.shapes_of(index).map(shape)),
        }
    };
    let joint = move |index: u32| {
        let (record, JointImpulse { force, torque, .. }) = (&joints[index], joint_impulses[index]);
        let bodies = record.bodies.map(|body| state.body_id(body));
        JointImage { id: state.joint_id(index), bodies, frame: record.frame, tuning: record.params(), force, torque }
    };
    let projectile = move |index: u32| {
        let (id, record) = (state.projectile_id(index), &projectiles[index]);
        ProjectileImage { id, step: record.trajectory.start, age: record.age_at_start, projectile: record.to_def() }
    };
    let character = move |index: u32| {
        let flags = motions[index].character;
        (flags != 0).then(|| CharacterImage { body: state.body_id(index), flags })
    };
    Image {
        settings: header.settings.to_settings(),
        steps: header.steps,
        totals: Totals {
            body_slots: bodies.used(),
            shape_slots: shapes.used(),
            joint_slots: joints.used(),
            projectile_slots: projectiles.used(),
            dropped_contacts: header.dropped_contacts,
            dropped_events: header.dropped_events,
            stirred: header.wake_pending != 0,
        },
        bodies: Seq(bodies.indices().map(body)),
        free_bodies: free_slots(bodies),
        free_shapes: free_slots(shapes),
        joints: Seq(joints.indices().map(joint)),
        free_joints: free_slots(joints),
        edited_shapes: Seq(edits.iter().map(|&edit| Party::from(edit))),
        overlaps: &**overlaps,
        events: Seq(events.iter().map(|&event| Event::from(event))),
        history: Seq(history.row_images(header.steps).map(|(step, poses)| RowImage { step, poses: Seq(poses) })),
        former_shapes: Seq(history.former_images()),
        projectiles: Seq(projectiles.indices().map(projectile)),
        free_projectiles: free_slots(projectiles),
        piercing: Seq(piercings.iter().map(|piercing| PiercingImage {
            projectile: ProjectileId::from_bits(piercing.projectile),
            shape: ShapeId::from_bits(piercing.shape),
        })),
        projectile_events: Seq(projectile_events.iter().map(|&event| ProjectileEvent::from(event))),
        characters: Seq(bodies.indices().filter_map(character)),
        crossings: Seq(crossings.iter().map(|crossing| {
            let [sensor, visitor] = crossing.pair();
            CrossingImage { sensor, visitor, entry: crossing.entry() }
        })),
        #[cfg(feature = "alloc")]
        navigation: super::navigation::image(state),
        #[cfg(not(feature = "alloc"))]
        navigation: None::<()>,
        solver: SolverMemory {
            contacts: &**contacts,
            sleeping_contacts: &**sleeping_contacts,
            joint_impulses: Seq(joints.indices().map(|joint| joint_impulses[joint].impulses)),
        },
    }
}

/// The whole logical state, for inspecting and comparing. To store it, use [`World::write_bytes`].
impl Serialize for World<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        image(&self.state).serialize(serializer)
    }
}

/// As for the [`World`] that was saved.
impl Serialize for Snapshot<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        image(&self.state).serialize(serializer)
    }
}

impl World<'_> {
    /// Writes the state as portable bytes, which any CPU and any later release can load, and returns their length.
    pub fn write_bytes(&self, out: &mut [u8]) -> Result<usize, Error> {
        envelope::seal(FORMAT, self, out)
    }

    /// As [`write_bytes`](Self::write_bytes), into a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Vec<u8> {
        // Only a game's own types can fail to serialise.
        envelope::seal_to_vec(FORMAT, self).unwrap_or_default()
    }
}

impl Snapshot<'_> {
    /// As [`World::write_bytes`], for the saved state.
    pub fn write_bytes(&self, out: &mut [u8]) -> Result<usize, Error> {
        if self.owner == 0 { Err(Error::EmptySnapshot) } else { envelope::seal(FORMAT, self, out) }
    }

    /// As [`write_bytes`](Self::write_bytes), into a new vector.
    #[cfg(feature = "alloc")]
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        if self.owner == 0 { Err(Error::EmptySnapshot) } else { envelope::seal_to_vec(FORMAT, self) }
    }
}
