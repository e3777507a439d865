//! Whole matches on virtual time: sessions, rosters, traffic, replays and desync reports.

mod delay;
mod desync;
mod feel;
mod kill_cam;
mod life;
mod logs;
mod processes;
mod pucks;
mod quorum;
mod replay;
mod rig;
mod roster;
mod saves;
mod session;
mod settings;
mod shown;
mod soak;
mod table;
mod take_over;
mod tally;
mod traffic;
