//! Tilesets and templates in files of their own. Each is read once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use roxmltree::Node;

use super::object::TiledObject;
use super::tileset::Tileset;
use super::xml::{self, Element};
use crate::budget::{Budget, check_depth};
use crate::error::{Result, invalid, within};
use crate::files::Files;

pub(super) struct Reader<'a> {
    files: Files<'a>,
    /// The files that are being read, each named by the one before.
    open: Vec<PathBuf>,
    tilesets: BTreeMap<PathBuf, Rc<Tileset>>,
    templates: BTreeMap<PathBuf, Rc<TiledObject>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(files: Files<'a>) -> Self {
        Self { files, open: Vec::new(), tilesets: BTreeMap::new(), templates: BTreeMap::new() }
    }

    pub(super) fn budget(&self) -> &'a Budget {
        self.files.budget
    }

    pub(super) fn tileset_file(&mut self, path: PathBuf) -> Result<Rc<Tileset>> {
        if !self.tilesets.contains_key(&path) {
            let tileset = self.follow(&path, "tileset", |reader, root| reader.tileset(root, &path))?;
            self.tilesets.insert(path.clone(), tileset);
        }
        Ok(self.tilesets[&path].clone())
    }

    pub(super) fn template(&mut self, path: PathBuf) -> Result<Rc<TiledObject>> {
        if !self.templates.contains_key(&path) {
            let object = self.follow(&path, "template", |reader, root| {
                let tilesets = reader.tilesets(root, &path)?;
                let node = root.elements("object").next().ok_or_else(|| invalid("it has no <object>"))?;
                reader.object(node, &path, &tilesets)
            })?;
            self.templates.insert(path.clone(), Rc::new(object));
        }
        Ok(self.templates[&path].clone())
    }

    fn follow<T>(&mut self, path: &Path, root: &str, read: impl FnOnce(&mut Self, Node) -> Result<T>) -> Result<T> {
        within(format_args!("{root} {}", path.display()), || {
            if self.open.iter().any(|open| open == path) {
                return Err(invalid("it refers back to itself, in a cycle"));
            }
            self.open.push(path.into());
            check_depth(self.open.len(), "templates and tilesets")?;
            let text = self.files.text(path)?;
            let value = read(self, xml::parse(&text, root)?.root_element())?;
            self.open.pop();
            Ok(value)
        })
    }
}
