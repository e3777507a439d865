//! `cargo xtask package godot|npm [--debug]` builds a package into `dist/`.

mod cargo;
mod godot;
mod npm;

use std::path::Path;

use anyhow::{Result, bail};

use cargo::Profile;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a folder of the checkout");
    let arguments: Vec<String> = std::env::args().skip(1).map(|argument| argument.to_lowercase()).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let (wanted, profile) =
        arguments.strip_suffix(&["--debug"]).map_or((&arguments[..], Profile::Release), |rest| (rest, Profile::Debug));
    let package = match wanted {
        ["package", "godot"] => godot::package(root, profile)?,
        ["package", "npm"] => npm::package(root, profile)?,
        _ => bail!("usage: cargo xtask package godot|npm [--debug]"),
    };
    println!("wrote {}", package.display());
    Ok(())
}
