//! Reading a map and the files that it refers to.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::ImportErrorKind::Unreadable;
use crate::budget::{Budget, MAX_FILE_BYTES};
use crate::error::{Result, invalid};

pub(crate) struct Files<'a> {
    pub(crate) read: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    pub(crate) budget: &'a Budget,
}

impl Files<'_> {
    pub(crate) fn text(&mut self, path: &Path) -> Result<String> {
        let bytes = (self.read)(path).map_err(|error| Unreadable.error(format_args!("cannot be read: {error}")))?;
        self.budget.file_bytes.spend(bytes.len())?;
        let text = str::from_utf8(&bytes).map_err(|error| invalid(format_args!("not UTF-8 text: {error}")))?;
        Ok(text.trim_start_matches('\u{feff}').trim_start().to_owned())
    }
}

/// Reads a file, but no more of it than shows that it is too large.
pub(crate) fn read_from_disk(path: &Path) -> io::Result<Vec<u8>> {
    // A pipe or a device might never end.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The file that `from` means by `reference`. As in the editors, `..` is resolved without asking the file system.
pub(crate) fn resolve(from: &Path, reference: &str) -> PathBuf {
    let mut path = PathBuf::new();
    for part in from.parent().unwrap_or(from).join(reference.replace('\\', "/")).components() {
        match (part, path.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path
}
