//! One C library with all of `tickback-ffi`, and sessions, servers, replays and smoothing for a game written in the
//! host's language. `include/tickback_net.h` is its reference, and is generated from these files.
//!
//! The host's game becomes an ordinary [`Game`](tickback::Game), whose state is a block of bytes and whose tick is a
//! callback. All else is `tickback-net` as Rust games use it.
#![allow(unsafe_code, non_camel_case_types)]

mod game;
mod session;
mod transport;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tickback_ffi::glue::{Done, Failure, fail};
use tickback_ffi::*;
use tickback_net::NetError;
use tickback_net::replay::ReplayError;

/// Converts the errors of other crates, for which `?` cannot.
trait Refusal<T> {
    fn done(self) -> Done<T>;
}

impl<T> Refusal<T> for Result<T, NetError> {
    fn done(self) -> Done<T> {
        self.map_err(|error| match error {
            NetError::Sim(error) => error.into(),
            NetError::LinkCondition { .. } => Failure::new(TB_ERROR_OUT_OF_RANGE, error),
            NetError::TooManyCommands { .. } => Failure::new(TB_ERROR_FULL, error),
            _ => Failure::new(TB_ERROR_INVALID, error),
        })
    }
}

impl<T> Refusal<T> for Result<T, ReplayError> {
    fn done(self) -> Done<T> {
        self.map_err(|error| match error {
            ReplayError::Sim(error) => error.into(),
            ReplayError::Io(_) => Failure::new(TB_ERROR_IO, error),
            ReplayError::NewerFormat { .. } => Failure::new(TB_ERROR_VERSION, error),
            ReplayError::NotAReplay | ReplayError::Unusable(_) => Failure::new(TB_ERROR_DAMAGED, error),
            _ => Failure::new(TB_ERROR_INVALID, error),
        })
    }
}

/// Names the file or address that failed.
fn io<T>(name: &str, result: std::io::Result<T>) -> Done<T> {
    result.or_else(|error| fail(TB_ERROR_IO, format!("{name}: {error}")))
}

fn seconds(what: &str, value: f64) -> Done<Duration> {
    let code = if value.is_nan() { TB_ERROR_INVALID } else { TB_ERROR_OUT_OF_RANGE };
    Duration::try_from_secs_f64(value).or_else(|_| fail(code, format!("the {what}, {value}, is not a time in seconds")))
}

/// Waits for a lock that nobody holds across a callback, so it cannot be held by this thread.
fn wait<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
