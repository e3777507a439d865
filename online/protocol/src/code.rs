//! Room codes.

use std::fmt::{self, Write};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// No two of these rhyme in English or look alike, and without vowels they spell no words.
const ALPHABET: &[u8; 16] = b"CFHKLMQRWXY45679";
const LENGTH: usize = 6;

/// What players type to meet, such as `KX74RM`. It is parsed in any letter case, and spaces and hyphens do not count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RoomCode([u8; LENGTH / 2]);

/// Why some text is not a room code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CodeError {
    /// It has this many characters.
    #[error("a room code has {LENGTH} letters and digits, not {0}")]
    Length(usize),
    /// It has a character that no code has.
    #[error("no room code has {0:?} in it: they are made of C F H K L M Q R W X Y 4 5 6 7 9")]
    Character(char),
}

impl RoomCode {
    /// Every value is a code, so random bytes give a random one.
    #[doc(hidden)]
    pub const fn from_bytes(bytes: [u8; LENGTH / 2]) -> Self {
        Self(bytes)
    }
}

impl FromStr for RoomCode {
    type Err = CodeError;

    fn from_str(text: &str) -> Result<Self, CodeError> {
        // Chat programs and phones add dashes and zero-width marks of their own.
        let is_filler = |it: char| it.is_whitespace() || matches!(it, '-' | '\u{200b}'..='\u{2015}' | '\u{feff}');
        let value = |it: char| ALPHABET.iter().position(|&known| char::from(known) == it.to_ascii_uppercase());
        let typed = text.chars().filter(|&it| !is_filler(it));
        let values = typed.map(|it| value(it).ok_or(CodeError::Character(it))).collect::<Result<Vec<_>, _>>()?;
        if values.len() != LENGTH {
            return Err(CodeError::Length(values.len()));
        }
        Ok(Self(std::array::from_fn(|at| (values[2 * at] << 4 | values[2 * at + 1]) as u8)))
    }
}

impl fmt::Display for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut values = self.0.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        values.try_for_each(|value| f.write_char(ALPHABET[usize::from(value)].into()))
    }
}

impl fmt::Debug for RoomCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_read_as_people_type_it() {
        for typed in ["KX74RM", "kx74rm", " kX7 4rM\r\n", "KX7-4RM", "\u{feff}KX7\u{2013}4RM\u{a0}\u{200b}"] {
            assert_eq!(typed.parse::<RoomCode>().map(|code| code.to_string()).as_deref(), Ok("KX74RM"), "{typed:?}");
        }
    }

    #[test]
    fn a_mistyped_code_says_what_is_wrong() {
        assert_eq!("KX74R".parse::<RoomCode>(), Err(CodeError::Length(5)));
        assert_eq!("KX74RMM".parse::<RoomCode>(), Err(CodeError::Length(7)));
        assert_eq!("KX74RN".parse::<RoomCode>(), Err(CodeError::Character('N')));
    }
}
