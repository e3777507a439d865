//! Random numbers.

use tickback::Rng;

use super::{fx, tb_fx};
use crate::glue::{Array, Done, Failure, InOut, InOutArray, Maybe, Out, call, fail};
use crate::library::*;

/// A random generator (SplitMix64). Keep it in the game's state. It is not for secrets.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_rng {
    /// Set it to any seed.
    state: u64,
}

/// Lends out the host's generator, and moves it on unless the call is refused.
fn advance(rng: InOut<tb_rng>, work: impl FnOnce(&mut Rng) -> Done) -> tb_result {
    call(|| {
        let mut generator = Rng::new(rng.get()?.state);
        work(&mut generator)?;
        rng.put(tb_rng { state: state_of(&generator)? })
    })
}

fn draw<T>(rng: InOut<tb_rng>, result: Out<T>, draw: impl FnOnce(&mut Rng) -> T) -> tb_result {
    advance(rng, |rng| result.put(draw(rng)))
}

/// A generator's serialised form is its state, which is also the seed that resumes it.
fn state_of(rng: &Rng) -> Done<u64> {
    let state = postcard::to_slice(rng, &mut [0; 10]).and_then(|bytes| postcard::from_bytes(bytes));
    state.map_err(|error| Failure::new(TB_ERROR_PANIC, error))
}

/// 64 random bits.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_next_u64(rng: InOut<tb_rng>, result: Out<u64>) -> tb_result {
    draw(rng, result, Rng::next_u64)
}

/// A whole number from 0 up to `bound`, or zero if the bound is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_below(rng: InOut<tb_rng>, bound: u32, result: Out<u32>) -> tb_result {
    draw(rng, result, |rng| rng.below(bound))
}

/// A value from `low` to `high`.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_range(rng: InOut<tb_rng>, low: tb_fx, high: tb_fx, result: Out<tb_fx>) -> tb_result {
    draw(rng, result, |rng| rng.range(fx(low), fx(high)).to_bits())
}

/// Puts the items in a random order. They take `size` bytes in all, and `item_size` each, as in
/// `tb_rng_shuffle(&rng, deck, sizeof deck, sizeof deck[0])`. The order depends only on the generator and their number.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_shuffle(rng: InOut<tb_rng>, items: InOutArray<u8>, size: usize, item_size: u32) -> tb_result {
    advance(rng, |rng| {
        items.rewrite(size, |bytes| {
            if item_size == 0 || !size.is_multiple_of(item_size as usize) {
                return fail(TB_ERROR_INVALID, format!("{size} bytes are not a whole number of items of {item_size}"));
            }
            let mut items: Vec<_> = bytes.chunks(item_size as usize).collect();
            rng.shuffle(&mut items);
            Ok(items.concat())
        })
    })
}

/// The index of one of the weights, each with a chance of its share of their sum. One of zero or less is never picked,
/// and if all are, nothing is drawn.
#[unsafe(no_mangle)]
extern "C" fn tb_rng_pick_weighted(
    rng: InOut<tb_rng>,
    weights: Array<tb_fx>,
    count: usize,
    index: Maybe<u32>,
) -> tb_result {
    advance(rng, |rng| {
        index.find(|| {
            let picked = rng.pick_weighted((0..=u32::MAX).zip(weights.items(count)?), |&(_, weight)| fx(weight));
            Ok(picked.map(|(index, _)| index))
        })
    })
}
