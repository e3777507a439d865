//! The `level` command, for maps from Tiled and LDtk.

mod info;
mod view;
mod walk;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use tickback::Fx;
use tickback_levels::{Import, Map, Select};

use crate::Verdict;

#[derive(Args)]
pub(crate) struct LevelArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print what a map holds, and what is solid in it
    Info {
        #[command(flatten)]
        map: MapArgs,
        /// Print the report as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Run around in a map, in a window
    View(MapArgs),
}

#[derive(Args)]
struct MapArgs {
    /// A Tiled map (.tmx) or an LDtk project (.ldtk)
    file: PathBuf,
    /// Make this solid, in place of the default. May be given more than once
    #[arg(long, value_name = "LAYER[=VALUE,...]")]
    solid: Vec<Select>,
    /// Make this solid only from above
    #[arg(long, value_name = "LAYER[=VALUE,...]")]
    one_way: Vec<Select>,
    /// Make this a sensor
    #[arg(long, value_name = "LAYER[=VALUE,...]")]
    sensor: Vec<Select>,
    /// The scale [default: a tile is a metre wide]
    #[arg(long, value_name = "PIXELS", alias = "pixels-per-meter")]
    pixels_per_metre: Option<Fx>,
    /// Take only this level of an LDtk project
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
}

impl LevelArgs {
    pub(crate) fn run(self) -> Result<Verdict> {
        match self.action {
            Action::Info { map, json } => info::print(&map.read()?, json),
            Action::View(map) => view::open(map.read()?.levels),
        }
    }
}

impl MapArgs {
    fn read(self) -> Result<Map> {
        let mut import = self.pixels_per_metre.map_or(Import::metres_per_tile(Fx::ONE), Import::pixels_per_metre);
        import = self.solid.into_iter().fold(import, Import::solid);
        import = self.one_way.into_iter().fold(import, Import::one_way);
        import = self.sensor.into_iter().fold(import, Import::sensor);
        let mut map = import.read(&self.file)?;
        if let Some(wanted) = self.level {
            let plain = |name: &str| name.to_lowercase().replace([' ', '_', '-'], "");
            let names: Vec<_> = map.levels.iter().map(|level| format!("{:?}", level.name)).collect();
            map.levels.retain(|level| plain(&level.name) == plain(&wanted));
            ensure!(!map.levels.is_empty(), "there is no level {wanted:?}; the file has {}", names.join(", "));
        }
        Ok(map)
    }
}
