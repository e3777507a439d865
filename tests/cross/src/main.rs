//! Prints what golden.txt must hold. Only the way to get memory and to print differs between targets.
#![cfg_attr(not(any(unix, windows)), no_std, no_main)]

#[cfg_attr(any(unix, windows), path = "host/os.rs")]
#[cfg_attr(target_arch = "wasm32", path = "host/wasm.rs")]
#[cfg_attr(target_os = "none", path = "host/cortex_m.rs")]
mod host;

#[cfg(any(unix, windows))]
fn main() -> Result<(), String> {
    host::main()
}
