//! Structs that later versions may lengthen. The host says how long its own is, and only that much is touched.

use std::{ptr, slice};

use super::{Done, Failure, Out, call, fail};
use crate::library::*;

/// No struct is shorter, so a smaller size is that of a pointer to one.
const MIN_SIZE: usize = 16;
/// No struct will pass this, so a larger size is that of an uninitialised one.
const MAX_SIZE: usize = 4096;

fn check_size(size: usize) -> Done {
    if (MIN_SIZE..=MAX_SIZE).contains(&size) && size.is_multiple_of(4) {
        return Ok(());
    }
    fail(TB_ERROR_INVALID, format!("{size} is not a struct's size; pass its sizeof, and start a definition with _init"))
}

/// `const T *`: a definition, which starts with its size as a `u32`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Def<T>(*const T);

/// As [`Def`], with null for the defaults.
pub type OptionalDef<T> = Def<T>;

/// As [`Def`], followed by a parameter with how many lie in a row.
pub type Defs<T> = Def<T>;

impl<T: Copy + Default> Def<T> {
    #[cfg(test)]
    pub(crate) const NULL: Self = Self(ptr::null());

    fn size(self) -> Done<usize> {
        if self.0.is_null() {
            return Err(Failure::null::<T>("definition"));
        }
        // SAFETY: it is not null, so it starts with its size.
        let size = unsafe { self.0.cast::<u32>().read_unaligned() } as usize;
        check_size(size).map(|()| size)
    }

    /// Reads it. Fields that the host's header lacks take their defaults, and those that ours lacks must be zero.
    pub fn get(self) -> Done<T> {
        // SAFETY: the host has as many bytes there as the size says.
        let bytes = unsafe { slice::from_raw_parts(self.0.cast::<u8>(), self.size()?) };
        let (known, later) = bytes.split_at(bytes.len().min(size_of::<T>()));
        if later.iter().any(|&byte| byte != 0) {
            return fail(TB_ERROR_VERSION, "the definition sets a field that this library is too old to know");
        }
        let mut def = T::default();
        // SAFETY: `known` fits, and the ABI's structs are valid whatever their bits.
        unsafe { ptr::copy_nonoverlapping(known.as_ptr(), (&raw mut def).cast(), known.len()) };
        Ok(def)
    }

    /// Reads it, or gives the defaults for null.
    pub fn or_default(self) -> Done<T> {
        if self.0.is_null() { Ok(T::default()) } else { self.get() }
    }

    /// Checks a row of them with `convert`, then gives what it makes of each, without allocating.
    pub fn each<V: Clone>(self, len: usize, convert: fn(T) -> Done<V>) -> Done<impl Iterator<Item = V> + Clone> {
        let stride = if len == 0 { 0 } else { self.size()? };
        if len > isize::MAX as usize / MAX_SIZE {
            return fail(TB_ERROR_OUT_OF_RANGE, format!("{len} is too many definitions; was it negative?"));
        }
        let nth = move |index| Self(self.0.wrapping_byte_add(stride * index)).get().and_then(convert);
        (0..len).try_for_each(|index| nth(index).map(drop))?;
        Ok((0..len).flat_map(move |index| nth(index).ok()))
    }
}

/// `T *`, followed by a parameter with the host's `sizeof(T)`.
#[repr(transparent)]
pub struct Fill<T>(Out<T>);

impl<T: Copy> Fill<T> {
    /// Refuses a null pointer or an impossible size.
    pub fn check(&self, size: usize) -> Done {
        self.0.check().and_then(|()| check_size(size))
    }

    /// Writes what the host has room for, and zeroes the fields that only it knows.
    pub fn put(&self, size: usize, value: T) -> Done {
        self.check(size)?;
        // SAFETY: the host has `size` bytes there, and no more than `value` has are copied.
        unsafe {
            self.0.0.cast::<u8>().write_bytes(0, size);
            ptr::copy_nonoverlapping((&raw const value).cast::<u8>(), self.0.0.cast(), size.min(size_of::<T>()));
        }
        Ok(())
    }

    /// Writes a definition, with the host's size in its first field.
    pub fn put_def(self, size: usize, def: T) -> Done {
        self.put(size, def)?;
        Out(self.0.0.cast::<u32>()).put(size as u32)
    }

    /// Runs a whole call that writes a definition's defaults.
    pub fn init(self, size: usize) -> tb_result
    where
        T: Default,
    {
        call(|| self.put_def(size, T::default()))
    }
}
