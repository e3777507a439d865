//! A projectile's definition, its path as a formula, and its events.

pub(crate) mod definition;
pub(crate) mod event;
pub(crate) mod trajectory;
