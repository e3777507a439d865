//! Virtual time. GGRS reads `Instant` and `SystemTime` itself, so in a fast loop none of its retries would fire.
//! A `clock_gettime` defined in the test binary takes the place of the C library's.
#![expect(unsafe_code, reason = "replaces a C function")]

use std::cell::Cell;
use std::time::{Duration, Instant, SystemTime};

// Each test has its own thread, and so its own clock.
thread_local!(static NOW: Cell<Option<Duration>> = const { Cell::new(None) });

/// Stops this thread's clocks. From then on only [`pass`] moves them.
pub(crate) fn freeze() {
    NOW.set(NOW.get().or(Some(Duration::from_secs(1_000_000))));
}

pub(crate) fn pass(elapsed: Duration) {
    NOW.set(NOW.get().map(|now| now + elapsed));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: libc::clockid_t, time: *mut libc::timespec) -> libc::c_int {
    let Some(now) = NOW.get() else {
        // SAFETY: the system call has the contract that the caller has already met.
        return unsafe { libc::syscall(libc::SYS_clock_gettime, clock, time) } as libc::c_int;
    };
    // SAFETY: the caller passes a pointer to a writable `timespec`.
    unsafe { ((*time).tv_sec, (*time).tv_nsec) = (now.as_secs() as _, now.subsec_nanos() as _) };
    0
}

#[test]
fn both_standard_clocks_follow_virtual_time() {
    freeze();
    let (instant, system, hour) = (Instant::now(), SystemTime::now(), Duration::from_secs(3600));
    pass(hour);
    assert_eq!((instant.elapsed(), system.elapsed().unwrap()), (hour, hour));
}
