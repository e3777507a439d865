//! A game's own serde types: each works in every kind of session, or is refused with the name of the field.

#[path = "../../../core/tests/sim/counting.rs"]
mod counting;

mod commands;
mod encoding;
mod limits;
mod maps;
mod refusals;
mod rig;
mod shapes;
