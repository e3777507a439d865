//! The data of a world and its checks: definitions as users write them, the records that those become, and the
//! [`State`](state::State) that holds the records. Nothing here simulates.

pub(crate) mod binary_form;
pub(crate) mod body;
pub(crate) mod body_record;
mod body_serde;
mod bookkeeping;
pub(crate) mod capacity;
pub(crate) mod contact;
pub(crate) mod crossing;
pub(crate) mod event;
pub(crate) mod extent;
pub(crate) mod formats;
pub(crate) mod history;
pub(crate) mod ids;
pub(crate) mod joint;
pub(crate) mod joint_record;
pub(crate) mod joint_ref;
pub(crate) mod limits;
mod links;
pub(crate) mod mass;
pub(crate) mod material;
#[cfg(feature = "alloc")]
pub(crate) mod navigation;
pub(crate) mod projectile;
pub(crate) mod refs;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod shape_record;
mod shape_serde;
pub(crate) mod state;
#[cfg(feature = "alloc")]
pub(crate) mod unit;
mod validate;
