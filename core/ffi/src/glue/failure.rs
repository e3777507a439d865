//! Turns errors and panics into a code and a message.

use std::any::type_name;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use tickback::{Error, SimError};

use crate::library::*;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Any result but `TB_OK`.
#[derive(Debug)]
pub struct Failure {
    code: tb_result,
    message: String,
}

/// The outcome of a call's work.
pub type Done<T = ()> = Result<T, Failure>;

impl Failure {
    /// `TB_NONE`, which leaves the last error alone.
    pub const NONE: Self = Self { code: TB_NONE, message: String::new() };

    /// An error.
    pub fn new(code: tb_result, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(super) fn null<T>(role: &str) -> Self {
        let name = type_name::<T>().rsplit("::").next().filter(|name| name.starts_with("tb_"));
        Self::new(TB_ERROR_NULL, format!("the pointer to the {} is null", name.unwrap_or(role)))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

/// Fails with a code and a message.
pub fn fail<T>(code: tb_result, message: impl Display) -> Done<T> {
    Err(Failure::new(code, message))
}

/// Refuses a number that is none of a type's constants.
pub fn unknown<T>(what: &str, value: u32) -> Done<T> {
    fail(TB_ERROR_INVALID, format!("{value} is not a {what} that this library knows"))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::OutOfRange { .. } => TB_ERROR_OUT_OF_RANGE,
            Error::StaleId { .. } => TB_ERROR_STALE_ID,
            Error::Full { .. } | Error::OutOfRoom { .. } => TB_ERROR_FULL,
            Error::TooSmall { .. } => TB_ERROR_TOO_SMALL,
            Error::Damaged(_) => TB_ERROR_DAMAGED,
            Error::NewerFormat { .. } => TB_ERROR_VERSION,
            _ => TB_ERROR_INVALID,
        };
        Self::new(code, error)
    }
}

impl From<SimError> for Failure {
    fn from(error: SimError) -> Self {
        let code = match error {
            SimError::Core(error) => return error.into(),
            SimError::OutOfRange { .. } | SimError::CommandTooLarge { .. } => TB_ERROR_OUT_OF_RANGE,
            SimError::WindowFull { .. } => TB_ERROR_FULL,
            SimError::OtherGame { .. } => TB_ERROR_DAMAGED,
            _ => TB_ERROR_INVALID,
        };
        Self::new(code, error)
    }
}

/// Runs the work of an exported function. No panic gets past it.
pub fn call(work: impl FnOnce() -> Done) -> tb_result {
    // A panic poisons the handles that it holds, so nothing half-changed is used again.
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => TB_OK,
        Ok(Err(failure)) => report(failure),
        Err(panic) => report(panicked(&*panic)),
    }
}

#[cold]
fn panicked(panic: &(dyn std::any::Any + Send)) -> Failure {
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    Failure::new(TB_ERROR_PANIC, format!("a bug in Tickback: {}", text.unwrap_or("it panicked")))
}

#[inline(never)]
fn report(failure: Failure) -> tb_result {
    if failure.code < 0 {
        let message = CString::new(failure.message.replace('\0', " ")).unwrap_or_default();
        // A thread that is ending has nowhere to keep a message.
        let _ = LAST_ERROR.try_with(|last| last.replace(message));
    }
    failure.code
}

pub(crate) fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// A copy of this thread's latest error message.
pub fn last_message() -> String {
    LAST_ERROR.try_with(|last| last.borrow().to_string_lossy().into_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::glue::{Owner, lock};

    #[test]
    fn a_panic_becomes_an_error_and_spoils_the_handle_that_it_held() {
        let handle = Owner::new(1.into());
        let result = call(|| {
            let held = lock::<i32>(&handle)?;
            panic!("at {held}")
        });
        assert_eq!(result, TB_ERROR_PANIC);
        assert_eq!(last_message(), "a bug in Tickback: at 1");
        assert_eq!(call(|| lock(&handle).map(drop)), TB_ERROR_PANIC);
    }
}
