//! Notices that wait to be polled.

use std::collections::VecDeque;

use crate::Notice;

/// Other machines can cause notices at will, so a game that does not poll them keeps only the latest.
const MAX_NOTICES: usize = 65_536;

#[derive(Default)]
pub(crate) struct Notices {
    waiting: VecDeque<Notice>,
    missed: u64,
}

impl Notices {
    pub(crate) fn push(&mut self, notice: Notice) {
        if self.waiting.len() == MAX_NOTICES {
            self.waiting.pop_front();
            self.missed += 1;
        }
        self.waiting.push_back(notice);
    }

    pub(crate) fn pop(&mut self) -> Option<Notice> {
        match std::mem::take(&mut self.missed) {
            0 => self.waiting.pop_front(),
            count => Some(Notice::Missed { count }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_that_are_forgotten_are_counted_in_their_place() {
        let (mut notices, taken) = (Notices::default(), |frame| Notice::SeatTaken { seat: 0, frame });
        (0..65_539).for_each(|frame| notices.push(taken(frame)));
        let expected = [Notice::Missed { count: 3 }].into_iter().chain((3..65_539).map(taken));
        assert!(std::iter::from_fn(|| notices.pop()).eq(expected));
    }
}
