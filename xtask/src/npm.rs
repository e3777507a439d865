//! The npm package, with the room service for this machine's system.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Profile};

pub(crate) fn package(root: &Path, profile: Profile) -> Result<PathBuf> {
    let (host, dist) = (root.join("hosts/web"), root.join("dist"));
    let built = Command::new("bash")
        .arg("build")
        .args(matches!(profile, Profile::Debug).then_some("--debug"))
        .current_dir(&host)
        .status();
    ensure!(built.context("bash did not start")?.success(), "hosts/web/build failed");

    let (rooms, folder) = (cargo::rooms(root, profile)?, host.join(format!("bin/{OS}-{ARCH}")));
    fs::create_dir_all(&folder)?;
    fs::copy(&rooms, folder.join(rooms.file_name().context("a built file has a name")?))?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root.join(licence), host.join(licence))?;
    }

    fs::create_dir_all(&dist)?;
    let packed =
        Command::new("npm").args(["pack", "--silent", "--pack-destination"]).arg(&dist).current_dir(&host).output();
    let packed = packed.context("npm did not start")?;
    ensure!(packed.status.success(), "npm pack failed: {}", String::from_utf8_lossy(&packed.stderr));
    Ok(dist.join(String::from_utf8(packed.stdout)?.trim()))
}
