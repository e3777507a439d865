//! Inputs on their way from a player to every machine and to a file.

mod commands;
mod local;
mod log;
mod rows;
mod seats;
mod stream;

pub(crate) use commands::{CommandQueue, MAX_QUEUED_COMMANDS, SMALL_COMMAND_BYTES, check_command, encode_command};
pub(crate) use local::{LocalSeat, Sampler};
pub(crate) use log::RowLog;
pub(crate) use rows::{Row, RowCodec, Unreadable};
pub(crate) use seats::Seats;
pub(crate) use stream::{Cursor, IncomingRows, OutgoingRows, Receipt, Segment};
