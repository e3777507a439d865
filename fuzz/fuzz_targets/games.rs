//! Each example game gives the same bits straight, with rollbacks, from bytes and from its replay.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| tickback_fuzz::games::check(data));
