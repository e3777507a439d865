//! The one encoding of rows of inputs, on the wire and in replays: each row as its differences from the row before.
//!
//! A row starts with a part of fixed size, and its commands follow. It is written as a series of varint tokens:
//!
//! | token | means |
//! |---|---|
//! | 0 | The row ends, with no commands. |
//! | 1 | The row ends with its commands: a varint length, and that many bytes. |
//! | 2 + 8 × skip + 2 × (length - 1) + last | A run: `skip` bytes stay, and the next one to four follow. |
//!
//! A run whose `last` is 1 also ends the row, with no commands.
//! A row that has not changed takes one byte, and a short change one more than itself.

use tickback::{InputLayout, Inputs, MAX_COMMAND_BYTES};

const END: usize = 0;
const END_WITH_COMMANDS: usize = 1;
const FIRST_RUN: usize = 2;
const MAX_RUN: usize = 4;
/// More than a row spends on saying whose a command is, and how long.
const COMMAND_OVERHEAD: usize = 8;

/// One frame's inputs, owned.
#[derive(Clone)]
pub(crate) struct Row {
    layout: InputLayout,
    bytes: Box<[u8]>,
}

impl Row {
    pub(crate) fn inputs(&self) -> Inputs<'_> {
        Inputs::from_bytes(self.layout, &self.bytes).expect("a row is checked when it is made")
    }
}

impl From<Inputs<'_>> for Row {
    fn from(inputs: Inputs) -> Self {
        Self { layout: inputs.layout(), bytes: inputs.as_bytes().into() }
    }
}

/// Why [`RowCodec::read`] gave no row.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    CutShort,
    Malformed,
}

/// One end of a run of rows. It remembers the fixed part of the last.
#[derive(Clone)]
pub(crate) struct RowCodec {
    layout: InputLayout,
    last: Box<[u8]>,
}

impl RowCodec {
    /// The row before the first counts as zeros.
    pub(crate) fn new(layout: InputLayout) -> Self {
        Self { layout, last: vec![0; layout.fixed_bytes()].into() }
    }

    /// Goes on after `row`.
    pub(crate) fn after(row: Inputs) -> Self {
        Self { layout: row.layout(), last: row.as_bytes()[..row.layout().fixed_bytes()].into() }
    }

    /// The last row, less its commands.
    pub(crate) fn last(&self) -> Inputs<'_> {
        Inputs::from_bytes(self.layout, &self.last).expect("any fixed part is a row")
    }

    /// Appends the next row, which must have this codec's layout.
    pub(crate) fn write(&mut self, inputs: Inputs, out: &mut Vec<u8>) {
        debug_assert_eq!(inputs.layout(), self.layout);
        let (fixed, commands) = inputs.as_bytes().split_at(self.last.len());
        let differs = |index: &usize| self.last[*index] != fixed[*index];
        let (mut done, mut next) = (0, (0..fixed.len()).find(differs));
        if next.is_none() && commands.is_empty() {
            write_varint(END, out);
        }
        while let Some(start) = next {
            let end = (start..fixed.len().min(start + MAX_RUN)).rfind(differs).unwrap_or(start) + 1;
            next = (end..fixed.len()).find(differs);
            let (run, is_last) = ((start - done) * MAX_RUN + (end - start - 1), next.is_none() && commands.is_empty());
            write_varint(FIRST_RUN + 2 * run + usize::from(is_last), out);
            out.extend(&fixed[start..end]);
            done = end;
        }
        if !commands.is_empty() {
            write_varint(END_WITH_COMMANDS, out);
            write_varint(commands.len(), out);
            out.extend(commands);
        }
        self.last.copy_from_slice(fixed);
    }

    /// Takes the next row off the front of `bytes`. An error changes nothing.
    pub(crate) fn read(&mut self, bytes: &mut &[u8]) -> Result<Row, Unreadable> {
        let (mut rest, mut row) = (*bytes, self.last.to_vec());
        let commands = apply_runs(&mut rest, &mut row)?;
        if commands > self.layout.seats() * (MAX_COMMAND_BYTES + COMMAND_OVERHEAD) {
            return Err(Unreadable::Malformed);
        }
        row.extend(rest.split_off(..commands).ok_or(Unreadable::CutShort)?);
        Inputs::from_bytes(self.layout, &row).map_err(|_| Unreadable::Malformed)?;
        self.last.copy_from_slice(&row[..self.layout.fixed_bytes()]);
        *bytes = rest;
        Ok(Row { layout: self.layout, bytes: row.into() })
    }

    /// Like [`read`](Self::read), without allocating, for a row that may have no commands. An error spoils the codec.
    pub(crate) fn read_fixed(&mut self, bytes: &mut &[u8]) -> Result<Inputs<'_>, Unreadable> {
        if apply_runs(bytes, &mut self.last)? == 0 { Ok(self.last()) } else { Err(Unreadable::Malformed) }
    }
}

