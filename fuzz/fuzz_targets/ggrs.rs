//! Any fragments give the same commands however often their frames are played, and no datagram panics the socket.
#![no_main]

libfuzzer_sys::fuzz_target!(|traffic: tickback_fuzz::ggrs::Traffic| {
    traffic.check();
});
