//! What a random match must come to, judged by the network's record and the faults, and not by what a machine believes.

use std::ops::Range;
use std::time::Duration;

use tickback_net::*;

use crate::network::*;
use crate::rig::*;
use crate::story::*;

/// The defaults of `SessionSettings::connect_timeout` and `ClientSettings::timeout`.
fn time_out(mode: Mode) -> Duration {
    if mode == Mode::Peers { 30 * SECOND } else { 10 * SECOND }
}

/// The longest pause between attempts to rejoin, 16 s, and time for a snapshot.
const RECOVERY: Duration = Duration::from_secs(25);
/// Time for a handshake, or for a new address to become known. Faults closer than this count as one outage.
const SETTLING: Duration = Duration::from_secs(3);

/// Checks the status of a machine that has just ended. No story has a desync, another build, a full server or a call
/// to `leave`, so the statuses for those are never true.
/// `ended_at` is when the first machine reached its last frame.
pub(crate) fn assert_cause_is_true(rig: &Rig, index: usize, ended_at: Option<Duration>) {
    let (machine, mode) = (&rig.machines[index], rig.plan.mode);
    match machine.status {
        Status::Finished => {}
        Status::TimedOut { peer, .. } => {
            let other = host_of(peer);
            let is_counterpart = match mode {
                Mode::Peers => rig.machines.get(other).is_some_and(|other| other.seat.is_some()),
                Mode::Server => other == rig.hub(),
            };
            assert!(is_counterpart && other != index, "machine {index} names {peer}, which it does not depend on");
            let silence = rig.network().longest_silence(index, other);
            // Its clock may be fast, and it notices an answer only on an update.
            // One that went in the middle of a handshake has answered, but has never been connected.
            let has_gone_unmet = rig.machines[other].status.is_over() && machine.frame() == 0;
            let is_true = silence >= time_out(mode) * 9 / 10 || has_gone_unmet;
            assert!(is_true, "machine {index} timed out on {peer}, which always answered within {silence:?}");
        }
        Status::Unconfirmed { seat, .. } if mode == Mode::Peers => {
            let missing = rig.machine_in(seat).filter(|&missing| missing != index);
            let missing = missing.unwrap_or_else(|| panic!("machine {index} misses seat {seat}, which no other holds"));
            let others =
                (0..rig.machines.len()).filter(|&other| other != missing && rig.machines[other].seat.is_some());
            let silence = others.map(|other| rig.network().longest_silence(other, missing)).max().unwrap();
            // A change of roster drops a member after three eighths of `timeout`, at the soonest.
            assert!(
                silence >= 700 * MS,
                "machine {index} misses seat {seat}, which always answered within {silence:?}"
            );
            let waited = ended_at.map(|at| rig.now - at);
            assert!(waited >= Some(9 * SECOND), "machine {index} gave up {waited:?} after the end");
        }
        status => panic!("machine {index} ended in {status:?}, for which this run gave no cause"),
    }
}

/// Whether every fault healed well before `end`, and left every machine reachable. Each incident that began comes with
/// its span, which ends at `Duration::MAX` if it did not heal.
pub(crate) fn all_must_finish(mode: Mode, mut incidents: Vec<(&Incident, Range<Duration>)>, end: Duration) -> bool {
    if incidents.iter().any(|(_, span)| span.end.saturating_add(RECOVERY) > end) {
        return false;
    }
    incidents.sort_by_key(|(_, span)| span.start);
    // The first machines shake hands from the start.
    let (mut outage, mut has_handshake, mut movers) = (Duration::ZERO..Duration::ZERO, true, Vec::new());
    incidents.into_iter().all(|(incident, span)| {
        if span.start > outage.end + SETTLING {
            (outage, has_handshake, movers) = (span.clone(), false, Vec::new());
        }
        outage.end = outage.end.max(span.end);
        match incident.what {
            Happening::Join(_) => has_handshake = true,
            Happening::Move => movers.push(incident.machine),
            _ => {}
        }
        // Two peers that both move before either has heard from the other have no address left to try.
        let both_moved = mode == Mode::Peers && movers.iter().any(|&mover| mover != movers[0]);
        let moved_in_handshake = has_handshake && !movers.is_empty();
        outage.end - outage.start <= time_out(mode) * 8 / 10 && !both_moved && !moved_in_handshake
    })
}
