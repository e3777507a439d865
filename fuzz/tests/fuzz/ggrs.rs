//! A seeded sample of the `ggrs` target's inputs.

use tickback_fuzz::ggrs::Traffic;
use tickback_fuzz::sample;

#[test]
fn random_fragments_give_the_same_commands_under_rollback() {
    let commands: usize = (0..300).map(|seed| sample::<Traffic>(seed, 900).check()).sum();
    assert!(commands > 300, "only {commands} commands were completed");
}
