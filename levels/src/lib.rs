//! Turns maps from Tiled and LDtk into [`tickback::Level`]s. Start at [`Import`].
//!
//! `tiled` and `ldtk` each read a file into one model, `drawing`, which is in pixels with y down. `roles` decides what in
//! it is solid, and `build` makes bodies in metres. A number is rounded to fixed point as it is read, and no arithmetic is
//! done in floats.

mod budget;
mod build;
mod drawing;
mod error;
mod files;
mod import;
mod label;
mod ldtk;
mod merge;
mod outline;
mod roles;
mod select;
mod tiled;
mod warning;
mod words;

pub use error::{ImportError, ImportErrorKind};
pub use import::{Content, Import, Map};
pub use roles::Role;
pub use select::Select;
pub use warning::Warning;
