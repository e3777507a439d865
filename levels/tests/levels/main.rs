//! The importer's tests, in one binary. The maps are written here, and the expected values are worked out from them.

mod common;
mod ldtk;
mod refusals;
mod roles;
mod running;
mod scale;
mod tiled;
