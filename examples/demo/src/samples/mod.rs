//! The `samples` command: a gallery of small scenes, one for each feature. They are in [`scenes`].

mod catalogue;
mod check;
mod drag;
mod gallery;
mod history;
mod host;
mod pen;
mod scene;
mod scenes;
mod window;

use anyhow::Result;
use clap::Args;

use crate::Verdict;
pub(crate) use window::draw_shape;

#[derive(Args)]
pub(crate) struct SamplesArgs {
    /// The sample to open, such as stacking or fast-bodies [default: a list to choose from]
    name: Vec<String>,
    /// Run every sample, or the one named, under the sync test with no window
    #[arg(long)]
    check: bool,
}

impl SamplesArgs {
    pub(crate) fn run(self) -> Result<Verdict> {
        // The shell splits a name with a space in it, unless it is quoted.
        let chosen = (!self.name.is_empty()).then(|| catalogue::find(&self.name.join(" "))).transpose()?;
        match (self.check, chosen) {
            (true, Some(sample)) => Ok(check::run(&[sample])),
            (true, None) => Ok(check::run(&catalogue::all())),
            (false, _) => window::open(chosen),
        }
    }
}
