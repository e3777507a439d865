//! Plain records of sized integers, and their hash, which is the same on either byte order.

use bytemuck::Pod;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::math::{Angle, Fx, Unit, Vec2};

/// State without padding or pointers.
pub(crate) trait Record: Pod {
    /// The value whose bytes in memory are this one's in little-endian order.
    fn to_le(self) -> Self;
}

/// Declares a struct of [`Record`] fields that is a record itself. Padding fails to compile.
macro_rules! record {
    ($(#[$meta:meta])* struct $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub(crate) struct $name {
            $($(#[$field_meta])* pub(crate) $field: $type,)*
        }

        impl $crate::storage::Record for $name {
            fn to_le(self) -> Self {
                Self { $($field: $crate::storage::Record::to_le(self.$field),)* }
            }
        }
    };
}
pub(crate) use record;

macro_rules! leaves {
    ($($type:ty: $convert:expr;)*) => {$(
        impl Record for $type {
            fn to_le(self) -> Self {
                ($convert)(self)
            }
        }
    )*};
}

leaves! {
    u8: u8::to_le;
    u16: u16::to_le;
    u32: u32::to_le;
    i32: i32::to_le;
    u64: u64::to_le;
    i64: i64::to_le;
    Fx: |value: Fx| Fx::raw(value.to_bits().to_le());
    Angle: |value: Angle| Angle::from_bits(value.to_bits().to_le());
    Vec2: |value: Vec2| Vec2::new(value.x.to_le(), value.y.to_le());
    Unit: |value: Unit| Unit { x: value.x.to_le(), y: value.y.to_le() };
}

impl<T: Record, const N: usize> Record for [T; N] {
    fn to_le(self) -> Self {
        self.map(T::to_le)
    }
}

/// The xxh3 hash of the records' little-endian bytes.
pub(crate) fn hash_records<T: Record>(records: &[T], seed: u64) -> u64 {
    // A seeded xxh3 derives a new secret for each long input, so the seed goes into a second, short hash instead.
    let hash = if cfg!(target_endian = "little") {
        xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(records))
    } else {
        let mut hasher = Xxh3::new();
        records.iter().for_each(|record| hasher.update(bytemuck::bytes_of(&record.to_le())));
        hasher.digest()
    };
    xxh3_64_with_seed(&hash.to_le_bytes(), seed)
}
