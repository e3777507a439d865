//! Any grid gives a cheapest path or none, whatever the scratch held.
#![no_main]

libfuzzer_sys::fuzz_target!(|trip: tickback_fuzz::paths::Trip| {
    trip.check();
});
