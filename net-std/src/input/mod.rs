//! Inputs on their way from a player to every machine and to a file.

mod rows;
mod seats;

pub(crate) use crate::present::participant::encode_command;
pub(crate) use rows::{Row, RowCodec, Unreadable};
pub(crate) use seats::Seats;