/// Changes `fixed` by one row's runs, and gives the length of the commands that follow them.
fn apply_runs(bytes: &mut &[u8], fixed: &mut [u8]) -> Result<usize, Unreadable> {
    let mut done = 0;
    loop {
        let (run, is_last) = match read_varint(bytes)? {
            END => return Ok(0),
            END_WITH_COMMANDS => return read_varint(bytes),
            token => ((token - FIRST_RUN) / 2, (token - FIRST_RUN) % 2 == 1),
        };
        let (start, len) = (done + run / MAX_RUN, run % MAX_RUN + 1);
        let target = fixed.get_mut(start..start + len).ok_or(Unreadable::Malformed)?;
        target.copy_from_slice(bytes.split_off(..len).ok_or(Unreadable::CutShort)?);
        if is_last {
            return Ok(0);
        }
        done = start + len;
    }
}

fn write_varint(value: usize, out: &mut Vec<u8>) {
    debug_assert!(u32::try_from(value).is_ok());
    out.extend(postcard::to_slice(&(value as u32), &mut [0; 5]).map_or(&[][..], |bytes| bytes));
}

fn read_varint(bytes: &mut &[u8]) -> Result<usize, Unreadable> {
    let (value, rest) = postcard::take_from_bytes::<u32>(bytes).map_err(|error| match error {
        postcard::Error::DeserializeUnexpectedEnd => Unreadable::CutShort,
        _ => Unreadable::Malformed,
    })?;
    *bytes = rest;
    Ok(value as usize)
}

#[cfg(test)]
mod tests {
    use tickback::{InputRow, Rng};

    use super::*;

    #[test]
    fn rows_come_back_as_they_were_and_any_prefix_of_one_is_cut_short() {
        let (mut rng, layout) = (Rng::new(1), InputLayout::new(40, 9).unwrap().with_commands(300).unwrap());
        let (mut writer, mut reader, mut row) = (RowCodec::new(layout), RowCodec::new(layout), InputRow::new(layout));
        for round in 0..2000 {
            for seat in (0..40).filter(|seat| (round + seat) % (1 + round % 50) == 0) {
                let input: [u8; 9] = std::array::from_fn(|_| rng.below(3) as u8);
                row.set(seat, (rng.below(8) > 0).then_some(&input)).unwrap();
                let command = vec![seat as u8; rng.below(301) as usize];
                row.set_command_bytes(seat, (rng.below(20) == 0).then_some(&command)).unwrap();
            }
            let mut bytes = Vec::new();
            writer.write(row.inputs(), &mut bytes);
            let cut = rng.below(bytes.len() as u32) as usize;
            assert_eq!(reader.read(&mut &bytes[..cut]).err(), Some(Unreadable::CutShort));
            let mut rest = &bytes[..];
            assert!(reader.read(&mut rest).unwrap().inputs() == row.inputs() && rest.is_empty());
        }
    }

    #[test]
    fn a_run_past_the_end_of_the_row_is_malformed() {
        // One byte is skipped, and two follow, in a row of two.
        let mut codec = RowCodec::new(InputLayout::new(1, 1).unwrap());
        assert_eq!(codec.read(&mut &[2 + 8 + 2 + 1, 7, 7][..]).err(), Some(Unreadable::Malformed));
    }
}
