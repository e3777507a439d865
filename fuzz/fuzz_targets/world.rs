//! Any sequence of world calls gives the same bits however it is run.
#![no_main]

libfuzzer_sys::fuzz_target!(|script: tickback_fuzz::world::Script| script.check());
