//! The bodies of the fuzz targets, as a library so that ordinary tests can run them too. Each panics on a finding.

mod allocator;
pub mod decode;
pub mod games;
pub mod ggrs;
pub mod link;
pub mod numbers;
pub mod paths;
pub mod playback;
pub mod rooms;
pub mod server;
#[path = "../../tests/tests/server/tap.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod tap;
mod values;
pub mod world;

/// The same `len` random bytes for the same `seed`, to stand in for a fuzzer's.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut rng = tickback::Rng::new(seed);
    (0..len).map(|_| rng.next_u32() as u8).collect()
}

/// The structured input that [`noise`] stands for.
pub fn sample<T: for<'a> arbitrary::Arbitrary<'a>>(seed: u64, len: usize) -> T {
    T::arbitrary_take_rest(arbitrary::Unstructured::new(&noise(seed, len))).unwrap()
}
