//! No message or datagram makes the room service panic, leak, or pass anything from one room to another.
#![no_main]

libfuzzer_sys::fuzz_target!(|steps: Vec<tickback_fuzz::rooms::Step>| {
    tickback_fuzz::rooms::check(steps);
});
