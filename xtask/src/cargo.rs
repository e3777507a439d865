//! Runs a build, and learns from Cargo where the result is.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

#[derive(Clone, Copy)]
pub(crate) enum Profile {
    Release,
    /// Quick to build and slow to run, for tests.
    Debug,
}

/// The room service. `TICKBACK_ROOMS` may name one that is built already.
pub(crate) fn rooms(root: &Path, profile: Profile) -> Result<PathBuf> {
    std::env::var_os("TICKBACK_ROOMS").map_or_else(|| build(root, "tickback-rooms", profile), |path| Ok(path.into()))
}

/// Builds a package of the workspace in `folder`, and returns its program or else its library.
pub(crate) fn build(folder: &Path, package: &str, profile: Profile) -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--locked", "--message-format=json-render-diagnostics", "--package", package])
        .args(matches!(profile, Profile::Release).then_some("--release"))
        .current_dir(folder)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "{package} did not build");
    let messages =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().collect::<Result<Vec<Value>, _>>()?;
    // What was asked for depends on all the rest, so it comes last.
    let last = messages.iter().rfind(|message| message["reason"] == "compiler-artifact");
    let path = last.and_then(|last| last["executable"].as_str().or(last["filenames"][0].as_str()));
    path.map(PathBuf::from).with_context(|| format!("Cargo named no file for {package}"))
}
