//! From a drawing in pixels to a level in metres.

mod check;
mod objects;
mod tiles;

use std::collections::BTreeMap;

use tickback::{Body, FieldValue, Fx, Level, LevelBody, LevelFields, Part, Prefab, Vec2};

use crate::budget::Budget;
use crate::drawing::{Drawing, Layer, LayerKind, object_place};
use crate::error::{Result, invalid, unsupported, within};
use crate::import::Scale;
use crate::outline::{Bounds, Outline};
use crate::roles::{Roles, Subject};
use crate::{Content, Map, Role, warning};
use tiles::Tiles;

pub(crate) struct Builder<'a> {
    roles: &'a Roles<'a>,
    budget: &'a Budget,
    pixels_per_metre: Fx,
    /// Counts by value and role, for the layer in hand.
    tally: Tally,
}

type Tally = BTreeMap<(String, Role), u64>;

/// All that a shape has besides its outline.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Material {
    role: Role,
    density: Option<Fx>,
    friction: Option<Fx>,
    restitution: Option<Fx>,
}

impl<'a> Builder<'a> {
    pub(crate) fn map(drawings: &[Drawing], scale: Scale, roles: &'a Roles, budget: &'a Budget) -> Result<Map> {
        let pixels_per_metre = match scale {
            Scale::PixelsPerMetre(pixels) => pixels,
            Scale::MetresPerTile(metres) => drawings.first().map_or(Fx::ONE, |drawing| drawing.tile_size.x) / metres,
        };
        let mut builder = Self { roles, budget, pixels_per_metre, tally: Tally::new() };
        let (mut levels, mut tallies) = (Vec::new(), BTreeMap::new());
        for drawing in drawings {
            levels.push(within(format_args!("level {:?}", drawing.name), || builder.level(drawing, &mut tallies))?);
        }
        let mut contents = Vec::new();
        for (layer, tally) in tallies {
            budget.copied_bytes.spend(layer.len().saturating_mul(tally.len()))?;
            let rows =
                tally.into_iter().map(|((value, role), count)| Content { layer: layer.clone(), value, role, count });
            contents.extend(rows);
        }
        Ok(Map { levels, contents, warnings: warning::find(drawings, roles) })
    }

    fn level(&mut self, drawing: &Drawing, tallies: &mut BTreeMap<String, Tally>) -> Result<Level> {
        self.budget.start_level();
        let (mut level, mut tiles) = (Level::default(), Tiles::default());
        for layer in &drawing.layers {
            let path = layer.path();
            self.budget.copied_bytes.spend(path.len())?;
            self.tally = tallies.remove(&path).unwrap_or_default();
            within(format_args!("layer {path:?}"), || self.layer(layer, &mut level, &mut tiles))?;
            tallies.insert(path, std::mem::take(&mut self.tally));
        }
        level.bodies.extend(self.tile_bodies(tiles)?);

        let corners = match drawing.size {
            Some(size) => Bounds::around([Vec2::ZERO, size]),
            None => Bounds::around(drawing.layers.iter().flat_map(painted_corners)),
        };
        if let Some(bounds) = corners.and_then(|it| Bounds::around([self.point(it.min), self.point(it.max)])) {
            (level.min, level.max) = (bounds.min, bounds.max);
        }
        level.name.clone_from(&drawing.name);
        level.world_position = self.point(drawing.world_position);
        level.tile_size = drawing.tile_size / self.pixels_per_metre;
        level.fields = self.fields(&drawing.fields, Vec2::ZERO);
        Ok(level)
    }

    fn layer(&mut self, layer: &Layer, level: &mut Level, tiles: &mut Tiles) -> Result<()> {
        if layer.kind == LayerKind::Image {
            if matches!(self.roles.of(&Subject::layer(layer)), Role::Solid | Role::OneWay) {
                return Err(unsupported("an image layer has no shapes; draw them on an object layer"));
            }
            self.count("image", Role::Scenery, 1);
        }
        self.add_tiles(layer, tiles)?;
        layer.objects.iter().try_for_each(|object| {
            within(object_place(&object.id, &object.label.name), || self.add_object(layer, object, level))
        })
    }

    fn count(&mut self, value: &str, role: Role, count: u64) {
        *self.tally.entry((value.into(), role)).or_default() += count;
    }

    fn point(&self, pixels: Vec2) -> Vec2 {
        Vec2::new(pixels.x, -pixels.y) / self.pixels_per_metre
    }

    fn outline(&self, pixels: &Outline) -> Outline {
        pixels.mapped(|point| self.point(point), |radius| radius / self.pixels_per_metre)
    }

    fn fields(&self, fields: &LevelFields, offset: Vec2) -> LevelFields {
        let mut fields = fields.clone();
        for value in fields.0.values_mut().flatten() {
            if let FieldValue::Point(point) = value {
                *point = self.point(*point + offset);
            }
        }
        fields
    }

    fn material(&self, subject: &Subject) -> Result<Material> {
        let (role, physics) = (self.roles.of(subject), subject.physics());
        if let Some(fault) = subject.labels().find_map(|label| label.fault.as_ref()).filter(|_| role != Role::Scenery) {
            return Err(fault.clone());
        }
        let (density, friction, restitution) = (physics.density, physics.friction, physics.restitution);
        Ok(Material { role, density, friction, restitution })
    }
}

impl Material {
    fn part(self, outline: Outline) -> Part<Vec<Vec2>> {
        let mut part = outline.into_part();
        part = self.density.into_iter().fold(part, Part::density);
        part = self.friction.into_iter().fold(part, Part::friction);
        part = self.restitution.into_iter().fold(part, Part::restitution);
        match self.role {
            Role::OneWay => part.one_way(),
            Role::Sensor => part.sensor(),
            _ => part,
        }
    }
}

fn level_body(name: &str, body: Body, parts: Vec<Part<Vec<Vec2>>>) -> Result<LevelBody> {
    Ok(LevelBody::new(name.into(), Prefab::new(body, parts).map_err(invalid)?))
}

/// Points whose bounds hold what is on a layer.
fn painted_corners(layer: &Layer) -> impl Iterator<Item = Vec2> {
    let cells = layer.runs.iter().flat_map(|run| [(run.column, run.row), (run.column + run.length, run.row + 1)]);
    let cells = cells.map(|(column, row)| Vec2::new(layer.cell_size.x * column, layer.cell_size.y * row));
    let objects = layer.objects.iter().flat_map(|object| {
        let corners = Bounds { min: -object.size / 2, max: object.size / 2 }.corners();
        corners.map(|corner| object.center + corner.rotate(object.angle))
    });
    cells.chain(objects).map(|point| point + layer.offset)
}
