//! What machines call each other.

use std::fmt;

/// Names another machine. Only the [`Transport`](crate::Transport) that uses it gives the number a meaning: an
/// index, a Steam id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

impl fmt::Display for PeerId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "peer {}", self.0)
    }
}
