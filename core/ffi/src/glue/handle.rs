//! Opaque handles. Each is behind a lock that is only ever tried, so a second thread or a callback that comes back in
//! gets an error and not a data race.

use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use super::{Done, Failure, Out, call, fail};
use crate::library::*;

/// One share of what a handle names.
pub type Owner<T> = Arc<Mutex<T>>;

/// Takes a handle's lock without waiting.
pub fn lock<T>(mutex: &Mutex<T>) -> Done<MutexGuard<'_, T>> {
    mutex.try_lock().or_else(|error| match error {
        TryLockError::Poisoned(_) => fail(TB_ERROR_PANIC, "an earlier call on this handle met a bug; free it"),
        TryLockError::WouldBlock => busy(),
    })
}

fn busy<T>() -> Done<T> {
    fail(TB_ERROR_BUSY, "the handle is in use, by another thread or by the call that this callback runs in")
}

/// A handle for the host, which it must not free. Only `tb_world` can be both lent and freed, and it knows which it is.
pub fn lend<T>(mutex: &Mutex<T>) -> *mut T {
    std::ptr::from_ref(mutex).cast_mut().cast()
}

/// `T *`: a handle that the call may change.
#[repr(transparent)]
pub struct Handle<T>(*const Mutex<T>);

/// `const T *`: a handle that the call only reads.
pub type Shared<T> = Handle<T>;

impl<T> Handle<T> {
    #[cfg(test)]
    pub(crate) fn of(mutex: &Mutex<T>) -> Self {
        Self(mutex)
    }

    /// Takes the lock.
    pub fn lock(&self) -> Done<MutexGuard<'_, T>> {
        // SAFETY: the host passes null, or a handle that has not been freed.
        lock(unsafe { self.0.as_ref() }.ok_or_else(|| Failure::null::<T>("handle"))?)
    }

    /// Runs a whole call under the lock.
    pub fn with(self, work: impl FnOnce(&mut T) -> Done) -> tb_result {
        call(|| work(&mut *self.lock()?))
    }

    /// Whether two handles name one thing.
    pub fn is(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// Keeps it alive after the host has freed it.
    pub(crate) fn share_if(&self, is_owned: impl FnOnce(&T) -> Done) -> Done<Owner<T>> {
        is_owned(&*self.lock()?)?;
        // SAFETY: a handle that is not lent points into an `Owner`. The host's own count is left alone.
        Ok(Arc::clone(&ManuallyDrop::new(unsafe { Arc::from_raw(self.0) })))
    }

    /// Gives up the host's share, unless it is in use or only lent. Null is ignored.
    pub(crate) fn free_if(self, is_owned: impl FnOnce(&T) -> Done) -> tb_result {
        call(|| {
            // SAFETY: as in `lock`.
            let Some(mutex) = (unsafe { self.0.as_ref() }) else { return Ok(()) };
            match mutex.try_lock() {
                Ok(held) => is_owned(&held)?,
                Err(TryLockError::Poisoned(held)) => is_owned(held.get_ref())?,
                Err(TryLockError::WouldBlock) => return busy(),
            }
            // SAFETY: `New::create` gave the host this share, and the host frees it once.
            drop(unsafe { Arc::from_raw(self.0) });
            Ok(())
        })
    }

    /// Runs a whole call that frees a handle of a type that is never lent. Null is ignored.
    pub fn free(self) -> tb_result {
        self.free_if(|_| Ok(()))
    }
}

/// `T **`: where a new handle goes.
#[repr(transparent)]
pub struct New<T>(Out<*const Mutex<T>>);

impl<T> New<T> {
    /// Runs a whole call that makes a handle. If it fails, the handle is null.
    pub fn create(self, make: impl FnOnce() -> Done<T>) -> tb_result {
        call(|| {
            self.0.put(std::ptr::null())?;
            self.0.put(Arc::into_raw(Arc::new(Mutex::new(make()?))))
        })
    }
}

/// `T **`: where a handle goes that the host must not free.
pub type Lent<T> = Out<*mut T>;
