//! The Godot addon, for this machine's system: `addons/tickback`, as a zip.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::cargo::{self, Profile};

pub(crate) fn package(root: &Path, profile: Profile) -> Result<PathBuf> {
    let (host, mut files) = (root.join("hosts/godot"), Vec::new());
    let addon = host.join("addon");
    for entry in WalkDir::new(&addon).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            files.push((path.strip_prefix(&addon)?.to_string_lossy().replace('\\', "/"), path, 0o644));
        }
    }
    files.extend(["LICENSE-APACHE", "LICENSE-MIT"].map(|name| (name.to_owned(), root.join(name), 0o644)));
    for built in [cargo::build(&host, "tickback-godot", profile)?, cargo::rooms(root, profile)?] {
        let name = built.file_name().context("a built file has a name")?.to_string_lossy();
        files.push((format!("bin/{OS}-{ARCH}/{name}"), built.clone(), 0o755));
    }

    let out = root.join("dist/tickback-godot.zip");
    fs::create_dir_all(root.join("dist"))?;
    let mut zip = ZipWriter::new(File::create(&out)?);
    for (name, path, permissions) in files {
        zip.start_file(format!("addons/tickback/{name}"), SimpleFileOptions::default().unix_permissions(permissions))?;
        std::io::copy(&mut File::open(&path).with_context(|| path.display().to_string())?, &mut zip)?;
    }
    zip.finish()?;
    Ok(out)
}
