//! The C ABI of [`tickback`], as a static and a shared library. `include/tickback.h` is its reference.
//!
//! `generate.py` writes that header and the C# binding from these files, so items carry their C names and their doc
//! comments speak to a C reader. What is public here serves `tickback-net-ffi` alone, and is not promised.
#![doc(hidden)]
#![allow(unsafe_code, non_camel_case_types)]

mod body;
mod body_changes;
mod character;
mod contact;
mod draw;
mod event;
mod explosion;
mod joint;
mod lag;
mod library;
mod math;
mod path;
mod projectile;
mod query;
mod shape;
mod sight;
mod snapshot;
mod terrain;
mod timeline;
mod unit;
mod ways;
mod world;

pub mod glue;

pub use draw::tb_pose;
pub use library::*;
pub use math::{tb_bool, tb_fx};
pub use projectile::tb_projectile_pose;
pub use shape::tb_body_id;
pub use timeline::{Payload, TB_MAX_STATE_BYTES, tb_event_report};
pub use world::{tb_capacity, tb_settings, tb_world};
