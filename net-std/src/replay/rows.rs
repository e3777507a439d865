//! The inputs of consecutive frames, in memory and packed for a chunk.

use tickback::{InputLayout, Inputs};

use crate::input::RowCodec;

/// The most that the fixed parts of a chunk's rows may unpack to, as a multiple of the chunk's size. An unchanged row of
/// 2 KiB packs to one byte, so a writer pads up to this ratio, and a reader's memory stays proportional to the file.
const MAX_EXPANSION: usize = 16;

/// Rows of one layout, end to end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    /// `None` until the first row.
    layout: Option<InputLayout>,
    len: usize,
    bytes: Vec<u8>,
    /// For each row that has commands: its index, and the size of all commands up to and including its own.
    commands: Vec<(usize, usize)>,
}

impl Rows {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub(super) fn size_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn get(&self, index: usize) -> Option<Inputs<'_>> {
        let layout = self.layout.filter(|_| index < self.len)?;
        Inputs::from_bytes(layout, &self.bytes[self.start(index)..self.start(index + 1)]).ok()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Inputs<'_>> {
        (0..self.len).filter_map(|index| self.get(index))
    }

    pub(crate) fn push(&mut self, inputs: Inputs) {
        debug_assert!(self.is_empty() || self.layout == Some(inputs.layout()));
        let fixed_bytes = inputs.layout().fixed_bytes();
        self.bytes.extend(inputs.as_bytes());
        if inputs.as_bytes().len() > fixed_bytes {
            self.commands.push((self.len, self.bytes.len() - (self.len + 1) * fixed_bytes));
        }
        (self.layout, self.len) = (Some(inputs.layout()), self.len + 1);
    }

    /// Keeps the first `len` rows, and the room of the others.
    pub(crate) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.bytes.truncate(self.start(self.len));
        self.commands.truncate(self.commands_before(self.len));
    }

    /// As `clone_from`, and reuses its room.
    pub(super) fn copy_from(&mut self, other: &Self) {
        (self.layout, self.len) = (other.layout, other.len);
        self.bytes.clone_from(&other.bytes);
        self.commands.clone_from(&other.commands);
    }

    fn commands_before(&self, index: usize) -> usize {
        self.commands.partition_point(|&(row, _)| row < index)
    }

    fn start(&self, index: usize) -> usize {
        let commands = self.commands[..self.commands_before(index)].last().map_or(0, |&(_, bytes)| bytes);
        index * self.layout.map_or(0, InputLayout::fixed_bytes) + commands
    }

    /// The number of rows as a varint, the rows from a fresh [`RowCodec`], and zeros up to [`MAX_EXPANSION`].
    pub(super) fn pack(&self) -> Vec<u8> {
        let mut packed = postcard::to_allocvec(&(self.len as u32)).expect("a vector grows to hold a number");
        if let Some(layout) = self.layout {
            let mut codec = RowCodec::new(layout);
            self.iter().for_each(|inputs| codec.write(inputs, &mut packed));
            packed.resize(packed.len().max((self.len * layout.fixed_bytes()).div_ceil(MAX_EXPANSION)), 0);
        }
        packed
    }

    /// Undoes [`pack`](Self::pack).
    pub(super) fn unpack(layout: InputLayout, packed: &[u8]) -> Option<Self> {
        let (len, mut rest) = postcard::take_from_bytes::<u32>(packed).ok()?;
        let padded_len = (len as usize).checked_mul(layout.fixed_bytes())?.div_ceil(MAX_EXPANSION);
        if packed.len() < padded_len {
            return None;
        }
        let (mut codec, mut rows) = (RowCodec::new(layout), Self::default());
        for _ in 0..len {
            rows.push(codec.read(&mut rest).ok()?.inputs());
        }
        let is_padding = packed.len() == padded_len && rest.iter().all(|&byte| byte == 0);
        (rest.is_empty() || is_padding).then_some(rows)
    }
}

impl<'a> Extend<Inputs<'a>> for Rows {
    fn extend<I: IntoIterator<Item = Inputs<'a>>>(&mut self, rows: I) {
        rows.into_iter().for_each(|inputs| self.push(inputs));
    }
}
