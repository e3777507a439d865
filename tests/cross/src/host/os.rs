//! Under an operating system. The argument `scalar` switches vector instructions off, and `simd` insists on them.

use tickback::{Capacity, Memory, Settings, World};
use tickback_tests::{MEMORY_BYTES, report};

pub(crate) fn main() -> Result<(), String> {
    let mut memory = vec![0; MEMORY_BYTES];
    let simd = match std::env::args().nth(1).as_deref() {
        None => true,
        Some("scalar") => false,
        Some("simd") if has_simd(&mut memory) => true,
        Some("simd") => return Err("this CPU has no vector instructions that the solver uses".into()),
        Some(other) => return Err(format!("expected `scalar` or `simd`, not `{other}`")),
    };
    report(&mut memory, simd, &mut |line| println!("{line}"));
    Ok(())
}

fn has_simd(memory: &mut [u8]) -> bool {
    World::new_in(&mut Memory::new(memory), Capacity::bodies(1), Settings::new()).is_ok_and(|world| world.uses_simd())
}
