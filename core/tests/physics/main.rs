//! The physics against theory, and its rollback against straight runs.
#![allow(clippy::disallowed_types)]

mod bodies;
mod contacts;
mod envelope;
mod errors;
mod joints;
mod reuse;
mod rollback;
mod scenes;
mod sensors;
mod sleep;
mod surfaces;
mod tunnelling;
