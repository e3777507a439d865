//! Queries, characters, levels and drawing, against geometry worked out in floats.
#![allow(clippy::disallowed_types)]

mod body_map;
mod casts;
mod character_state;
mod characters;
mod corners;
mod crossings;
mod crowds;
mod drawing;
mod drawn_outlines;
mod history;
mod levels;
mod manifolds;
mod paths;
mod platforms;
mod projectiles;
#[path = "../support/property.rs"]
mod property;
mod reference;
mod resting;
mod scenes;
mod stacks;
mod terrain;
mod terrain_edges;
mod terrain_throws;
