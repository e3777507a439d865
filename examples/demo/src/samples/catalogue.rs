//! Each [`Scene`] as a value with no type of its own, and finding one by name.
//!
//! A scene's state is kept as bytes between ticks. All scenes therefore share one `Game`, and the engine's generic code
//! is compiled once for the gallery and not once for each.

use anyhow::{Context, Result};
use serde::Serialize;
use tickback::World;

use super::host::Host;
use super::pen::Pen;
use super::scene::{Controls, Scene};
use super::scenes::GROUPS;

#[derive(Serialize)]
pub(super) struct Sample {
    /// Its file's name, without `.rs`.
    pub(super) name: &'static str,
    pub(super) hint: &'static str,
    #[serde(skip)]
    pub(super) start: fn(&mut World) -> Result<Vec<u8>>,
    #[serde(skip)]
    pub(super) tick: fn(&[u8], &mut World, Controls) -> Result<Vec<u8>>,
    #[serde(skip)]
    pub(super) draw: fn(&[u8], &World, &mut Pen) -> Result<()>,
    #[serde(skip)]
    pub(super) host: fn(&'static Self) -> Result<Box<dyn Host>>,
}

impl Sample {
    pub(super) const fn of<S: Scene>(name: &'static str) -> Self {
        Self {
            name,
            hint: S::HINT,
            start: |world| Ok(postcard::to_allocvec(&S::start(world)?)?),
            tick: |state, world, controls| {
                let mut scene: S = postcard::from_bytes(state)?;
                scene.tick(world, controls)?;
                Ok(postcard::to_allocvec(&scene)?)
            },
            draw: |state, world, pen| Ok(postcard::from_bytes::<S>(state)?.draw(world, pen)?),
            host: S::host,
        }
    }

    /// The name as a heading.
    pub(super) fn title(&self) -> String {
        self.name[..1].to_uppercase() + &self.name[1..].replace('_', " ")
    }
}

/// Every sample, in the order of the list.
pub(super) fn all() -> Vec<&'static Sample> {
    GROUPS.iter().flat_map(|(_, samples)| *samples).collect()
}

/// Finds a sample by its name or its file's, whatever the letter case and whatever stands between the words.
pub(super) fn find(typed: &str) -> Result<&'static Sample> {
    let letters = |name: &str| name.to_lowercase().trim().trim_end_matches(".rs").replace(['-', '_', ' '], "");
    all().into_iter().find(|sample| letters(sample.name) == letters(typed)).with_context(|| {
        let mut names: Vec<_> = all().iter().map(|sample| sample.name).collect();
        names.sort_unstable();
        format!("there is no sample named {typed:?}; the samples are {}", names.join(", "))
    })
}
