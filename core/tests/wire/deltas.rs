//! Exact deltas: their size, their exactness, and what they refuse.

use proptest::collection::vec;
use proptest::prelude::{Just, any, prop_oneof, proptest};
use proptest::sample::Index;
use serde::{Deserialize, Serialize};
use tickback::*;

use crate::counting::allocations;
use crate::property::seeded;
use crate::scenes::{self, bullet, firing_range};

/// Changes the world, checks that the delta restores the same bits in another, and returns its length and the state's.
fn delta_over(world: &mut World, change: impl FnOnce(&mut World)) -> (usize, usize) {
    let baseline = world.to_bytes();
    change(world);
    let (delta, state) = (world.to_delta(&baseline).unwrap(), world.to_bytes());
    let mut other = World::new(world.capacity(), Settings::new()).unwrap();
    other.load_delta(&baseline, &delta).unwrap();
    assert!(other.to_bytes() == state && other.checksum() == world.checksum());
    (delta.len(), state.len())
}

fn round_trip(baseline: &[u8], state: &[u8]) -> usize {
    let delta = Delta::to_vec(baseline, state).unwrap();
    assert!(Delta::apply_to_vec(baseline, &delta).unwrap() == state);
    assert!(delta.len() <= state.len() + 13);
    delta.len()
}

fn postcard(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap()
}

#[test]
fn a_tick_of_sumo_is_at_most_a_third_of_the_snapshot() {
    let (mut world, mut rng) = (scenes::sumo(), Rng::new(2));
    (0..300).for_each(|_| scenes::step_sumo(&mut world, &mut rng));
    let sizes: Vec<_> = (0..600).map(|_| delta_over(&mut world, |world| scenes::step_sumo(world, &mut rng))).collect();
    let worst = sizes.iter().map(|&(delta, state)| delta as f64 / state as f64).fold(0.0, f64::max);
    let (delta, state) = sizes.iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
    println!("sumo: delta {} of {} bytes, at worst {worst:.3}", delta / 600, state / 600);
    assert!(worst <= 1.0 / 3.0);
}

#[test]
fn a_tick_of_a_sleeping_pyramid_is_at_most_32_bytes() {
    let mut world = scenes::pyramid(Settings::new());
    (0..600).for_each(|_| world.step());
    assert_eq!(world.bodies().filter(|body| body.is_asleep()).count(), 210);
    let (delta, state) = (0..50).map(|_| delta_over(&mut world, |world| world.step())).max().unwrap();
    println!("sleeping pyramid: delta {delta} of {state} bytes");
    assert!(delta <= 32);
}

#[test]
fn a_body_that_leaves_an_awake_pyramid_does_not_put_the_rest_out_of_step() {
    let mut world = scenes::pyramid(Settings::new().sleep(false));
    (0..120).for_each(|_| world.step());
    let (plain, state) = delta_over(&mut world, |world| world.step());
    let (upset, _) = delta_over(&mut world, |world| {
        let corner = world.bodies().nth(1).unwrap().id();
        world.despawn(corner).unwrap();
        world.step();
    });
    println!("awake pyramid: delta {plain} of {state} bytes, and {upset} as a corner goes");
    assert!(upset < plain * 3 / 2);
}

#[test]
fn ten_thousand_projectiles_on_course_add_next_to_nothing() {
    let (mut world, mut rng) = (firing_range(10_000), Rng::new(1));
    let (empty, _) = delta_over(&mut world, |world| world.step());
    let mut fire = |index| world.fire(bullet(&mut rng).turn_rate(Fx::from(index % 2))).unwrap();
    let ids: Vec<_> = (0..10_000).map(&mut fire).collect();
    let (full, state) = delta_over(&mut world, |world| (0..30).for_each(|_| world.step()));
    assert!(full <= empty + 4, "{full} bytes against {empty}");

    // A hundred go from all over the list, and then others take their places.
    let cancel = |world: &mut World| ids.iter().step_by(100).for_each(|&id| world.cancel(id).unwrap());
    let (gone, _) = delta_over(&mut world, cancel);
    let (come, _) = delta_over(&mut world, |world| (0..100).for_each(|_| _ = world.fire(bullet(&mut rng)).unwrap()));
    println!(
        "10,000 projectiles: delta {full} of {state} bytes; {empty} with none; {gone} as 100 go, {come} as 100 come"
    );
    assert!(gone < 100 * 16 && come < 100 * 50);
}

#[test]
fn an_unchanged_field_costs_about_a_bit_and_a_run_far_less() {
    let mut rng = Rng::new(1);
    let old: Vec<u64> = (0..8000).map(|_| rng.next_u64() >> 8).collect();
    // The bits for `count` fields, of which every `period`th has risen by one.
    let bits = |count: usize, period: usize| {
        let new: Vec<_> = (0..count).map(|index| old[index] + u64::from(index % period == 0)).collect();
        8.0 * round_trip(&postcard(&&old[..count]), &postcard(&new)) as f64
    };
    let changed = bits(1000, 1);
    let unchanged = |between: usize| (bits(1000 * (between + 1), between + 1) - changed) / (1000 * between) as f64;
    assert!(unchanged(1) <= 2.01 && unchanged(2) <= 1.01 && unchanged(7) < 1.0);
    assert!(bits(8000, 8000) < 8.0 * 20.0);
}

#[derive(Clone, Serialize, Deserialize)]
struct Diary {
    lines: Vec<(u32, String)>,
}

impl Game for Diary {
    const NAME: &'static str = "diary";
    type Assets = ();
    type Setup = ();
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats((): &()) -> usize {
        1
    }

