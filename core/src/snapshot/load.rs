//! Reads portable bytes, which are untrusted. They are decoded into a staging state, with the same checks as the calls
//! that build a world, and replace the world's state only once all have passed.
//!
//! The order of the reads is that of the fields of `Image` in `portable`.

use serde::Deserialize;

use super::envelope;
use super::portable::{
    BodyImage, CharacterImage, CrossingImage, FORMAT, FreeSlot, JointImage, PiercingImage, ProjectileImage, RowImage,
    ShapeImage, Totals,
};
use crate::physics::model::body_record::{BodyRecord, Forces, character};
use crate::physics::model::contact::{Contact, Overlap};
use crate::physics::model::crossing::Crossing;
use crate::physics::model::extent::SlotCounts;
use crate::physics::model::joint_record::{JointImpulse, JointRecord};
use crate::physics::model::limits::is_in_world;
use crate::physics::model::mass::MassData;
use crate::physics::model::projectile::definition::{MAX_LIFETIME_STEPS, Piercing};
use crate::physics::model::state::{Header, State};
use crate::storage::{Memory, NONE, Pool, Record, Transfer};
use crate::{BodyKind, Error, Event, Fx, Party, ProjectileEvent, SIMULATION_REVISION, Settings, Vec2, World};

impl World<'_> {
    /// Replaces the state with that in portable bytes, from any world whose contents fit this one's capacity.
    ///
    /// Damaged bytes are refused, and leave the world as it was. Of the contacts in bytes from another
    /// [`SIMULATION_REVISION`], only which shapes touch is kept, and the next step measures them again.
    pub fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let loaded = self.load_through_staging(bytes);
        // On the heap, this frees the staging state, which would otherwise keep a second copy of the level.
        if let Some(mut heap) = Memory::growing().filter(|_| self.grows()) {
            self.staging = State::new(&mut heap, self.capacity)?;
        }
        loaded
    }

    fn load_through_staging(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let envelope::Opened { body, revision } = envelope::open(FORMAT, bytes)?;
        let (mut reader, state) = (Reader(body), &mut self.staging);
        read_logical(&mut reader, state)?;
        // Version 1 has no crossings, and does not say which bodies are characters. Each one's next move marks it.
        state.crossings.clear();
        #[cfg(feature = "alloc")]
        state.navigation.clear();
        if envelope::version(bytes) >= 2 {
            read_characters(&mut reader, state)?;
            if reader.read::<Option<()>>()?.is_some() {
                #[cfg(feature = "alloc")]
                super::navigation::read(&mut reader, state)?;
                #[cfg(not(feature = "alloc"))]
                return Err(Error::Invalid("a world with a grid needs the feature `alloc`"));
            }
        }
        state.contacts.clear();
        state.sleeping_contacts.clear();
        read_solver_memory(&mut reader, state, revision == SIMULATION_REVISION)?;
        self.adopt(None, Transfer::Import);
        if revision != SIMULATION_REVISION {
            self.wake_all();
        }
        Ok(())
    }
}

pub(super) struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn read<T: Deserialize<'a>>(&mut self) -> Result<T, Error> {
        let (value, rest) =
            postcard::take_from_bytes(self.0).map_err(|_| Error::Damaged("a value is malformed or missing"))?;
        self.0 = rest;
        Ok(value)
    }

    /// Reads a sequence. Every item takes at least a byte, so a false length soon runs out.
    pub(super) fn each<T: Deserialize<'a>>(
        &mut self,
        mut take: impl FnMut(&mut Self, T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (0..self.read::<u32>()?).try_for_each(|_| {
            let item = self.read()?;
            take(self, item)
        })
    }
}

pub(super) fn ensure(is_valid: bool, message: &'static str) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Damaged(message)) }
}

