//! Matches between peers and under a server on a network that fails as home networks do, in virtual time.

mod addresses;
mod causes;
mod clocks;
mod contents;
mod endings;
mod games;
mod machine;
mod network;
mod random;
mod rig;
mod sleep;
mod story;
#[path = "../net/tally.rs"]
#[allow(dead_code)]
mod tally;
mod transfers;
mod unreachable;
