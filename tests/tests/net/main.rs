//! Whole matches on virtual time: sessions, rosters, traffic, replays and desync reports.

mod desync;
mod feel;
mod life;
mod logs;
mod processes;
mod pucks;
mod quorum;
mod replay;
mod rig;
mod roster;
mod session;
mod soak;
mod table;
mod tally;
mod traffic;
