//! In WebAssembly, with no allocator. wasm.mjs is the other side.

use core::fmt::{self, Write};

use tickback_tests::{MEMORY_BYTES, report};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    fn print(text: *const u8, len: usize);
}

struct Host;

impl Write for Host {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the host only reads these bytes, during the call.
        unsafe { print(text.as_ptr(), text.len()) };
        Ok(())
    }
}

#[unsafe(no_mangle)]
extern "C" fn run() {
    report(&mut [0; MEMORY_BYTES], true, &mut |line| writeln!(Host, "{line}").unwrap());
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let _ = writeln!(Host, "{info}");
    core::arch::wasm32::unreachable()
}
