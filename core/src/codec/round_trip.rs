//! Encodes a value, decodes it and compares the two. Only this shows that a `Deserialize` reads what a `Serialize` writes.

use core::any::type_name;

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::read::{read, read_against};
use super::sink::{Container, Done, Sink, Step};
use super::stack::{self, Headroom};
use super::walk::walk;
use super::{Cause, Difference, FieldError, checksum, write};

/// Fails, naming the field, unless `value` can be written and then read back as it is.
pub(crate) fn round_trip<T: Serialize + DeserializeOwned>(root: &str, value: &T) -> Done {
    let len = write(root, value, &mut [])?;
    stack::for_decoding::<T, _>(|stack| {
        let checked = with_buffer(len, &mut |buffer| {
            write(root, value, buffer)?;
            compare(root, value, buffer, stack)
        });
        checked.unwrap_or_else(|| Err(FieldError::from(Cause::TooLong).within(root)))
    })
}

/// As [`round_trip`], for `bytes` that were just written from `value`.
pub(crate) fn check_bytes<T: Serialize + DeserializeOwned>(root: &str, value: &T, bytes: &[u8]) -> Done {
    stack::for_decoding::<T, _>(|stack| compare(root, value, bytes, stack))
}

fn compare<T: Serialize + DeserializeOwned>(root: &str, value: &T, bytes: &[u8], stack: Headroom) -> Done {
    let error = match &read::<T>(root, bytes, stack) {
        Ok(copy) if checksum(&(), copy) == checksum(&(), value) => return Ok(()),
        Ok(copy) => altered(root, value, copy),
        Err(error) => *error,
    };
    Err(find_one_way_field(root, value, bytes, stack).unwrap_or(error))
}

#[cold]
#[inline(never)]
fn altered<T: Serialize>(root: &str, value: &T, copy: &T) -> FieldError {
    let error = FieldError::from(Cause::Altered);
    match Difference::first(value, copy) {
        Some(field) if field.path().starts_with('[') => error.within(field.path()).within(root),
        Some(field) if !field.path().is_empty() => error.within(field.path()).within('.').within(root),
        _ => error.of_type(type_name::<T>()).within(root),
    }
}

/// A field that is only written or only read shifts all the bytes after it, so the first error is usually elsewhere.
/// This reads again, and compares each struct's fields with those that were written.
#[cold]
#[inline(never)]
fn find_one_way_field<T: Serialize + DeserializeOwned>(
    root: &str,
    value: &T,
    bytes: &[u8],
    stack: Headroom,
) -> Option<FieldError> {
    let mut written =
        WrittenFields { fields: heapless::Vec::new(), positions: heapless::LinearMap::new(), is_complete: true };
    walk::<dyn Sink, _>(&mut written, root, value).ok()?;
    read_against::<T>(root, bytes, stack, written.is_complete.then_some(&written)).err()
}

/// The fields that each struct and struct variant in a value writes, in order.
pub(super) struct WrittenFields {
    fields: heapless::Vec<(u64, &'static str), 256>,
    /// The fewest fields that each tuple struct and tuple variant writes.
    positions: heapless::LinearMap<u64, usize, 64>,
    /// False if a table overflowed or two types share a name. The record is then not used.
    is_complete: bool,
}

impl WrittenFields {
    /// Identifies a struct, or one variant of an enum.
    pub(super) fn container_id(name: &str, variant: Option<u32>) -> u64 {
        xxh3_64_with_seed(name.as_bytes(), variant.map_or(u64::MAX, u64::from))
    }

    pub(super) fn positions(&self, id: u64) -> Option<usize> {
        self.positions.get(&id).copied()
    }

    pub(super) fn knows(&self, id: u64) -> bool {
        self.fields(id).next().is_some()
    }

    pub(super) fn fields(&self, id: u64) -> impl Iterator<Item = &'static str> {
        self.fields.iter().filter(move |field| field.0 == id).map(|field| field.1)
    }
}

/// The context is the id of the enclosing struct or variant.
impl Sink for WrittenFields {
    fn open(&mut self, _: u64, container: Container) -> u64 {
        let id = Self::container_id(container.name, container.variant.map(|(index, _)| index));
        if let Some(len) = container.positions {
            self.is_complete &= self.positions.insert(id, self.positions(id).unwrap_or(len).min(len)).is_ok();
        }
        id
    }

    fn enter(&mut self, id: u64, step: Step, _: &'static str) -> u64 {
        if let Step::Field(index, name) = step {
            let known = self.fields(id).nth(index);
            // Two types can share a name, and then neither's fields are known for sure.
            self.is_complete &= known.map_or_else(|| self.fields.push((id, name)).is_ok(), |known| known == name);
        }
        id
    }

    fn skips_numbers(&self) -> bool {
        true
    }
}

/// Runs `job` on `len` bytes: on the stack while they are few, so that a game that never allocates still does not. With
/// no allocator, it gives `None` past 1 MiB.
fn with_buffer(len: usize, job: &mut dyn FnMut(&mut [u8]) -> Done) -> Option<Done> {
    #[inline(never)]
    fn on_stack<const N: usize>(len: usize, job: &mut dyn FnMut(&mut [u8]) -> Done) -> Done {
        job(&mut [0; N][..len])
    }

    Some(match len {
        0..=0x100 => on_stack::<0x100>(len, job),
        0x101..=0x400 => on_stack::<0x400>(len, job),
        0x401..=0x1000 => on_stack::<0x1000>(len, job),
        0x1001..=0x4000 => on_stack::<0x4000>(len, job),
        #[cfg(feature = "alloc")]
        _ => job(&mut alloc::vec![0; len]),
        #[cfg(not(feature = "alloc"))]
        _ => match len {
            ..=0x1_0000 => on_stack::<0x1_0000>(len, job),
            0x1_0001..=0x4_0000 => on_stack::<0x4_0000>(len, job),
            0x4_0001..=0x10_0000 => on_stack::<0x10_0000>(len, job),
            _ => return None,
        },
    })
}