    fn capacity((): &()) -> Capacity {
        Capacity::bodies(1)
    }

    fn start((): &(), start: &mut Start<Self>) -> Result<Self, Error> {
        start.world.spawn(Body::dynamic(), scenes::CUBE)?;
        Ok(Self { lines: (0..500).map(|day| (start.rng.next_u32(), format!("día {day}"))).collect() })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        self.lines.remove(tick.rng.below(500) as usize);
        self.lines.insert(tick.rng.below(500) as usize, (tick.frame(), "ñandú".into()));
        tick.world.step();
    }
}

fn diary(seed: u64) -> Simulation<'static, Diary> {
    Simulation::new((), (), seed).unwrap()
}

#[test]
fn a_chain_of_deltas_carries_a_game_whose_lists_change_in_the_middle() {
    let (mut sim, mut follower) = (diary(1), diary(1));
    for _ in 0..100 {
        let baseline = sim.to_bytes().unwrap();
        sim.tick(&[]).unwrap();
        let delta = sim.to_delta(&baseline).unwrap();
        assert!(delta.len() < 100 && baseline.len() > 6000, "{} bytes", delta.len());
        follower.load_delta(&follower.to_bytes().unwrap(), &delta).unwrap();
        assert_eq!((follower.checksum(), Difference::first(&follower, &sim)), (sim.checksum(), None));
    }
}

#[test]
fn the_wrong_baseline_and_any_damage_are_refused_and_change_nothing() {
    let (mut sim, mut follower) = (diary(1), diary(2));
    let (baseline, before) = (sim.to_bytes().unwrap(), follower.to_bytes().unwrap());
    sim.tick(&[]).unwrap();
    let delta = sim.to_delta(&baseline).unwrap();
    assert_eq!(follower.load_delta(&before, &delta), Err(Error::WrongBaseline.into()));
    assert!(follower.load_delta(&baseline, &[&delta[..], &[0]].concat()).is_err());
    for bit in 0..8 * delta.len() {
        let mut damaged = delta.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(follower.load_delta(&baseline, &delta[..bit / 8]).is_err());
        // Another script may say the same thing.
        assert!(Delta::apply_to_vec(&baseline, &damaged).ok().is_none_or(|state| state == sim.to_bytes().unwrap()));
    }
    // Sound as a delta, but not of a state.
    assert!(follower.load_delta(&baseline, &Delta::to_vec(&baseline, &baseline[1..]).unwrap()).is_err());
    assert!(follower.to_bytes().unwrap() == before);
}

#[test]
fn any_bytes_make_the_round_trip() {
    // Mostly the bytes that end, pad and overfill a varint.
    let noise = |most| {
        vec(prop_oneof![1 => Just(0), 1 => Just(1), 1 => Just(0x80), 2 => Just(0xFF), 1 => any::<u8>()], 0..most)
    };
    let splices = vec((any::<Index>(), 0..20_usize, noise(20)), 0..4);
    proptest!(seeded(5000), |(baseline in noise(300), splices in splices)| {
        let mut state = baseline.clone();
        for (start, removed, inserted) in splices {
            let start = start.index(state.len() + 1);
            state.splice(start..state.len().min(start + removed), inserted);
        }
        round_trip(&baseline, &state);
        round_trip(&[], &state);
        round_trip(&baseline, &[]);
    });
}

#[test]
fn a_short_delta_cannot_ask_for_much_memory() {
    let baseline = postcard(&(0..5000).collect::<Vec<u32>>())[..9000].to_vec();
    let state = baseline.repeat(111);
    let delta = Delta::to_vec(&baseline, &state).unwrap();
    assert_eq!(round_trip(&baseline, &state), 13 + 990_000usize.div_ceil(256));
    let refusal = Delta::apply(&baseline, &delta[..1000], &mut []).unwrap_err();
    assert_eq!(refusal.to_string(), "damaged bytes: the delta claims a length that it cannot give");
}

#[test]
fn lent_buffers_need_no_allocator_and_say_how_long_they_must_be() {
    let mut world = scenes::sumo();
    let baseline = world.to_bytes();
    scenes::step_sumo(&mut world, &mut Rng::new(1));
    let (state, expected) = (world.to_bytes(), world.to_delta(&baseline).unwrap());
    let [mut scratch, mut delta, mut out] =
        [Delta::scratch_bytes(&baseline), expected.len(), state.len()].map(|len| vec![0xAA; len]);
    let needed = |result| if let Err(Error::TooSmall { needed, .. }) = result { needed } else { 0 };
    let count = allocations(|| {
        assert_eq!(needed(Delta::write(&baseline, &state, &mut [], &mut delta)), scratch.len());
        assert_eq!(needed(Delta::write(&baseline, &state, &mut scratch, &mut delta[1..])), expected.len());
        assert_eq!(Delta::write(&baseline, &state, &mut scratch, &mut delta), Ok(expected.len()));
        assert_eq!(needed(Delta::apply(&baseline, &delta, &mut out[1..])), state.len());
        assert_eq!(Delta::apply(&baseline, &delta, &mut out), Ok(state.len()));
    });
    assert!((count, delta, out) == (0, expected, state));
}

#[test]
fn a_delta_of_a_later_format_says_so() {
    let mut delta = Delta::to_vec(b"before", b"after").unwrap();
    delta[0] = 0xD2;
    assert!(matches!(Delta::apply_to_vec(b"before", &delta), Err(Error::NewerFormat { found: 2, supported: 1, .. })));
}
