//! Forged rows of inputs with commands, which no example game has: on their own, and packed in either version of a replay.

use arbitrary::Arbitrary;
use tickback::{InputLayout, InputRow, Inputs};
use tickback_net::replay::Replay;

use super::edit::Edits;
use super::seal::join_chunks;

/// Two seats with an input byte each, which both give a command of up to four bytes. The packed forms add a second row.
const ROW: [u8; 15] = [0b11, 7, 9, 1, 2, 0, 1, 2, 2, 4, 0, 3, 4, 5, 6];
const VERSION_1: [u8; 18] = [0x3f, 0b11, 7, 9, 3, 1, 2, 0x1f, 5, 3, 4, 5, 6, 0x38, 0, 0, 0, 0];
const VERSION_2: [u8; 21] = [2, 6, 0b11, 7, 9, 1, 12, 1, 2, 0, 1, 2, 2, 4, 0, 3, 4, 5, 6, 11, 8];

#[derive(Arbitrary, Debug)]
pub(super) struct RowsForgery {
    form: Form,
    /// Seats, input size and command size in place of the real ones.
    sizes: Option<(u8, u8, u16)>,
    edits: Edits,
}

#[derive(Arbitrary, Debug)]
enum Form {
    Row,
    Version1,
    Version2,
}

impl RowsForgery {
    pub(super) fn check(&self) -> bool {
        let sizes = self.sizes.map_or((2, 1, 4), |(seats, input, command)| (seats % 66, input % 34, command % 4098));
        let (version, packed) = match self.form {
            Form::Version1 => (1, self.edits.apply(&VERSION_1)),
            Form::Version2 => (2, self.edits.apply(&VERSION_2)),
            Form::Row => {
                let layout = InputLayout::new(sizes.0.into(), sizes.1.into());
                let (layout, row) = (layout.and_then(|it| it.with_commands(sizes.2.into())), self.edits.apply(&ROW));
                return layout.and_then(|layout| Inputs::from_bytes(layout, &row)).map(assert_canonical).is_ok();
            }
        };
        let chunks = [
            postcard::to_allocvec(&(0u8, "", "", 0u8, 0u8, "", 0u8, 60u8, sizes, "")),
            postcard::to_allocvec(&(3u8, 0u8, "")),
            postcard::to_allocvec(&(1u8, 0u8, &packed[..])),
        ];
        let file = join_chunks(&[b'T', b'B', b'K', b'R', version, 0], &chunks.map(Result::unwrap));
        let Ok(replay) = Replay::from_bytes(&file) else { return false };
        let rows = (0..replay.last_frame()).map(|frame| replay.inputs(frame).expect("every frame has inputs"));
        let unpacked: usize = rows.inspect(|&row| assert_canonical(row)).map(|row| row.layout().fixed_bytes()).sum();
        assert!(unpacked <= 16 * packed.len(), "{} bytes unpacked to {unpacked}", packed.len());
        unpacked > 0
    }
}

/// Commands that were accepted have the one encoding that building them afresh gives.
fn assert_canonical(inputs: Inputs) {
    let (mut row, fixed) = (InputRow::new(inputs.layout()), inputs.layout().fixed_bytes());
    for seat in (0..inputs.seats()).rev() {
        row.set_command_bytes(seat, inputs.command_bytes(seat)).unwrap();
        row.set(seat, inputs.bytes(seat)).unwrap();
    }
    assert_eq!(row.inputs().as_bytes()[fixed..], inputs.as_bytes()[fixed..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forged_rows_of_each_form_are_both_accepted_and_refused() {
        let mut outcomes = [[0; 2]; 3];
        for forgery in (0..20_000).map(|seed| crate::sample::<RowsForgery>(seed, 60)) {
            let accepted = forgery.check();
            outcomes[forgery.form as usize][usize::from(accepted)] += 1;
        }
        assert!(outcomes.as_flattened().iter().all(|&count| count >= 300), "{outcomes:?}");
    }
}
