//! Whole matches on virtual time: sessions, rosters, traffic, replays and desync reports.

mod desync;
mod feel;
mod life;
mod processes;
mod pucks;
mod replay;
mod rig;
mod roster;
mod session;
mod soak;
mod table;
mod tally;
mod traffic;
