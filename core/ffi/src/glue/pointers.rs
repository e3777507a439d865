//! Pointers to plain values, arrays and text. None needs to be aligned.

use std::ffi::{CStr, c_char};
use std::fmt::Display;

use super::{Done, Failure, fail};
use crate::library::*;

/// `T *`: where a result goes.
#[repr(transparent)]
pub struct Out<T>(pub(super) *mut T);

impl<T> Out<T> {
    /// Refuses null. A call that changes something checks first, so that a refusal changes nothing.
    pub fn check(&self) -> Done {
        if self.0.is_null() { Err(Failure::null::<T>("result")) } else { Ok(()) }
    }

    /// Writes the result.
    pub fn put(&self, value: impl Into<T>) -> Done {
        self.check()?;
        // SAFETY: it is not null, so the host has room for a `T` there.
        unsafe { self.0.write_unaligned(value.into()) };
        Ok(())
    }
}

/// `T *`: where a result goes, or null if the host does not want it.
#[repr(transparent)]
pub struct Optional<T>(Out<T>);

impl<T> Optional<T> {
    /// Writes the result if it is wanted.
    pub fn put(self, value: impl Into<T>) -> Done {
        if self.0.0.is_null() { Ok(()) } else { self.0.put(value) }
    }
}

/// `T *`: where a result goes if there is one. Otherwise the call gives `TB_NONE`.
#[repr(transparent)]
pub struct Maybe<T>(Out<T>);

impl<T> Maybe<T> {
    /// Writes what `find` gives. It is not run if the pointer is null, so nothing that it takes is lost.
    pub fn find<V: Into<T>>(self, find: impl FnOnce() -> Done<Option<V>>) -> Done {
        self.0.check()?;
        self.0.put(find()?.ok_or(Failure::NONE)?)
    }
}

/// `T *`: a plain value that the call reads and changes.
#[repr(transparent)]
pub struct InOut<T>(Out<T>);

/// `const T *`: a plain value that the call only reads.
pub type In<T> = InOut<T>;

impl<T: Copy> InOut<T> {
    /// Reads it.
    pub fn get(&self) -> Done<T> {
        self.0.check()?;
        // SAFETY: it is not null, so it is a `T`, and those of the ABI are valid whatever their bits.
        Ok(unsafe { self.0.0.read_unaligned() })
    }

    /// Writes it back.
    pub fn put(&self, value: T) -> Done {
        self.0.put(value)
    }
}

/// `const T *`, followed by a parameter with its length. It may be null if it is empty.
#[repr(transparent)]
pub struct Array<T>(*const T);

impl<T: Copy> Array<T> {
    #[cfg(test)]
    pub(crate) const EMPTY: Self = Self(std::ptr::null());

    fn check(&self, len: usize) -> Done {
        if len > 0 && self.0.is_null() {
            return Err(Failure::null::<T>("array"));
        }
        if len > isize::MAX as usize / size_of::<T>() {
            return fail(TB_ERROR_OUT_OF_RANGE, format!("no array can have a length of {len}; was it negative?"));
        }
        Ok(())
    }

    /// The items.
    pub fn items(&self, len: usize) -> Done<impl Iterator<Item = T> + Clone> {
        self.check(len)?;
        // SAFETY: the host has `len` items there, which are valid whatever their bits.
        Ok((0..len).map(|index| unsafe { self.0.add(index).read_unaligned() }))
    }
}

impl Array<u8> {
    /// The bytes.
    pub fn bytes(&self, len: usize) -> Done<&[u8]> {
        self.check(len)?;
        // SAFETY: the host has `len` bytes there.
        Ok(if len == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, len) } })
    }
}

/// `T *`, followed by a parameter with its length: items that the call changes. It may be null if it is empty.
#[repr(transparent)]
pub struct InOutArray<T>(*mut T);

impl InOutArray<u8> {
    /// Replaces the bytes with as many that `change` makes of them, unless it fails.
    pub fn rewrite(self, len: usize, change: impl FnOnce(&[u8]) -> Done<Vec<u8>>) -> Done {
        let changed = change(Array(self.0.cast_const()).bytes(len)?)?;
        assert_eq!(changed.len(), len);
        // SAFETY: the host has `len` bytes there, which are no longer borrowed, and any pointer will do for none.
        unsafe { self.0.copy_from(changed.as_ptr(), len) };
        Ok(())
    }
}

/// `T *`, followed by parameters with its capacity and for the count of items.
#[repr(transparent)]
pub struct Buffer<T>(*mut T);

impl<T> Buffer<T> {
    /// Writes the items that fit, and the count of them all.
    pub fn fill<V: Into<T>>(self, capacity: usize, count: Out<usize>, items: impl IntoIterator<Item = V>) -> Done {
        self.collect(capacity, count, |push| items.into_iter().for_each(|item| push(item.into())))
    }

    /// As [`fill`](Self::fill), for items that come through a callback.
    pub fn collect(self, capacity: usize, count: Out<usize>, list: impl FnOnce(&mut dyn FnMut(T))) -> Done {
        self.write(capacity, count, |to| {
            let mut total = 0;
            list(&mut |item| {
                if total < capacity {
                    // SAFETY: the host has room for `capacity` items there.
                    unsafe { to.add(total).write_unaligned(item) };
                }
                total += 1;
            });
            total
        })
    }

    /// `write` is given a pointer to room for `capacity` items, and returns how many there are.
    fn write(self, capacity: usize, count: Out<usize>, write: impl FnOnce(*mut T) -> usize) -> Done {
        count.check()?;
        if capacity > 0 && self.0.is_null() {
            return Err(Failure::null::<T>("buffer"));
        }
        let total = write(self.0);
        count.put(total)?;
        if total > capacity {
            return fail(TB_ERROR_TOO_SMALL, format!("the buffer has room for {capacity}, and needs {total}"));
        }
        Ok(())
    }
}

impl Buffer<u8> {
    /// As [`fill`](Self::fill), in one copy.
    pub fn copy(self, capacity: usize, count: Out<usize>, bytes: &[u8]) -> Done {
        self.write(capacity, count, |to| {
            // SAFETY: the host has room for `capacity` bytes there, and any pointer will do for none.
            unsafe { to.copy_from(bytes.as_ptr(), bytes.len().min(capacity)) };
            bytes.len()
        })
    }
}

/// `const char *`: UTF-8 that ends in a zero.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    /// The text.
    pub fn get(&self, what: &str) -> Done<&str> {
        if self.0.is_null() {
            return Err(Failure::null::<u8>(what));
        }
        // SAFETY: it is not null, so it ends in a zero.
        unsafe { CStr::from_ptr(self.0) }
            .to_str()
            .or_else(|_| fail(TB_ERROR_INVALID, format!("the {what} is not UTF-8")))
    }
}

/// `char *`, followed by parameters as for a [`Buffer`]. The count includes the closing zero.
#[repr(transparent)]
pub struct TextBuffer(Buffer<u8>);

impl TextBuffer {
    /// Writes the text. What does not fit is cut, and still ends in a zero.
    pub fn fill(self, capacity: usize, count: Out<usize>, text: impl Display) -> Done {
        let mut bytes = text.to_string().into_bytes();
        bytes.push(0);
        if let Some(last) = capacity.checked_sub(1).and_then(|last| bytes.get_mut(last)) {
            *last = 0;
        }
        self.0.copy(capacity, count, &bytes)
    }
}
