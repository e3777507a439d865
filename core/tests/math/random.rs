//! Shuffling, picking by weight, and serving `rand`.

use std::collections::BTreeMap;

use rand::{Rng as _, RngExt, SeedableRng};
use tickback::{Fx, Rng, fx};

/// SplitMix64's published output for `SEED`. As fractions of 2^64 they are 0.350, 0.174, 0.532, 0.249 and 0.890.
const DRAWS: [u64; 5] =
    [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431, 16408922859458223821];
const SEED: u64 = 1_234_567;

#[test]
fn a_shuffle_follows_from_the_published_sequence() {
    let (mut rng, mut letters) = (Rng::new(SEED), *b"abcdef");
    rng.shuffle(&mut letters[..0]);
    rng.shuffle(&mut letters[..1]);
    rng.shuffle(&mut letters);
    // Places 5 down to 1 swap with 0.350 × 6, 0.174 × 5, 0.532 × 4, 0.249 × 3 and 0.890 × 2, rounded down.
    assert_eq!(&letters, b"dbefac");
}

#[test]
fn every_order_is_as_likely() {
    let (mut rng, mut counts) = (Rng::new(1), BTreeMap::<_, u32>::new());
    for _ in 0..24_000 {
        let mut order = [0, 1, 2, 3];
        rng.shuffle(&mut order);
        *counts.entry(order).or_default() += 1;
    }
    // Four standard deviations.
    assert!(counts.len() == 24 && counts.values().all(|count| count.abs_diff(1_000) < 124), "{counts:?}");
}

#[test]
fn a_pick_follows_from_the_published_sequence_at_any_scale() {
    for unit in [Fx::EPSILON, Fx::ONE, Fx::MAX / 4] {
        // The shares end at 0.2, 0.5, 0.6 and 1.
        let (mut rng, table) = (Rng::new(SEED), [('a', 2), ('x', 0), ('b', 3), ('y', -4), ('c', 1), ('d', 4)]);
        assert_eq!(rng.pick_weighted(&table, |item| item.1.min(0)), None);
        assert_eq!(rng.pick_weighted(0..0, |_| 1), None);
        let picks = DRAWS.map(|_| rng.pick_weighted(&table, |item| unit * item.1).unwrap().0);
        assert_eq!(picks, ['b', 'a', 'c', 'b', 'd']);
    }
}

#[test]
fn picks_come_in_proportion_to_their_weights() {
    for weights in [[0, 1, 0, 3].map(Fx::from_bits), [fx!(-1), Fx::MAX / 3, fx!(0), Fx::MAX]] {
        let (mut rng, mut counts) = (Rng::new(1), [0_u32; 4]);
        (0..10_000).for_each(|_| counts[rng.pick_weighted(0..4, |&index| weights[index]).unwrap()] += 1);
        // Four standard deviations.
        assert!(counts[0] + counts[2] == 0 && counts[1].abs_diff(2_500) < 174, "{counts:?}");
    }
}

#[test]
fn rand_draws_the_same_sequence() {
    assert_eq!([Rng::seed_from_u64(SEED), Rng::from_seed(SEED.to_le_bytes())], [Rng::new(SEED), Rng::new(SEED)]);
    let (mut rng, mut bytes) = (Rng::new(SEED), [0; 11]);
    assert_eq!((rng.random::<u64>(), rng.random::<u32>()), (DRAWS[0], (DRAWS[1] >> 32) as u32));
    rng.fill_bytes(&mut bytes);
    assert_eq!(bytes[..], [DRAWS[2].to_le_bytes(), DRAWS[3].to_le_bytes()].concat()[..11]);
    assert_eq!(rng.next_u64(), DRAWS[4]);
}
