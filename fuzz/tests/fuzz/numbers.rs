//! A seeded sample of the `numbers` target's inputs.

use tickback_fuzz::numbers::Operands;
use tickback_fuzz::sample;

#[test]
fn random_operands_keep_every_function_in_its_range() {
    (0..3000).for_each(|seed| sample::<Operands>(seed, 160).check());
}
