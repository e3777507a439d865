//! The physics against theory, and its rollback against straight runs.
#![allow(clippy::disallowed_types)]

mod bodies;
mod body_controls;
mod bounces;
mod broad_phase;
mod capacity;
mod contact_reading;
mod contacts;
mod crowds;
mod envelope;
mod errors;
mod explosions;
mod filtering;
mod fluids;
mod heavy_loads;
mod impacts;
mod joint_lanes;
mod joints;
mod locality;
mod materials;
mod near_misses;
#[path = "../support/property.rs"]
mod property;
mod reuse;
mod rigs;
mod rollback;
mod scenes;
mod sensors;
mod sharing;
mod sleep;
mod slow_motion;
mod stored_forms;
mod surfaces;
mod sweeps;
mod swept_sensors;
mod target_joints;
mod tunnelling;
