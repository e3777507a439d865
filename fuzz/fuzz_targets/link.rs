//! No datagram, even under a valid tag, makes a session panic, fail or send too much.
#![no_main]

libfuzzer_sys::fuzz_target!(|plot: tickback_fuzz::link::Plot| {
    tickback_fuzz::link::check(&plot);
});
