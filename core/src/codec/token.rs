//! The leaves of postcard's encoding: varints and raw bytes, each with the type that it stands for.

/// What a [`Token`] stands for. Saved states hold a hash of these numbers, so they must never change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Unit = 0,
    Bool = 1,
    U8 = 2,
    U16 = 3,
    U32 = 4,
    U64 = 5,
    U128 = 6,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    I64 = 10,
    I128 = 11,
    F32 = 12,
    F64 = 13,
    Text = 14,
    Bytes = 15,
    Option = 16,
    List = 17,
    Map = 18,
    Variant = 19,
    /// The bytes that follow the length of `Text` or `Bytes`.
    Content = 20,
}

/// A piece of the encoding.
#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Varint(u64),
    Raw(&'a [u8]),
}

impl<'a> Token<'a> {
    #[inline]
    pub(super) fn bytes(self, buffer: &'a mut [u8; 19]) -> &'a [u8] {
        match self {
            Self::Varint(value) => varint(value.into(), buffer),
            Self::Raw(bytes) => bytes,
        }
    }
}

/// LEB128: seven bits a byte, lowest first.
#[inline]
pub(super) fn varint(mut value: u128, buffer: &mut [u8; 19]) -> &[u8] {
    let mut last = 0;
    while value >= 0x80 {
        buffer[last] = value as u8 | 0x80;
        (value, last) = (value >> 7, last + 1);
    }
    buffer[last] = value as u8;
    &buffer[..=last]
}

/// Zigzag encoding, which gives small negative numbers short varints.
#[inline]
pub(super) fn signed(value: i64) -> Token<'static> {
    Token::Varint(((value << 1) ^ (value >> 63)) as u64)
}
