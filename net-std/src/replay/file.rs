//! Opens a path for a new replay without destroying what is there.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::format::MAGIC;

/// Opens `path` for writing a replay, and never costs a file that was there.
///
/// A replay at `path` is first renamed to the lowest free one of `match.1.replay`, `match.2.replay` and so on, and that
/// name is returned too. Any other file with content is refused with [`ErrorKind::AlreadyExists`]. An empty file, a
/// pipe or a terminal is written to as it is.
pub fn create_file(path: impl AsRef<Path>) -> io::Result<(File, Option<PathBuf>)> {
    let path = path.as_ref();
    let (file, moved) = match fs::metadata(path) {
        Ok(found) if found.is_file() && found.len() > 0 => {
            check_movable(path)?;
            let moved = move_aside(path)?;
            (File::create_new(path)?, Some(moved))
        }
        Ok(found) if is_disk(&found) => return Err(refusal("a disk is there")),
        // Appending cannot overwrite, even if another program has written there since.
        _ => (File::options().append(true).create(true).open(path)?, None),
    };
    // A recording that has not begun is an empty file, which two must not share. Windows's locks would bar readers too.
    if cfg!(unix) && file.metadata()?.is_file() && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(refusal("another recording is about to begin there"));
    }
    Ok((file, moved))
}

fn check_movable(path: &Path) -> io::Result<()> {
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    if start != MAGIC {
        return Err(refusal("a file that is not a replay is there"));
    }
    // Such as `/dev/stdout` when that leads to a file. The link is the system's, and must keep its name.
    let folder = std::path::absolute(path)?.parent().map(fs::canonicalize).transpose()?;
    if folder.is_some_and(|folder| folder == Path::new("/dev")) {
        return Err(refusal("it leads to a replay that cannot be moved aside"));
    }
    Ok(())
}

/// Renames the directory entry, so a link's target and a file's other names stay as they are.
fn move_aside(path: &Path) -> io::Result<PathBuf> {
    for number in 1..=u32::MAX {
        let mut name = OsString::from(path.file_stem().unwrap_or_default());
        name.push(format!(".{number}"));
        path.extension().into_iter().for_each(|extension| name.extend([".".as_ref(), extension]));
        let aside = path.with_file_name(name);
        // A rename replaces its target, so the name is first claimed atomically, with an empty file.
        match File::create_new(&aside).map(drop) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            claimed => claimed?,
        }
        return match fs::rename(path, &aside) {
            Ok(()) => Ok(aside),
            Err(error) => fs::remove_file(&aside).and(Err(error)),
        };
    }
    Err(refusal("a replay is there, and no name is free to move it to"))
}

fn refusal(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, format!("{cause}; record under another name"))
}

#[cfg(unix)]
fn is_disk(found: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&found.file_type())
}

#[cfg(not(unix))]
fn is_disk(_: &Metadata) -> bool {
    false
}
