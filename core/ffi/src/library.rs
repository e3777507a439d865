//! Versions, results and memory.

use std::alloc::{self, Layout};
use std::ffi::{c_char, c_void};
use std::ptr;

use crate::glue::{call, fail, last_error};

/// The version of this header: a major number times 65,536, plus a minor number. A minor version only adds.
pub const TB_VERSION: u32 = 0x0001_0001;

/// What a call came to. Errors are negative, and later versions may add more.
pub type tb_result = i32;
/// It worked.
pub const TB_OK: tb_result = 0;
/// It worked and has nothing to report, as when a ray misses. The result was not written.
pub const TB_NONE: tb_result = 1;
/// A pointer is null.
pub const TB_ERROR_NULL: tb_result = -1;
/// An argument makes no sense, such as a NaN, an unknown kind or a definition that was never initialised.
pub const TB_ERROR_INVALID: tb_result = -2;
/// A number is outside its limits.
pub const TB_ERROR_OUT_OF_RANGE: tb_result = -3;
/// An id names something that was removed or rolled back.
pub const TB_ERROR_STALE_ID: tb_result = -4;
/// A pool or a rollback window has no room left.
pub const TB_ERROR_FULL: tb_result = -5;
/// A buffer is too short.
pub const TB_ERROR_TOO_SMALL: tb_result = -6;
/// Bytes are cut short, altered, or not what the call reads.
pub const TB_ERROR_DAMAGED: tb_result = -7;
/// The host or the bytes need a later library.
pub const TB_ERROR_VERSION: tb_result = -8;
/// The handle is in use, by another thread or by the call that this callback runs in.
pub const TB_ERROR_BUSY: tb_result = -9;
/// A match's world may be changed only in its game's callbacks.
pub const TB_ERROR_READ_ONLY: tb_result = -10;
/// A file or a socket failed.
pub const TB_ERROR_IO: tb_result = -11;
/// One of the host's callbacks failed.
pub const TB_ERROR_CALLBACK: tb_result = -12;
/// Two runs of a game that should agree do not.
pub const TB_ERROR_DESYNC: tb_result = -13;
/// A bug in the library. The handles that the call was using can now only be freed.
pub const TB_ERROR_PANIC: tb_result = -14;

/// In a definition whose fields allow it, leaves the library to choose.
pub const TB_AUTO: u32 = 0xFFFF_FFFF;

/// The `TB_VERSION` of the library.
#[unsafe(no_mangle)]
extern "C" fn tb_version() -> u32 {
    TB_VERSION
}

/// Whether the library has all that a header of this `TB_VERSION` declares. Call it first.
#[unsafe(no_mangle)]
extern "C" fn tb_check_version(version: u32) -> tb_result {
    call(|| {
        if version >> 16 == TB_VERSION >> 16 && version <= TB_VERSION {
            return Ok(());
        }
        let [theirs, ours] = [version, TB_VERSION].map(|version| format!("{}.{}", version >> 16, version & 0xFFFF));
        fail(TB_ERROR_VERSION, format!("the host was built for version {theirs}, and the library is {ours}"))
    })
}

/// Rises whenever any simulated result changes. Peers must have the same one.
#[unsafe(no_mangle)]
extern "C" fn tb_simulation_revision() -> u32 {
    tickback::SIMULATION_REVISION
}

/// The message of this thread's latest error, in UTF-8. It is never null, and lasts until the thread's next error.
#[unsafe(no_mangle)]
extern "C" fn tb_last_error() -> *const c_char {
    last_error()
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), 16).ok()
}

/// Zeroed memory for arguments, aligned to 16, or null if there is none. It is for hosts that cannot lend their own,
/// such as JavaScript.
#[unsafe(no_mangle)]
extern "C" fn tb_alloc(size: usize) -> *mut c_void {
    // SAFETY: the layout is not empty.
    layout(size).map_or(ptr::null_mut(), |layout| unsafe { alloc::alloc_zeroed(layout) }.cast())
}

/// Gives back what `tb_alloc` gave for the same `size`. Null is ignored.
#[unsafe(no_mangle)]
unsafe extern "C" fn tb_free(memory: *mut c_void, size: usize) {
    if let Some(layout) = layout(size).filter(|_| !memory.is_null()) {
        // SAFETY: the host promises that `tb_alloc(size)` gave this.
        unsafe { alloc::dealloc(memory.cast(), layout) }
    }
}
