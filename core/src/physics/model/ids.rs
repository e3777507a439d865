//! Handles to the things in a world.

use core::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        ///
        /// Ids are handed out deterministically, so they may be kept in game state. One from a mispredicted spawn may
        /// name something else after the rollback: compare tags to tell. The default id names nothing.
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name {
            pub(crate) index: u32,
            pub(crate) generation: u32,
        }

        impl $name {
            /// The slot, which is below the world's capacity and is reused after a removal.
            pub const fn index(self) -> u32 {
                self.index
            }

            /// The id as one number.
            pub const fn to_bits(self) -> u64 {
                (self.generation as u64) << 32 | self.index as u64
            }

            /// The id that gave `bits`.
            pub const fn from_bits(bits: u64) -> Self {
                Self { index: bits as u32, generation: (bits >> 32) as u32 }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({}v{})", stringify!($name), self.index, self.generation)
            }
        }
    };
}

id! {
    /// Names a body.
    BodyId
}
id! {
    /// Names a shape.
    ShapeId
}
id! {
    /// Names a joint.
    JointId
}
id! {
    /// Names a projectile.
    ProjectileId
}