/// Reads all that comes before the characters.
fn read_logical(reader: &mut Reader<'_>, state: &mut State<'_>) -> Result<(), Error> {
    let (settings, steps, totals): (Settings, u64, Totals) = reader.read()?;
    let Totals { body_slots, shape_slots, joint_slots, projectile_slots, dropped_contacts, dropped_events, stirred } =
        totals;
    state.header = Header {
        settings: settings.to_record()?,
        steps,
        dropped_contacts,
        dropped_events,
        sleepers: 0,
        wake_pending: stirred.into(),
    };
    // Each slot takes at least two bytes, so the room that is made follows the length of the input.
    let slots: u64 = [body_slots, shape_slots, joint_slots, projectile_slots].map(u64::from).iter().sum();
    ensure(slots <= reader.0.len() as u64 / 2, "there are more slots than the bytes could hold")?;
    state.shortage = Ok(());
    state.bodies.begin_load(body_slots)?;
    state.shapes.begin_load(shape_slots)?;
    state.joints.begin_load(joint_slots)?;
    state.projectiles.begin_load(projectile_slots)?;
    state.grow(SlotCounts::of(state));
    state.joint_impulses.clear();
    state.overlaps.clear();
    state.motions.clear();
    state.forces.clear();
    state.clear_edits();
    state.events.clear();
    state.history.begin_load();

    reader.each(|reader, image| read_body(reader, state, image))?;
    read_free_slots(reader, &mut state.bodies)?;
    read_free_slots(reader, &mut state.shapes)?;
    let mut last = None;
    reader.each(|_, image: JointImage| {
        ensure(last.replace(image.id.index) < Some(image.id.index), "the joints are out of order")?;
        read_joint(state, image)
    })?;
    read_free_slots(reader, &mut state.joints)?;
    reader.each(|_, edit: Party| {
        let shape = edit.shape.index();
        ensure(shape < shape_slots && state.edit_of[shape] == 0, "an edited shape is out of range or listed twice")?;
        state.edits.push_or_count(edit.into());
        state.edit_of[shape] = state.edits.len() as u32;
        Ok(())
    })?;
    reader.each(|_, overlap: Overlap| {
        ensure(
            is_known(state, overlap.sensor) && is_known(state, overlap.visitor),
            "an overlap names a missing shape",
        )?;
        ensure(state.overlaps.last().is_none_or(|last| *last < overlap), "the overlaps are out of order")?;
        state.overlaps.push_or_count(overlap);
        Ok(())
    })?;
    reader.each(|_, event: Event| {
        state.events.push_or_count(event.into());
        Ok(())
    })?;
    let mut last = None;
    reader.each(|reader, RowImage { step, poses: () }| {
        ensure(last.replace(step) < Some(step), "the steps of the history are out of order")?;
        state.history.load_row(steps, step, reader.read()?, || reader.read())
    })?;
    reader.each(|_, former| state.history.load_former(steps, former))?;
    read_projectiles(reader, state)
}

fn read_projectiles(reader: &mut Reader<'_>, state: &mut State<'_>) -> Result<(), Error> {
    let (now, tick_rate) = (state.header.steps, state.header.settings.tick_rate);
    state.piercings.clear();
    state.projectile_events.clear();
    reader.each(|_, ProjectileImage { id, step, age, projectile }| {
        let (record, flown) = (projectile.to_record(step, age, tick_rate)?, now.wrapping_sub(step));
        ensure(flown.saturating_add(age.into()) < u64::from(MAX_LIFETIME_STEPS), "a projectile is too old")?;
        ensure(
            is_in_world(record.trajectory.position(record.trajectory.seconds(now))),
            "a projectile is outside the world",
        )?;
        state.projectiles.load_alive(id.index, id.generation, record)
    })?;
    read_free_slots(reader, &mut state.projectiles)?;
    reader.each(|_, PiercingImage { projectile, shape }| {
        let piercing = Piercing { projectile: projectile.to_bits(), shape: shape.to_bits() };
        ensure(
            state.piercings.last().is_none_or(|last| last.key() < piercing.key()),
            "the pierced shapes are out of order",
        )?;
        state.piercings.push_or_count(piercing);
        Ok(())
    })?;
    reader.each(|_, event: ProjectileEvent| {
        state.projectile_events.push_or_count(event.into());
        Ok(())
    })
}

/// Reads which bodies are characters, and what their moves have crossed.
fn read_characters(reader: &mut Reader<'_>, state: &mut State<'_>) -> Result<(), Error> {
    let mut last = None;
    reader.each(|_, CharacterImage { body, flags }| {
        let body = state.body_index(body).map_err(|_| Error::Damaged("a character names a missing body"))?;
        ensure(last.replace(body) < Some(body), "the characters are out of order")?;
        let is_valid = flags != 0 && character::is_valid(flags, state.bodies[body].kind());
        ensure(is_valid, "a character is not kinematic, or has flags that none can have")?;
        state.motions[body].character = flags;
        Ok(())
    })?;
    reader.each(|_, CrossingImage { sensor, visitor, entry }| {
        let pair = [sensor, visitor];
        ensure(state.crossings.last().is_none_or(|last| last.pair() < pair), "the crossings are out of order")?;
        state.crossings.push_or_count(Crossing::new(pair, entry));
        Ok(())
    })?;
    state.crossings.check_complete()
}

