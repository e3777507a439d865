//! Makes sure that at most one result of a match is `Finished`, by dynamic linear voting (Yeger Lotem, Keidar and
//! Dolev, "Dynamic voting for consistent primary components", 1997).
//!
//! Every group plays on, but only a *quorum* may finish. The first roster is one. A later view is one if it holds more
//! than half the seats of the last, or half with the lowest seat, so players may drop out one by one.
//!
//! 1. On taking a view, the members exchange [`Ballot`]s: the last quorum that each knows to have formed, and the later
//!    ones that it *attempted*, which others may have seen formed.
//! 2. A member that finds the view to outvote all of those attempts it, and says so. When all have, it is formed.
//! 3. At the end of the match, a member that has attempted its view *locks*: from then on it gives up its timeline only
//!    for one that was locked no earlier. When all members have locked on one checkpoint, that is the result.
//!
//! The next quorum contains a machine of that one, and so has the same result. Its other members lock before they say
//! that they have attempted it, so the same holds for the one after.

use serde::{Deserialize, Serialize};
use tracing::debug;

use super::mesh::Mesh;
use super::roster::{Term, View};
use super::wire::Message;
use crate::input::Seats;

/// What one machine knows of a match's quorums.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ballot {
    formed: Option<View>,
    attempts: Vec<View>,
    /// The first quorum that this program attempted. It has no say in an earlier one, even if its seat had: the program
    /// that it replaces may have voted otherwise.
    since: Option<Term>,
    /// This machine was stopped, so its seat's rival has very likely played on. It does not break a tie.
    pub(super) abstains: bool,
}

/// A ballot, with the seats of the machine that cast it.
struct Vote<'a> {
    seats: Seats,
    ballot: &'a Ballot,
    has_resigned: bool,
}

#[derive(Default)]
pub(super) struct Quorum {
    pub(super) ballot: Ballot,
    pub(super) lock: Option<Term>,
}

impl Quorum {
    /// The match begins with `view`.
    pub(super) fn found(&mut self, view: View) {
        self.ballot = Ballot { formed: Some(view), since: Some(view.term()), ..Ballot::default() };
    }

    pub(super) fn has_attempted(&self, view: View) -> bool {
        self.ballot.formed == Some(view) || self.ballot.attempts.contains(&view)
    }

    /// The seats whose word a group with this roster is likely to lack.
    pub(super) fn missing(&self, roster: Seats) -> Seats {
        self.ballot.formed.iter().chain(&self.ballot.attempts).map(|view| view.roster - roster).collect()
    }

    /// Takes the next step towards making `view` the quorum.
    pub(super) fn update<T>(&mut self, view: View, mesh: &mut Mesh<T>) {
        let round = mesh.round;
        for peer in mesh.members_mut(view.roster).filter(|peer| peer.standing.sent_ballot != Some(view)) {
            let is_sent = peer.queue(round, &Message::Ballot { view, ballot: self.ballot.clone() });
            peer.standing.sent_ballot = is_sent.then_some(view);
        }
        if !self.has_attempted(view) {
            self.attempt(view, mesh);
        }
        let all_have_attempted =
            || mesh.members(view.roster).all(|peer| peer.progress(round, view).is_some_and(|it| it.has_attempted));
        if self.ballot.attempts.contains(&view) && all_have_attempted() {
            debug!(?view, "this group is the quorum");
            (self.ballot.formed, mesh.substituted) = (Some(view), Seats::NONE);
            self.ballot.attempts.clear();
        }
    }

    fn attempt<T>(&mut self, view: View, mesh: &Mesh<T>) {
        let mut votes = vec![Vote { seats: mesh.own, ballot: &self.ballot, has_resigned: false }];
        for peer in mesh.peers() {
            let ballot = match (view.roster.includes(peer.seats), &peer.standing.ballot, &peer.standing.resignation) {
                (true, Some((theirs, ballot)), _) if *theirs == view => ballot,
                (true, ..) => return,
                (false, _, Some(ballot)) => ballot,
                (false, ..) => continue,
            };
            votes.push(Vote { seats: peer.seats, ballot, has_resigned: !view.roster.includes(peer.seats) });
        }
        let Some(formed) = votes.iter().filter_map(|vote| vote.ballot.formed).max_by_key(|view| view.term()) else {
            return;
        };
        let is_open = |attempt: &View| attempt.term() >= formed.term();
        let mut rivals =
            votes.iter().flat_map(|vote| vote.ballot.attempts.iter().copied()).filter(is_open).chain([formed]);
        // A restarted program has no vote, but if every seat is here or has resigned, then nobody is elsewhere. The
        // seats of the last known quorum would not do: that program may have passed its vote on to any other.
        let accounted_for = votes.iter().map(|vote| vote.seats).collect::<Seats>() - mesh.substituted;
        if rivals.all(|earlier| accounted_for.includes(earlier.roster | mesh.seats()) || outvotes(&votes, earlier)) {
            self.ballot.attempts.retain(is_open);
            self.ballot.attempts.push(view);
            (self.ballot.formed, self.ballot.since) = (Some(formed), self.ballot.since.or(Some(view.term())));
        }
    }
}

/// Whether no other group can also succeed `earlier`. Those who have resigned count for neither side.
fn outvotes(votes: &[Vote], earlier: View) -> bool {
    let seats_of = |test: &dyn Fn(&Vote) -> bool| {
        earlier.roster & votes.iter().filter(|vote| test(vote)).map(|vote| vote.seats).collect()
    };
    let remembers = |vote: &Vote| vote.ballot.since.is_some_and(|since| since <= earlier.term());
    let electorate = earlier.roster - seats_of(&|vote| vote.has_resigned && remembers(vote));
    let voters = seats_of(&|vote| !vote.has_resigned && remembers(vote));
    let breaks_tie = (voters - seats_of(&|vote| vote.ballot.abstains)).has(electorate.lowest());
    2 * voters.len() + usize::from(breaks_tie) > electorate.len()
}
