//! Bodies as data, read from TOML. A game would read the file once, into its assets.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Prefabs;

#[derive(Deserialize)]
struct Level {
    bodies: Vec<PrefabBuf>,
}

const LEVEL: &str = r#"
    [[bodies]]
    shapes = [
        { chain = [[-11, 9], [-7, 7.5], [-3, 7]] },
        { rect = [3, 0.2], offset = [1, 5], angle = -8, surface_speed = 2 },
        { outline = [[4, 0], [11, 0], [11, 4], [10, 4], [9, 1], [6, 1], [5, 3], [4, 3]] },
    ]

    [[bodies]]
    body = { kind = "kinematic", position = [-6, 3], spin = 1 }
    shapes = [{ rect = [2, 0.15] }, { rect = [0.15, 2] }]

    [[bodies]]
    body = { kind = "dynamic", position = [-10, 10] }
    shapes = [{ circle = 0.6, restitution = 0.3 }]

    [[bodies]]
    body = { kind = "dynamic", position = [0, 7] }
    shapes = [{ outline = [[-1, 0], [1, 0], [1, 0.5], [-0.5, 0.5], [-0.5, 1.5], [-1, 1.5]] }]
"#;

impl Scene for Prefabs {
    const HINT: &str = "Everything inside the room was read from a few lines of TOML.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let level: Level = toml::from_str(LEVEL).expect("the level is valid");
        for prefab in &level.bodies {
            prefab.spawn(world)?;
        }
        Ok(Self)
    }
}
