//! Snapshots, checksums, portable bytes and state diffs.

use std::fmt::Write;

use serde::Serialize;
use tickback::{Difference, Snapshot};

use crate::glue::{Array, Buffer, Handle, New, Out, Shared, TextBuffer, call};
use crate::library::*;
use crate::world::tb_world;

/// A slot that holds one saved state of a world. Reuse slots: a save copies only what has changed.
struct tb_snapshot(Snapshot<'static>);

/// An empty slot for worlds with the capacity of this one.
#[unsafe(no_mangle)]
extern "C" fn tb_snapshot_new(world: Shared<tb_world>, snapshot: New<tb_snapshot>) -> tb_result {
    snapshot.create(|| Ok(tb_snapshot(Snapshot::new(world.lock()?.get()?.capacity())?)))
}

/// Frees a snapshot.
#[unsafe(no_mangle)]
extern "C" fn tb_snapshot_free(snapshot: Handle<tb_snapshot>) -> tb_result {
    snapshot.free()
}

/// Saves the whole state. It allocates only when the world's snapshots need more than they ever did.
#[unsafe(no_mangle)]
extern "C" fn tb_world_save(world: Shared<tb_world>, snapshot: Handle<tb_snapshot>) -> tb_result {
    world.read(|world| Ok(world.save(&mut snapshot.lock()?.0)?))
}

/// Returns to a state that any world of the same capacity saved. It allocates only if that holds more than this
/// world ever has.
#[unsafe(no_mangle)]
extern "C" fn tb_world_restore(world: Handle<tb_world>, snapshot: Shared<tb_snapshot>) -> tb_result {
    world.write(|world| Ok(world.restore(&snapshot.lock()?.0)?))
}

/// A hash of everything that the future depends on, the same on every CPU.
#[unsafe(no_mangle)]
extern "C" fn tb_world_checksum(world: Handle<tb_world>, checksum: Out<u64>) -> tb_result {
    world.write(|world| checksum.put(world.checksum()))
}

/// What `tb_world_checksum` would have given at the save.
#[unsafe(no_mangle)]
extern "C" fn tb_snapshot_checksum(snapshot: Handle<tb_snapshot>, checksum: Out<u64>) -> tb_result {
    snapshot.with(|snapshot| checksum.put(snapshot.0.checksum()))
}

/// The state as portable bytes, which any CPU, any host and any later release can load.
#[unsafe(no_mangle)]
extern "C" fn tb_world_write_bytes(
    world: Shared<tb_world>,
    bytes: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    world.read(|world| bytes.copy(capacity, count, &world.to_bytes()))
}

/// The saved state as portable bytes.
#[unsafe(no_mangle)]
extern "C" fn tb_snapshot_write_bytes(
    snapshot: Shared<tb_snapshot>,
    bytes: Buffer<u8>,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    snapshot.with(|snapshot| bytes.copy(capacity, count, &snapshot.0.to_bytes()?))
}

/// Replaces the state with that in portable bytes, whose contents must fit this world's capacity.
#[unsafe(no_mangle)]
extern "C" fn tb_world_load_bytes(world: Handle<tb_world>, bytes: Array<u8>, length: usize) -> tb_result {
    world.write(|world| Ok(world.load_bytes(bytes.bytes(length)?)?))
}

/// One line for each field that differs.
pub(crate) fn differences(left: &impl Serialize, right: &impl Serialize) -> String {
    Difference::all(left, right).iter().fold(String::new(), |mut text, difference| {
        let _ = writeln!(text, "{difference}");
        text
    })
}

/// Names each field that differs between two worlds, one a line, with the first world's value first. If none does, the
/// text is empty.
#[unsafe(no_mangle)]
extern "C" fn tb_world_diff(
    world: Shared<tb_world>,
    other: Shared<tb_world>,
    text: TextBuffer,
    capacity: usize,
    count: Out<usize>,
) -> tb_result {
    call(|| {
        let left = world.lock()?;
        let lines = if world.is(&other) { String::new() } else { differences(left.get()?, other.lock()?.get()?) };
        text.fill(capacity, count, lines)
    })
}
