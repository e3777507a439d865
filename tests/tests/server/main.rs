//! Whole matches under a server, on virtual time.

mod access;
mod cost;
#[path = "../../../core/tests/sim/counting.rs"]
#[expect(dead_code, reason = "only the bytes are counted here")]
mod counting;
mod hostile;
mod hosts;
mod kill_cam;
mod life;
mod play;
#[path = "../net/pucks.rs"]
mod pucks;
mod repair;
mod rig;
mod saves;
#[path = "../net/shown.rs"]
mod shown;
mod soak;
#[path = "../net/tally.rs"]
mod tally;
mod tap;
mod traffic;
mod viewers;
