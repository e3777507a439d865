//! A row of bytes, written as its differences from the row before.
//!
//! A patch is a series of runs, and then a zero. A run is a varint that says how many bytes to skip and how many, one to
//! four, follow; then those bytes. A row that has not changed takes one byte, and a short change one more than itself.

const RUN_BITS: u32 = 2;
const MAX_RUN: usize = 1 << RUN_BITS;

/// Why [`read`] gave no row.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    CutShort,
    Malformed,
}

/// The most that a patch of a row of up to 32 bytes takes.
pub(crate) const fn longest(row_bytes: usize) -> usize {
    row_bytes + row_bytes.div_ceil(MAX_RUN) + 1
}

/// Adds the patch that turns `old` into `new`, which is as long.
pub(crate) fn write(old: &[u8], new: &[u8], out: &mut Vec<u8>) {
    let differs = |index: &usize| old[*index] != new[*index];
    let mut done = 0;
    while let Some(start) = (done..new.len()).find(differs) {
        let last = (start..new.len().min(start + MAX_RUN)).rfind(differs).unwrap_or(start);
        let token = ((start - done) << RUN_BITS | (last - start)) as u32 + 1;
        out.extend(postcard::to_slice(&token, &mut [0; 5]).map_or(&[][..], |bytes| bytes));
        out.extend(&new[start..=last]);
        done = last + 1;
    }
    out.push(0);
}

/// Applies the patch at the start of `bytes` to `row`, and returns the rest. After an error, `row` is spoilt.
pub(crate) fn read<'a>(mut bytes: &'a [u8], mut row: &mut [u8]) -> Result<&'a [u8], Unreadable> {
    loop {
        let (token, rest) = postcard::take_from_bytes::<u32>(bytes).map_err(|error| match error {
            postcard::Error::DeserializeUnexpectedEnd => Unreadable::CutShort,
            _ => Unreadable::Malformed,
        })?;
        let Some(token) = (token as usize).checked_sub(1) else { return Ok(rest) };
        let (skip, len) = (token >> RUN_BITS, token % MAX_RUN + 1);
        let target = row.split_off_mut(..skip + len).ok_or(Unreadable::Malformed)?;
        let (run, rest) = rest.split_at_checked(len).ok_or(Unreadable::CutShort)?;
        target[skip..].copy_from_slice(run);
        bytes = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_the_new_row_and_any_prefix_of_it_is_cut_short() {
        let mut rng = tickback::Rng::new(1);
        for round in 0..2000 {
            let len = if round % 2 == 0 { round / 2 % 33 } else { 600 };
            let rarity = 1 << (round % 7);
            let new: Vec<u8> = (0..len).map(|_| u8::from(rng.next_u32().is_multiple_of(rarity))).collect();
            let (mut row, mut patch) = (vec![0; len], Vec::new());
            write(&row, &new, &mut patch);
            assert!(len > 32 || patch.len() <= longest(len));
            let cut = rng.next_u32() as usize % patch.len();
            assert_eq!(read(&patch[..cut], &mut row.clone()), Err(Unreadable::CutShort));
            assert_eq!(read(&patch, &mut row), Ok(&[][..]));
            assert_eq!(row, new);
        }
    }

    #[test]
    fn a_run_past_the_end_of_the_row_is_malformed() {
        assert_eq!(read(&[(1 << RUN_BITS | 1) + 1, 7, 7, 0], &mut [0; 2]), Err(Unreadable::Malformed));
    }
}
