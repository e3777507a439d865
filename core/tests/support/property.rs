//! The settings of every property test.

use proptest::test_runner::{Config, RngSeed};

/// The same `cases` on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more, or for others.
pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        // The default is four for each case, which leaves a test of a few long cases almost unshrunk.
        max_shrink_iters: 100_000,
        max_shrink_time: 20_000,
        ..Config::default()
    }
}
