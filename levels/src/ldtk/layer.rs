//! IntGrid, tile and entity layers.

use std::collections::BTreeMap;

use tickback::{Angle, Fx, LevelFields, Vec2};

use super::schema::{self, LayerDefinition};
use super::{fields, pair};
use crate::budget::{Budget, pixels};
use crate::drawing::{Layer, LayerKind, Object, Piece, Run, Tile, object_place};
use crate::error::{Result, invalid, unsupported, within};
use crate::label::Label;
use crate::outline::{Outline, stretch};

pub(super) fn read(source: &schema::Layer, definition: Option<&LayerDefinition>, budget: &Budget) -> Result<Layer> {
    if source.grid_size == 0 {
        return Err(invalid("its grid size is 0"));
    }
    let mut layer = Layer {
        label: Label::new(&source.identifier, "", LevelFields::default()),
        offset: pair(source.offset_x, source.offset_y)?,
        has_parallax: definition.is_some_and(|it| it.parallax_factor_x != 0.0 || it.parallax_factor_y != 0.0),
        cell_size: pair(source.grid_size, source.grid_size)?,
        ..Layer::default()
    };
    let mut names = BTreeMap::new();
    match source.kind.as_str() {
        "IntGrid" => {
            layer.kind = LayerKind::IntGrid;
            int_grid(source, &mut layer, budget)?;
            for (value, order) in definition.iter().flat_map(|it| &it.int_grid_values).zip(1..) {
                names.insert(value.value.unwrap_or(order), value.identifier.as_deref().unwrap_or(""));
            }
        }
        "Tiles" | "AutoLayer" => {
            let side = layer.cell_size.x.floor_to_int();
            for tile in source.grid_tiles.iter().chain(&source.auto_layer_tiles) {
                let at = pair(tile.px[0], tile.px[1])?;
                let [column, row] = [at.x, at.y].map(|at| (at.floor_to_int() + side / 2).div_euclid(side));
                layer.runs.push(Run { column, row, length: 1, key: tile.t });
            }
        }
        "Entities" => {
            layer.kind = LayerKind::Objects;
            let read =
                |it: &schema::Entity| within(object_place(&it.iid, &it.identifier), || entity(it, source.grid_size));
            layer.objects = source.entity_instances.iter().map(read).collect::<Result<_>>()?;
        }
        other => return Err(unsupported(format_args!("layers of type {other:?} are not known"))),
    }
    for run in &layer.runs {
        names.entry(run.key).or_default();
    }
    let tile = |(number, name): (u32, &str)| {
        budget.copied_bytes.spend(size_of::<Label>() + name.len())?;
        Ok((
            number,
            Tile { number, source: None, label: Label::new("", name, LevelFields::default()), pieces: Vec::new() },
        ))
    };
    layer.tiles = names.into_iter().map(tile).collect::<Result<_>>()?;
    Ok(layer)
}

fn int_grid(source: &schema::Layer, layer: &mut Layer, budget: &Budget) -> Result<()> {
    let (columns, rows) = (source.columns, source.rows);
    let count = u64::from(columns) * u64::from(rows);
    budget.cells.spend(count)?;
    let misfit = |found| invalid(format_args!("{columns} x {rows} cells are declared, but the data has {found}"));
    match (&source.int_grid_csv, &source.int_grid) {
        (Some(values), _) if values.len() as u64 != count => Err(misfit(values.len().to_string())),
        (Some(values), _) => layer.add_cells([0, 0], columns, values, budget),
        (None, Some(cells)) => cells.iter().filter(|cell| cell.v >= 0).try_for_each(|cell| {
            if u64::from(cell.coord_id) >= count {
                return Err(misfit(format!("cell {}", cell.coord_id)));
            }
            let corner = [cell.coord_id % columns, cell.coord_id / columns].map(|at| at as i32);
            layer.add_cells(corner, 1, &[cell.v as u32 + 1], budget)
        }),
        (None, None) => Err(invalid("it has no intGridCsv")),
    }
}

fn entity(source: &schema::Entity, grid_size: u32) -> Result<Object> {
    let position = pair(source.px[0], source.px[1])?;
    let size = pair(source.width.unwrap_or(grid_size), source.height.unwrap_or(grid_size))?;
    let to_center = Vec2::new(Fx::HALF, Fx::HALF) - pair(source.pivot[0], source.pivot[1])?;
    let fields = fields::read(&source.field_instances, pixels(grid_size)?)?;
    Ok(Object {
        id: source.iid.clone(),
        label: Label::new(&source.identifier, &source.identifier, fields),
        is_picture: true,
        is_point: false,
        position,
        center: position + stretch(size, to_center),
        size,
        angle: Angle::ZERO,
        points: Vec::new(),
        pieces: vec![Piece { label: None, outline: Outline::rect(size).moved(|point| point - size / 2) }],
    })
}
