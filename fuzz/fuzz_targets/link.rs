//! No datagram, even inside the encryption, makes a session panic, fail or send too much.
#![no_main]

libfuzzer_sys::fuzz_target!(|plot: tickback_fuzz::link::Plot| {
    tickback_fuzz::link::check(plot);
});
