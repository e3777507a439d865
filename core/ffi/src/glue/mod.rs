//! What every exported function is built from: the guard around a call, and a type for each role of a pointer.
//!
//! Only a foreign caller can make one of these pointers, and by the header's rules it is null or valid for the length
//! of the call. Their methods rely on that, so the exported functions need no `unsafe` of their own. `generate.py`
//! reads the roles too, to choose each parameter's form in C and C#.

mod failure;
mod handle;
mod pointers;
mod sized;

pub(crate) use failure::last_error;
pub use failure::{Done, Failure, call, fail, last_message, unknown};
pub use handle::{Handle, Lent, New, Owner, Shared, lend, lock};
pub use pointers::{Array, Buffer, In, InOut, InOutArray, Maybe, Optional, Out, Text, TextBuffer};
pub use sized::{Def, Defs, Fill, OptionalDef};
