//! Reads an LDtk project, with its worlds and its separate level files.

mod fields;
mod layer;
mod schema;

use std::collections::BTreeMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use tickback::{Fx, Vec2};

use crate::budget::pixels;
use crate::drawing::{Drawing, LayerKind};
use crate::error::{Result, invalid, unsupported, within};
use crate::files::{Files, resolve};
use schema::{LayerDefinition, Level, Project, World};

pub(crate) fn read(text: &str, path: &Path, files: Files) -> Result<Vec<Drawing>> {
    let project: Project = parse(text)?;
    let Some(definitions) = &project.defs else {
        return Err(unsupported(match project.tiledversion {
            Some(_) => "this is Tiled's JSON; save the map as TMX",
            None => "not an LDtk project; for a level in an .ldtkl file, give its project's .ldtk file",
        }));
    };
    let definitions = definitions.layers.iter().map(|layer| (layer.identifier.as_str(), layer)).collect();
    let grid_size = pixels(project.default_grid_size.unwrap_or(16).max(1))?;
    let mut reader = Reader { files, path, definitions, grid_size };

    let has_several_worlds = project.worlds.len() > 1;
    let only = World { identifier: String::new(), world_layout: project.world_layout, levels: project.levels };
    let mut drawings = Vec::new();
    for world in [only].into_iter().chain(project.worlds) {
        // The levels of a linear layout have no places in the file.
        let mut end = Vec2::ZERO;
        for level in world.levels {
            let prefix = if has_several_worlds { format!("{}/", world.identifier) } else { String::new() };
            let name = prefix + &level.identifier;
            reader.files.budget.copied_bytes.spend(name.len())?;
            let mut drawing = within(format_args!("level {name:?}"), || reader.level(level))?;
            match world.world_layout.as_deref() {
                Some("LinearHorizontal") => drawing.world_position = Vec2::new(end.x, Fx::ZERO),
                Some("LinearVertical") => drawing.world_position = Vec2::new(Fx::ZERO, end.y),
                _ => {}
            }
            end += drawing.size.unwrap_or_default();
            drawings.push(Drawing { name, ..drawing });
        }
    }
    if drawings.is_empty() {
        return Err(invalid("the project has no levels"));
    }
    Ok(drawings)
}

struct Reader<'a, 'f> {
    files: Files<'f>,
    path: &'a Path,
    definitions: BTreeMap<&'a str, &'a LayerDefinition>,
    grid_size: Fx,
}

impl Reader<'_, '_> {
    fn level(&mut self, mut level: Level) -> Result<Drawing> {
        let world_position = pair(level.world_x, level.world_y)?;
        if let (None, Some(reference)) = (&level.layer_instances, &level.external_rel_path) {
            let path = resolve(self.path, reference);
            level = within(path.display(), || parse(&self.files.text(&path)?))?;
        }
        let read = |source: &schema::Layer| {
            let definition = self.definitions.get(source.identifier.as_str()).copied();
            within(format_args!("layer {:?}", source.identifier), || layer::read(source, definition, self.files.budget))
        };
        let sources = level.layer_instances.ok_or_else(|| invalid("it has no layers, and names no level file"))?;
        let layers = sources.iter().map(read).collect::<Result<Vec<_>>>()?;
        let grid = layers.iter().find(|layer| layer.kind == LayerKind::IntGrid);
        Ok(Drawing {
            name: level.identifier,
            world_position,
            size: Some(pair(level.px_wid, level.px_hei)?),
            tile_size: grid.map_or(Vec2::new(self.grid_size, self.grid_size), |layer| layer.cell_size),
            fields: fields::read(&level.field_instances, self.grid_size)?,
            layers,
        })
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| invalid(format_args!("bad LDtk JSON: {error}")))
}

fn pair<T: Into<f64>>(x: T, y: T) -> Result<Vec2> {
    Ok(Vec2::new(pixels(x)?, pixels(y)?))
}
