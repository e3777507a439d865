//! No number makes a function panic or leave its range.
#![no_main]

libfuzzer_sys::fuzz_target!(|operands: tickback_fuzz::numbers::Operands| {
    operands.check();
});