fn read_body(reader: &mut Reader<'_>, state: &mut State<'_>, image: BodyImage<()>) -> Result<(), Error> {
    let BodyImage { id, body, force, torque, still_steps, drop_steps, teleports, asleep_with, shapes: () } = image;
    state.bodies.load_alive(id.index, id.generation, BodyRecord { teleports, ..body.to_record()? })?;
    if body.rewindable {
        state.history.reserve()?;
        state.history.add_body(id.index);
    }
    reader.each(|_, ShapeImage { id: shape_id, shape }| {
        state.shapes.load_alive(shape_id.index, shape_id.generation, shape.to_record(body.kind)?)?;
        state.link_shape(id.index, shape_id.index);
        Ok(())
    })?;
    let mass_data = MassData::of(&state.bodies[id.index], state.shapes_of(id.index).map(|shape| state.shapes[shape]))?;
    state.bodies[id.index].mass_data = mass_data;

    let inert = (force, torque, still_steps, drop_steps, asleep_with) == (Vec2::ZERO, Fx::ZERO, 0, 0, None);
    ensure(
        inert || (body.kind == BodyKind::Dynamic && !body.disabled),
        "a body that is not dynamic, or is disabled, has a force or sleeps",
    )?;
    ensure(asleep_with.is_none_or(|next| next < state.bodies.used()), "a sleeping island names a missing body")?;
    let mut motion = body.to_motion(&mass_data)?;
    (motion.still_steps, motion.next_asleep) = (still_steps, asleep_with.map_or(0, |next| next + 1));
    motion.drop_steps = drop_steps;
    state.header.sleepers += u32::from(motion.is_asleep());
    state.motions[id.index] = motion;
    state.forces[id.index] = Forces { force, torque };
    Ok(())
}

fn read_joint(state: &mut State<'_>, image: JointImage) -> Result<(), Error> {
    let JointImage { id, bodies: [a, b], frame, tuning, force, torque } = image;
    let bodies =
        state.body_index(a).ok().zip(state.body_index(b).ok()).ok_or(Error::Damaged("a joint names a missing body"))?;
    state.joints.load_alive(id.index, id.generation, JointRecord::new(bodies.into(), frame, tuning)?)?;
    state.link_joint(id.index);
    state.joint_impulses[id.index] = JointImpulse { force, torque, impulses: Default::default() };
    Ok(())
}

/// Whether a pair may name `shape`: it is alive, or was removed since the last step, which has yet to end its pairs.
fn is_known(state: &State<'_>, shape: u32) -> bool {
    state.shapes.is_alive(shape) || (shape < state.shapes.used() && state.was_removed(shape))
}

/// Steps do not visit sleeping contacts. So one is valid only if its first shape is asleep and its second is asleep or
/// not dynamic, or if a wake is pending that will visit it.
fn is_valid_sleeping_contact(state: &State<'_>, contact: &Contact) -> bool {
    let body = |shape: u32| state.shapes[shape].links.body;
    let is_asleep = |shape: u32| state.shapes.is_alive(shape) && state.motions[body(shape)].is_asleep();
    if !is_asleep(contact.a) || state.edit_of[contact.b] != 0 {
        let is_visited = state.edit_of[contact.a] != 0 || state.bodies[body(contact.a)].kind() != BodyKind::Static;
        return state.header.wake_pending != 0 && is_visited;
    }
    !state.was_removed(contact.a) && (is_asleep(contact.b) || state.bodies[body(contact.b)].kind() != BodyKind::Dynamic)
}

fn read_free_slots<T: Record>(reader: &mut Reader<'_>, pool: &mut Pool<'_, T>) -> Result<(), Error> {
    let mut previous = NONE;
    reader.each(|_, FreeSlot { step, generation }| {
        let index = if previous == NONE { 0 } else { previous }.wrapping_add_signed(step);
        pool.load_free(index, generation, core::mem::replace(&mut previous, index))
    })?;
    pool.end_load()
}

/// Reads the contacts and the joints' impulses, for warm starting. Their layout is fixed by the format's version, but
/// their units by the simulation revision, so another revision's numbers are dropped.
fn read_solver_memory(reader: &mut Reader<'_>, state: &mut State<'_>, is_same_revision: bool) -> Result<(), Error> {
    let mut count = 0;
    for sleeping in [false, true] {
        reader.each(|_, contact: Contact| {
            let contact = if is_same_revision { contact } else { contact.unmeasured() };
            ensure(is_known(state, contact.a) && is_known(state, contact.b), "a contact names a missing shape")?;
            ensure(
                !sleeping || is_valid_sleeping_contact(state, &contact),
                "a sleeping contact names a shape that is removed or awake",
            )?;
            ensure(contact.is_in_range(), "a contact's numbers are out of range")?;
            count += 1;
            let list = if sleeping { &mut state.sleeping_contacts } else { &mut state.contacts };
            ensure(list.last().is_none_or(|last| last.key() < contact.key()), "the contacts are out of order")?;
            list.push_or_count(contact);
            Ok(())
        })?;
    }
    // Lists that were full have counted what they refused, so these errors can say how much room was needed.
    state.contacts.check_room(count)?;
    state.overlaps.check_complete().and(state.events.check_complete())?;
    state.piercings.check_complete().and(state.projectile_events.check_complete())?;
    ensure(reader.read::<u32>()? == state.joints.len(), "the joints' impulses are not one set each")?;
    for joint in state.joints.indices() {
        let impulses = reader.read()?;
        if is_same_revision {
            state.joint_impulses[joint].impulses = impulses;
        }
        ensure(state.joint_impulses[joint].is_in_range(), "a joint's impulses are out of range")?;
    }
    ensure(reader.0.is_empty(), "there are bytes after the end of the state")
}
