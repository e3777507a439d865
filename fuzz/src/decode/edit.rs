//! Changes to postcard bytes. Nearly every value in them is a varint, so an edit that swaps one varint for another
//! leaves the rest readable, and the forged value reaches the checks behind the parser.

use arbitrary::Arbitrary;

use crate::values::{Few, Signed};

#[derive(Arbitrary, Debug)]
pub(crate) struct Edits(Few<(u16, Edit), 5>);

#[derive(Arbitrary, Debug)]
enum Edit {
    Small(u8),
    Add(i8),
    FlipBit(u8),
    /// Just below a power of two: the largest `u16`, `u32` and so on.
    Ones(u8),
    Number(Signed),
    CopyFrom(u16),
    Swap(u16),
    Remove(u8),
    Repeat(u8),
    Insert(Few<u8, 12>),
    Cut,
}

fn varint(value: u64) -> Vec<u8> {
    postcard::to_allocvec(&value).unwrap()
}

impl Edits {
    pub(crate) fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        self.0.0.iter().fold(bytes.to_vec(), |bytes, (at, edit)| edit.apply(*at, &bytes))
    }
}

impl Edit {
    fn apply(&self, at: u16, bytes: &[u8]) -> Vec<u8> {
        // With an empty word at the end, so that there is always one to edit.
        let words: Vec<&[u8]> = bytes.split_inclusive(|byte| byte & 0x80 == 0).chain([&[][..]]).collect();
        let place = |at: u16| usize::from(at) % words.len();
        let (at, old) = (place(at), postcard::from_bytes::<u64>(words[place(at)]).unwrap_or(0));
        let run = |count: u8| at..words.len().min(at + usize::from(count % 64) + 1);
        let splice = |end: usize, new: &[u8]| [&words[..at], &[new], &words[end..]].concat().concat();
        match *self {
            Self::Small(value) => splice(at + 1, &varint(value.into())),
            Self::Add(step) => splice(at + 1, &varint(old.wrapping_add_signed(step.into()))),
            Self::FlipBit(bit) => splice(at + 1, &varint(old ^ (1 << (bit % 64)))),
            Self::Ones(bits) => splice(at + 1, &varint((u64::MAX >> (bits % 8 * 8)) - u64::from(bits >> 6))),
            Self::Number(number) => splice(at + 1, &postcard::to_allocvec(&number.0).unwrap()),
            Self::CopyFrom(other) => splice(at + 1, words[place(other)]),
            Self::Swap(other) => {
                let mut swapped = words.clone();
                swapped.swap(at, place(other));
                swapped.concat()
            }
            Self::Remove(count) => splice(run(count).end, &[]),
            Self::Repeat(count) => splice(at, &words[run(count)].concat()),
            Self::Insert(ref new) => splice(at, &new.0),
            Self::Cut => splice(words.len(), &[]),
        }
    }
}
