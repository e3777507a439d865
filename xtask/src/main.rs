//! `cargo xtask package godot [--debug]` builds a package into `dist/`.

mod cargo;
mod godot;

use std::path::Path;

use anyhow::{Result, bail};

use cargo::Profile;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a folder of the checkout");
    let arguments: Vec<String> = std::env::args().skip(1).map(|argument| argument.to_lowercase()).collect();
    let profile = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["package", "godot"] => Profile::Release,
        ["package", "godot", "--debug"] => Profile::Debug,
        _ => bail!("usage: cargo xtask package godot [--debug]"),
    };
    println!("wrote {}", godot::package(root, profile)?.display());
    Ok(())
}
