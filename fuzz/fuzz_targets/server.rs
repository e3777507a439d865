//! No datagram, even under a client's own key, makes a server or a client panic, or disturbs an honest player.
#![no_main]

libfuzzer_sys::fuzz_target!(|plot: tickback_fuzz::server::Plot| {
    tickback_fuzz::server::check(plot);
});
