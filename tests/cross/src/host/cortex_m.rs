//! On a bare Cortex-M. There is no allocator, so any use of one would fail to link.

use tickback_tests::{MEMORY_BYTES, report};

#[cortex_m_rt::entry]
fn main() -> ! {
    report(&mut [0; MEMORY_BYTES], true, &mut |line| semihosting::println!("{line}"));
    semihosting::process::exit(0)
}
