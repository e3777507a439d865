//! Forged level and asset files.

use arbitrary::Arbitrary;
use tickback::{Capacity, PrefabBuf, Settings, Simulation, World};
use tickback_games::brawl::{Assets, Brawl, Rules};

use super::edit::Edits;
use crate::values::{Few, Signed};

const BRAWL: &str = include_str!("../../../examples/games/assets/brawl.toml");
const PREFAB: &str = r#"
body = { kind = "dynamic", position = [0, 2], angle = 30, velocity = [1, 0], mass = 4, linear_damping = 0.5, tag = 7, center_of_mass = [1, 1] }
shapes = [
    { outline = [[0, 0], [3, 0], [3, 2], [2, 1], [1, 2], [0, 1.5]], friction = 0.3, offset = [1, 1], angle = 90 },
    { hole = [[0.5, 0.25], [1.5, 0.25], [1, 1]] },
    { chain = [[-2, 0], [-1, 0.5], [0, 0]], one_way = true, surface_speed = 2 },
    { capsule = { a = [0, 0], b = [0, 1], radius = 0.25 }, density = 2, restitution = 0.5 },
    { circle = 0.5, sensor = true, layers = 2, mask = 3 },
    { rect = [1, 0.5], corner_radius = 0.25, group = 1, friction_mix = "max", rolling_resistance = 0.1 },
    { rect = [2, 2], fluid = { density = 2, drag = 4, flow = [1, 0] } },
]
"#;

/// Numbers to put in place of others, then changes to single characters.
#[derive(Arbitrary, Debug)]
pub(super) struct Typos(Few<(u16, Signed), 6>, Option<Edits>);

impl Typos {
    pub(super) fn apply(&self, text: &str) -> String {
        let is_digit = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
        let runs = text.as_bytes().chunk_by(|a, b| is_digit(a) == is_digit(b));
        let mut runs: Vec<_> = runs.map(<[u8]>::to_vec).collect();
        let numbers: Vec<_> = (0..runs.len()).filter(|&run| runs[run].iter().any(u8::is_ascii_digit)).collect();
        for (at, number) in &self.0.0 {
            runs[numbers[usize::from(*at) % numbers.len()]] = number.0.to_string().into_bytes();
        }
        let bytes = self.1.iter().fold(runs.concat(), |bytes, edits| edits.apply(&bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(super) fn check_prefab(&self) -> bool {
        toml::from_str::<PrefabBuf>(&self.apply(PREFAB)).is_ok_and(|prefab| drop_on_itself(&prefab))
    }

    pub(super) fn check_brawl_assets(&self) -> bool {
        let Ok(assets) = toml::from_str(&self.apply(BRAWL)) else { return false };
        let assets = Assets { countdown_ticks: 1, ..assets };
        let Ok(mut sim) = Simulation::<Brawl>::new(assets, Rules::new(4), 1) else { return false };
        (0..60).for_each(|_| sim.tick(&[]).unwrap());
        true
    }
}

/// Spawns a prefab twice in one place, and steps.
pub(super) fn drop_on_itself(prefab: &PrefabBuf) -> bool {
    let mut world = World::new(Capacity::bodies(2).shapes(64), Settings::new()).unwrap();
    let spawned = [(); 2].map(|()| prefab.spawn(&mut world).is_ok());
    (0..3).for_each(|_| world.step());
    spawned[0]
}

#[test]
fn the_level_file_is_valid_before_it_is_forged() {
    assert!(drop_on_itself(&toml::from_str(PREFAB).unwrap()));
}
