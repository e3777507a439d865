//! The `--assets` flag: a game's stage and tuning from a TOML file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use serde::de::DeserializeOwned;

use crate::games::Example;

/// Far above the largest stage that a game accepts.
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The most of a faulty line that a message quotes.
const QUOTED_CHARS: usize = 60;

#[derive(Args)]
pub(crate) struct AssetsArg {
    /// Take brawl's stage and tuning from a TOML file; start from examples/games/assets/brawl.toml
    #[arg(long = "assets", id = "assets", value_name = "FILE")]
    path: Option<PathBuf>,
}

impl AssetsArg {
    /// Whether `path` leads to the assets' file, by any spelling or symbolic link.
    pub(crate) fn is_at(&self, path: &Path) -> bool {
        let own = self.path.as_ref().and_then(|own| own.canonicalize().ok());
        own.is_some() && own == path.canonicalize().ok()
    }

    /// The file's assets, or the game's built-in ones.
    pub(crate) fn load<G: Example>(&self) -> Result<G::Assets> {
        self.path.as_deref().map_or_else(|| Ok(G::Assets::default()), G::read_assets)
    }
}

/// Reads a TOML file. A mistake is reported as `FILE:LINE:COLUMN: cause`, with the start of that line.
pub(crate) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    toml::from_str(&text).map_err(|error| {
        let cause = error.message().replace(char::is_control, " ");
        // What is missing from the file as a whole has an empty span at its start.
        let before = error.span().filter(|span| span.end > 0).and_then(|span| text.get(..span.start));
        let Some(before) = before else { return anyhow!("{}: {cause}", path.display()) };
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        let (line, column) = (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1);
        let quote = text[line_start..].trim_start_matches([' ', '\t']).lines().next().unwrap_or_default();
        let quote: String = quote.chars().take(QUOTED_CHARS).map(visible).collect();
        anyhow!("{}:{line}:{column}: {cause}; at `{}`", path.display(), quote.trim_end())
    })
}

/// Spells out a character that would not show, such as a no-break space from a web page.
fn visible(character: char) -> String {
    let is_hidden = !matches!(character, ' ' | '\t') && (character.is_whitespace() || character.is_control());
    if is_hidden { format!("<U+{:04X}>", u32::from(character)) } else { character.into() }
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "it is larger than the limit of {MAX_FILE_BYTES} bytes");
    String::from_utf8(bytes).context("save it as UTF-8")
}
