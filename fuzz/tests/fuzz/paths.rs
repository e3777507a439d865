//! A seeded sample of the `paths` target's inputs.

use tickback_fuzz::paths::Trip;
use tickback_fuzz::sample;

#[test]
fn random_grids_give_cheapest_paths_whatever_the_scratch_held() {
    let found: usize = (0..1000).map(|seed| sample::<Trip>(seed, 300).check()).sum();
    assert!(found > 500, "only {found} searches found a path");
}
