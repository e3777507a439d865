//! Small maps as text, and questions about what they become.

use std::io::ErrorKind;
use std::path::Path;

use tickback::*;
use tickback_levels::{Import, ImportError, Map, Role};

/// Tile 1 is plain, 2 a slope that rises to the right, 3 has a box in its top left corner, and 4 is of the class `ladder`.
pub(crate) const TILESET: &str = r#"<tileset name="t" tilewidth="16" tileheight="16">
    <tile id="1"><objectgroup><object id="1" x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object></objectgroup></tile>
    <tile id="2"><objectgroup><object id="1" width="8" height="4"/></objectgroup></tile>
    <tile id="3" type="ladder"/>
</tileset>"#;

pub(crate) fn tmx(content: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="8" height="8" tilewidth="16" tileheight="16">
        <tileset firstgid="1" source="sets/t.tsx"/>{content}</map>"#
    )
}

pub(crate) fn layer(name: &str, width: usize, cells: &[u32]) -> String {
    let (height, csv) = (cells.len() / width, csv(cells));
    format!(r#"<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">{csv}</data></layer>"#)
}

pub(crate) fn csv(cells: &[u32]) -> String {
    cells.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}

pub(crate) fn objects(layer: &str, objects: &str) -> String {
    tmx(&format!(r#"<objectgroup name="{layer}">{objects}</objectgroup>"#))
}

/// A tile is a metre.
pub(crate) fn import() -> Import {
    Import::pixels_per_metre(fx!(16))
}

pub(crate) fn read(import: &Import, map: &str, others: &[(&str, &str)]) -> Result<Map, ImportError> {
    let files = [others, &[("map", map), ("sets/t.tsx", TILESET)]].concat();
    import.read_with("map", |path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path).ok_or(ErrorKind::NotFound)?;
        Ok(file.1.into())
    })
}

pub(crate) fn level(map: &str) -> Level {
    read(&import(), map, &[]).unwrap().levels.remove(0)
}

pub(crate) fn spawned(level: &Level) -> World<'static> {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    level.spawn(&mut world).unwrap();
    world
}

pub(crate) fn shape_count(level: &Level) -> usize {
    level.bodies.iter().map(|body| body.prefab.shapes().count()).sum()
}

/// What the engine finds at a pixel of the map.
pub(crate) fn role_at(world: &World, x: i32, y: i32) -> Role {
    let found = world.overlap_point_vec(Vec2::new(x.into(), (-y).into()) / 16, Filter::new().with_sensors());
    match found.first().map(|party| world.shape(party.shape).unwrap()) {
        None => Role::Scenery,
        Some(shape) if shape.is_sensor() => Role::Sensor,
        Some(shape) if shape.is_one_way() => Role::OneWay,
        Some(_) => Role::Solid,
    }
}

#[track_caller]
pub(crate) fn assert_covers(level: &Level, inside: &[(i32, i32)], outside: &[(i32, i32)]) {
    let world = spawned(level);
    for (pixels, role) in [(inside, Role::Solid), (outside, Role::Scenery)] {
        pixels.iter().for_each(|&(x, y)| assert_eq!(role_at(&world, x, y), role, "at pixel {x}, {y}"));
    }
}

/// Walls and gaps at random.
pub(crate) fn noise(count: usize, seed: u64) -> Vec<u32> {
    let mut rng = Rng::new(seed);
    (0..count).map(|_| u32::from(!rng.next_u32().is_multiple_of(3))).collect()
}

pub(crate) fn property(name: &str, value: &str) -> String {
    format!("<properties><property name='{name}' value='{value}'/></properties>")
}

/// A tileset whose first tile has this collision shape.
pub(crate) fn tileset_with(shape: &str) -> String {
    format!(
        "<tileset name='t' tilewidth='16' tileheight='16'><tile id='0'><objectgroup>{shape}</objectgroup></tile></tileset>"
    )
}
