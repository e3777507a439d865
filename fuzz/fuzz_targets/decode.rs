//! Every decoder gives an error or a value that is safe to use.
#![no_main]

libfuzzer_sys::fuzz_target!(|forgery: tickback_fuzz::decode::Forgery| {
    forgery.check();
});
