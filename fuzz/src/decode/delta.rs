//! Exact deltas: any two byte strings make the round trip, and a forged delta gives the true state or an error.

use arbitrary::Arbitrary;
use tickback::{Delta, Settings, World};

use super::edit::Edits;
use super::{sample_world, seal};
use crate::values::Few;

const HEADER_BYTES: usize = 13;

#[derive(Arbitrary, Debug)]
pub(super) struct DeltaForgery {
    world: u8,
    steps: u8,
    tampering: Tampering,
}

#[derive(Arbitrary, Debug)]
enum Tampering {
    /// A true delta to a forged state.
    State(Edits),
    Delta(Edits),
    /// Any script behind a true header.
    Script(Few<u8, 60>),
}

impl DeltaForgery {
    pub(super) fn check(&self) -> bool {
        let model = sample_world(self.world);
        let (baseline, mut world) = (model.to_bytes(), World::new(model.capacity(), Settings::new()).unwrap());
        world.load_bytes(&baseline).unwrap();
        (0..self.steps % 8).for_each(|_| world.step());
        let (before, real) = (world.to_bytes(), world.to_delta(&baseline).unwrap());
        let (state, delta) = match &self.tampering {
            Tampering::State(edits) => {
                let state = seal::forge_sealed(&before, edits);
                let delta = round_trip(&baseline, &state);
                (state, delta)
            }
            Tampering::Delta(edits) => (before.clone(), edits.apply(&real)),
            Tampering::Script(script) => (before.clone(), [&real[..HEADER_BYTES], &script.0].concat()),
        };
        if let Ok(applied) = Delta::apply_to_vec(&baseline, &delta) {
            assert!(applied == state, "a delta gave a state that it was not made from");
        }
        let accepted = world.load_delta(&baseline, &delta).is_ok();
        assert!(accepted || world.to_bytes() == before, "a refused delta changed the world");
        world.step();
        accepted
    }
}

/// Returns the delta, which the calls that lend their buffers must agree on.
pub(super) fn round_trip(baseline: &[u8], state: &[u8]) -> Vec<u8> {
    let delta = Delta::to_vec(baseline, state).unwrap();
    let [mut scratch, mut again, mut out] =
        [Delta::scratch_bytes(baseline), delta.len(), state.len()].map(|len| vec![0xAA; len]);
    assert_eq!(Delta::write(baseline, state, &mut scratch, &mut again), Ok(delta.len()));
    assert_eq!(Delta::apply(baseline, &delta, &mut out), Ok(state.len()));
    assert!(again == delta && out == state && delta.len() <= HEADER_BYTES + state.len());
    delta
}
