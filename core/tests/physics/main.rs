//! The physics against theory, and its rollback against straight runs.
#![allow(clippy::disallowed_types)]

mod bodies;
mod contacts;
mod envelope;
mod errors;
mod rollback;
mod scenes;
