//! A value as postcard bytes. Hash maps and hash sets are sorted, so that equal values give equal bytes.

use serde::Serialize;

use super::FieldError;
use super::sink::{Done, Sink};
use super::token::{Kind, Token};
use super::walk::walk;
#[cfg(feature = "alloc")]
use super::{order::Order, sink::Group};

/// Writes `value` and returns its length. If that is more than `out` holds, `out` may hold anything.
pub(crate) fn write(root: &str, value: &(impl Serialize + ?Sized), out: &mut [u8]) -> Result<usize, FieldError> {
    let mut writer = Writer {
        out,
        len: 0,
        #[cfg(feature = "alloc")]
        bounds: alloc::vec::Vec::new(),
    };
    walk::<dyn Sink, _>(&mut writer, root, value).map(|()| writer.len)
}

struct Writer<'a> {
    out: &'a mut [u8],
    len: usize,
    /// Where the entries of each open group start and end, outermost group first.
    #[cfg(feature = "alloc")]
    bounds: alloc::vec::Vec<usize>,
}

impl Sink for Writer<'_> {
    fn token(&mut self, _: u64, _: Kind, token: Token) -> Done {
        let mut buffer = [0; _];
        let bytes = token.bytes(&mut buffer);
        let end = self.len.saturating_add(bytes.len());
        if let Some(room) = self.out.get_mut(self.len..end) {
            room.copy_from_slice(bytes);
        }
        self.len = end;
        Ok(())
    }

    #[cfg(feature = "alloc")]
    fn begin_group(&mut self, order: Order) -> Option<Group> {
        (order == Order::Arbitrary).then(|| {
            self.bounds.push(self.len);
            Group { outer: self.bounds.len() as u64 - 1, sum: 0 }
        })
    }

    #[cfg(feature = "alloc")]
    fn end_entry(&mut self, _: &mut Group) {
        self.bounds.push(self.len);
    }

    /// An entry starts with its key, and no key's encoding is the start of another's, so this sorts by key.
    #[cfg(feature = "alloc")]
    fn end_group(&mut self, group: Group) {
        let bounds = &self.bounds[group.outer as usize..];
        if self.len <= self.out.len() {
            let mut entries: alloc::vec::Vec<_> = bounds.windows(2).map(|ends| &self.out[ends[0]..ends[1]]).collect();
            entries.sort_unstable();
            let sorted = entries.concat();
            self.out[bounds[0]..self.len].copy_from_slice(&sorted);
        }
        self.bounds.truncate(group.outer as usize);
    }
}
