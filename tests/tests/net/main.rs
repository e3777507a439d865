//! Whole matches on a virtual clock: sessions, replays and desync reports.
#![cfg(target_os = "linux")]

mod clock;
mod desync;
mod feel;
mod pucks;
mod replay;
mod session;
mod table;
