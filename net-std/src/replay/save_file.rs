//! Puts a save in the place of the last one: written beside it, flushed to the disk, and then renamed over it. So the
//! path holds a whole save at every moment, whatever fails.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Ending, Replay, ReplayError};

pub(super) fn replace(path: &Path, game: &str, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, game, |file| file.write_all(bytes))
}

pub(super) fn replace_with(path: &Path, game: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let (target, permissions) = find_target(path, game)?;
    let (draft, mut file) = create_draft(&target)?;
    let written = permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions));
    // The closure takes the file, so that it is closed before the rename.
    let written = written.and_then(move |()| write(&mut file).and_then(|()| file.sync_all()));
    written.and_then(|()| fs::rename(&draft, &target)).inspect_err(|_| _ = fs::remove_file(&draft))?;
    // This makes the rename itself outlast a power cut. Not every system can flush a folder.
    _ = target.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}

pub(super) fn check(path: &Path, game: &str) -> io::Result<()> {
    let (draft, _) = create_draft(&find_target(path, game)?.0)?;
    fs::remove_file(draft)
}

/// Where `path` leads, past any links, and the permissions of the file there, if that may be replaced.
fn find_target(path: &Path, game: &str) -> io::Result<(PathBuf, Option<Permissions>)> {
    let found = match fs::metadata(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        Err(_) if path.is_symlink() => return Err(refusal("a link that leads nowhere is there")),
        Err(_) if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) => {
            return Err(io::Error::new(ErrorKind::InvalidInput, "that names a folder; save under a file's name"));
        }
        Err(_) => return Ok((std::path::absolute(path)?, None)),
        Ok(found) if !found.is_file() => return Err(refusal("a folder, a pipe or a device is there")),
        Ok(found) => found,
    };
    if found.len() > 0 {
        check_is_save(path, game)?;
    }
    if found.permissions().readonly() {
        return Err(refusal("a read-only file is there"));
    }
    Ok((fs::canonicalize(path)?, Some(found.permissions())))
}

fn check_is_save(path: &Path, game: &str) -> io::Result<()> {
    Err(match Replay::open(path) {
        Ok(old) if old.first_frame() < old.last_frame() || old.rivals().next().is_some() => {
            refusal("a recording is there")
        }
        Ok(old) if old.header().game != game => refusal("a save of another game is there"),
        Ok(old) if old.ending() == Ending::Complete => return Ok(()),
        Ok(_) | Err(ReplayError::Unusable(_)) => refusal("a damaged save or an unfinished recording is there"),
        Err(ReplayError::Io(error)) => error,
        Err(ReplayError::NewerFormat { .. }) => refusal("a file of a later release is there"),
        Err(_) => refusal("a file that is not a save is there"),
    })
}

/// Creates the lowest free one of `match.save.1.tmp`, `match.save.2.tmp` and so on.
fn create_draft(target: &Path) -> io::Result<(PathBuf, File)> {
    for number in 1..=u32::MAX {
        let mut name = OsString::from(target);
        name.push(format!(".{number}.tmp"));
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return Ok((name.into(), created?)),
        }
    }
    Err(refusal("no name is free for the unfinished file"))
}

fn refusal(cause: &str) -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, format!("{cause}; save under another name"))
}
