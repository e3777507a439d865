//! Fixed-capacity containers that know what changed since they were last copied or hashed.
//!
//! Every write draws a fresh *stamp* from a counter that never rolls back, so within one world a stamp names one
//! content for ever. Equal stamps mean equal bytes, and a copy or a hash skips them.

mod bitset;
mod list;
mod memory;
mod pages;
mod pool;
mod record;
mod table;

pub(crate) use bitset::BitSet;
pub(crate) use list::List;
pub(crate) use memory::Buf;
pub use memory::Memory;
pub(crate) use pages::Pages;
pub(crate) use pool::{NONE, Pool};
pub(crate) use record::{Record, hash_records, record};
pub(crate) use table::{Shadows, Stamps, Table};
