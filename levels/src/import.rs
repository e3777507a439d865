//! The importer's options, and what it returns.

use std::io;
use std::path::Path;

use serde::Serialize;
use tickback::{Fx, Level, fx};

use crate::ImportErrorKind::BadOption;
use crate::budget::Budget;
use crate::build::Builder;
use crate::error::{invalid, within};
use crate::files::{Files, read_from_disk};
use crate::roles::Roles;
use crate::{ImportError, Role, Select, Warning, ldtk, tiled};

/// How to read a map: its scale, and any rules for what is solid. Where several rules match, the last one counts.
#[derive(Clone, Debug)]
#[must_use]
pub struct Import {
    scale: Scale,
    rules: Vec<(Select, Role)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Scale {
    PixelsPerMetre(Fx),
    MetresPerTile(Fx),
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Map {
    /// A Tiled map is one level. An LDtk project's levels are in the order of the file.
    pub levels: Vec<Level>,
    /// What became of every tile and object, over all the levels.
    pub contents: Vec<Content>,
    /// Where the importer had to guess. Show these to whoever draws the map.
    pub warnings: Vec<Warning>,
}

/// Tiles or objects of one kind on one layer, and what became of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Content {
    /// The layer's name, after those of its groups.
    pub layer: String,
    /// Their class, name or IntGrid value. It is empty if they have none.
    pub value: String,
    /// What they became.
    pub role: Role,
    /// How many cells or objects there are.
    pub count: u64,
}

impl Import {
    /// Imports with this many pixels to a metre.
    pub fn pixels_per_metre(pixels: Fx) -> Self {
        Self { scale: Scale::PixelsPerMetre(pixels), rules: Vec::new() }
    }

    /// Imports with tiles that are this many metres wide, whatever their size in pixels.
    pub fn metres_per_tile(metres: Fx) -> Self {
        Self { scale: Scale::MetresPerTile(metres), rules: Vec::new() }
    }

    /// Makes these solid, or one-way if the map marks them so. With such a rule, nothing else that is static is solid.
    ///
    /// Naming a whole layer leaves alone what the map marks on it as a sensor or as not solid.
    pub fn solid(self, select: Select) -> Self {
        self.rule(select, Role::Solid)
    }

    /// Makes these block only from above.
    pub fn one_way(self, select: Select) -> Self {
        self.rule(select, Role::OneWay)
    }

    /// Makes these sensors.
    pub fn sensor(self, select: Select) -> Self {
        self.rule(select, Role::Sensor)
    }

    /// Gives these no shapes.
    pub fn scenery(self, select: Select) -> Self {
        self.rule(select, Role::Scenery)
    }

    fn rule(mut self, select: Select, role: Role) -> Self {
        self.rules.push((select, role));
        self
    }

    /// Reads a Tiled map or an LDtk project from disk, with the tilesets, templates and level files that it names.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Map, ImportError> {
        self.read_with(path, read_from_disk)
    }

    /// As [`read`](Self::read), with each file's bytes from `read`: for an archive, a browser or `include_bytes!`.
    pub fn read_with(
        &self,
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Map, ImportError> {
        self.import(path.as_ref(), &mut read)
    }

    fn import(&self, path: &Path, read: &mut dyn FnMut(&Path) -> io::Result<Vec<u8>>) -> Result<Map, ImportError> {
        let (Scale::PixelsPerMetre(scale) | Scale::MetresPerTile(scale)) = self.scale;
        if !(fx!(0.001)..=fx!(100_000)).contains(&scale) {
            return Err(BadOption.error(format_args!("the scale {scale} is outside 0.001..=100000")));
        }
        let budget = Budget::new();
        let mut files = Files { read, budget: &budget };
        within(path.display(), || {
            let text = files.text(path)?;
            let drawings = match text.chars().next() {
                Some('<') => vec![tiled::read(&text, path, files)?],
                Some('{') => ldtk::read(&text, path, files)?,
                None => return Err(invalid("the file is empty")),
                _ => return Err(invalid("neither a Tiled map (.tmx) nor an LDtk project (.ldtk)")),
            };
            drop(text);
            self.rules.iter().try_for_each(|(select, _)| select.check(&drawings))?;
            Builder::map(&drawings, self.scale, &Roles::new(&self.rules, &drawings), &budget)
        })
    }
}
