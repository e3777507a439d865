//! Room on the stack for large values.
//!
//! Serde returns a value through several calls for each level, and an unoptimised build keeps a copy in each. Decoding a
//! struct of 128 KiB then takes more than the 1 MiB of a main thread on Windows, in code that is the game's and serde's.
//! So such work runs on a stack that is mapped for it, of which the system supplies only the pages that are used.

/// The most copies of a value that building it keeps on the stack, with a margin. Unoptimised serde keeps about 12.
const COPIES: usize = 32;
/// For what is behind a `Box` or in a `Vec`, and for recursion.
const SPARE_BYTES: usize = 32 << 20;
/// A value up to this size is built and cloned on the caller's stack.
const SMALL_BYTES: usize = if cfg!(debug_assertions) { 16 << 10 } else { 160 << 10 };

/// How much is left of the stack, if that is known.
#[derive(Clone, Copy)]
pub(crate) struct Headroom {
    start: usize,
    bytes: usize,
}

impl Headroom {
    pub(super) const UNKNOWN: Self = Self { start: 0, bytes: usize::MAX };

    /// Whether a value of this size can be decoded here. A recursive type with large nodes can fail this within the limit
    /// on nesting.
    pub(super) fn fits(self, value_bytes: usize) -> bool {
        /// For the calls between one check and the next, and for reporting an error.
        const MARGIN_BYTES: usize = SPARE_BYTES / 4;
        let copies = if cfg!(debug_assertions) { COPIES / 2 } else { 6 };
        let needed = value_bytes.saturating_mul(copies).saturating_add(MARGIN_BYTES);
        self.start.abs_diff(position()).saturating_add(needed) <= self.bytes
    }
}

/// The stack pointer, near enough.
#[inline(always)]
fn position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

/// Runs a job that decodes a `T`.
pub(crate) fn for_decoding<T, R>(job: impl FnOnce(Headroom) -> R) -> R {
    on_spare_stack(size_of::<T>(), job)
}

/// Runs a job that makes, clones or moves a `T`.
#[inline]
pub(crate) fn for_building<T, R>(job: impl FnOnce() -> R) -> R {
    if size_of::<T>() <= SMALL_BYTES { job() } else { for_decoding::<T, R>(|_| job()) }
}

/// Runs `job` on a mapped stack where the target allows, and otherwise in place. The job is never inlined, or its frame
/// would be part of the caller's.
fn on_spare_stack<R>(value_bytes: usize, job: impl FnOnce(Headroom) -> R) -> R {
    #[inline(never)]
    fn run<R>(job: impl FnOnce(Headroom) -> R, headroom: Headroom) -> R {
        job(headroom)
    }

    // The same targets as in Cargo.toml.
    #[cfg(all(
        feature = "std",
        any(all(any(unix, windows), target_arch = "x86_64"), all(unix, target_arch = "aarch64"))
    ))]
    {
        extern crate std;
        use corosensei::stack::DefaultStack;

        // A large state needs one for every save and restore, where mapping it afresh would cost more than the copy.
        std::thread_local!(static KEPT: core::cell::Cell<Option<(DefaultStack, usize)>> = const { core::cell::Cell::new(None) });
        let needed = value_bytes.saturating_mul(COPIES).saturating_add(SPARE_BYTES);
        let kept = KEPT.try_with(|kept| kept.take()).ok().flatten().filter(|&(_, bytes)| bytes >= needed);
        if let Some((mut stack, bytes)) = kept.or_else(|| Some((DefaultStack::new(needed).ok()?, needed))) {
            // What fits must not depend on what this thread has decoded before.
            let result = corosensei::on_stack(&mut stack, || run(job, Headroom { start: position(), bytes: needed }));
            if value_bytes > SMALL_BYTES {
                // This fails only while the thread ends.
                let _ = KEPT.try_with(|kept| kept.set(Some((stack, bytes))));
            }
            return result;
        }
    }
    let _ = (value_bytes, SPARE_BYTES);
    run(job, Headroom::UNKNOWN)
}
