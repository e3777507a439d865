//! The transports that need no socket.

use std::time::Duration;

use tickback_net::*;

const MS: Duration = Duration::from_millis(1);
const COUNT: u32 = 20_000;

#[test]
fn memory_inbox_is_bounded() {
    let network = MemoryNetwork::new();
    let (mut a, mut b) = (network.join(), network.join());
    (0..5000).for_each(|_| a.send(b.id(), b"abc").unwrap());
    let received: Vec<_> = std::iter::from_fn(|| b.receive(&mut [0; 2]).unwrap()).collect();
    assert_eq!(received, vec![(a.id(), 2); 4096]);
}

/// Sends its own time in milliseconds, each millisecond. Returns each arrival's time and content.
fn arrivals(conditions: LinkConditions, seed: u64) -> Vec<(u32, u32)> {
    let network = MemoryNetwork::new();
    let (mut link, mut far) = (SimulatedLink::new(network.join(), conditions, seed).unwrap(), network.join());
    let (mut arrivals, mut buffer) = (Vec::new(), [0; 4]);
    for now in 0..COUNT + 200 {
        if now < COUNT {
            link.send(far.id(), &now.to_le_bytes()).unwrap();
        }
        while far.receive(&mut buffer).unwrap().is_some() {
            arrivals.push((now, u32::from_le_bytes(buffer)));
        }
        link.pass_time(MS);
    }
    arrivals
}

fn assert_share(count: usize, expected: f64) {
    let share = count as f64 / f64::from(COUNT);
    assert!((share - expected).abs() < expected * 0.15, "{share} is not about {expected}");
}

#[test]
fn link_delays_by_half_the_round_trip_give_or_take_the_jitter() {
    let arrivals = arrivals(LinkConditions::new().round_trip(100 * MS).jitter(20 * MS), 1);
    let delays = || arrivals.iter().map(|(now, sent)| now - sent);
    // An arrival is seen on the next whole millisecond.
    assert_eq!((arrivals.len(), delays().min(), delays().max()), (COUNT as usize, Some(31), Some(70)));
    assert_eq!(delays().sum::<u32>() / COUNT, 50);
}

#[test]
fn link_loses_its_share_singly_or_in_bursts() {
    // Each fresh draw ends a run of losses with chance 1 - loss, and one comes every `burst` datagrams.
    for burst in [1.0, 8.0] {
        let arrivals = arrivals(LinkConditions::new().loss(0.2).burst(burst), 2);
        let lost = COUNT as usize - arrivals.len();
        assert_share(lost, 0.2);
        let runs = arrivals.windows(2).filter(|pair| pair[1].1 > pair[0].1 + 1).count();
        assert!((lost as f64 / runs as f64 / (burst / 0.8) - 1.0).abs() < 0.15, "{lost} lost in {runs} runs");
    }
}

#[test]
fn link_repeats_reorders_and_corrupts_its_shares() {
    assert_share(arrivals(LinkConditions::new().duplication(0.1), 3).len() - COUNT as usize, 0.1);
    assert_share(
        arrivals(LinkConditions::new().reordering(0.1), 3).iter().filter(|(now, sent)| now > sent).count(),
        0.1,
    );
    let flips: Vec<_> = arrivals(LinkConditions::new().corruption(0.1), 3).iter().map(|(now, got)| now ^ got).collect();
    assert!(flips.iter().all(|flip| flip.count_ones() <= 1));
    assert_eq!(flips.iter().fold(0, |all, flip| all | flip), u32::MAX);
    assert_share(flips.iter().filter(|&&flip| flip != 0).count(), 0.1);
}

/// Sends datagrams of 97 bytes, which are 1,000 bits with headers, to two peers in turn: `count(now)` in each
/// millisecond. Returns each arrival's time, and its number in the order of sending.
fn narrow_arrivals(conditions: LinkConditions, count: impl Fn(u32) -> u32) -> Vec<(u32, u32)> {
    let network = MemoryNetwork::new();
    let mut link = SimulatedLink::new(network.join(), conditions, 6).unwrap();
    let (mut far, mut arrivals, mut sent, mut buffer) = ([network.join(), network.join()], Vec::new(), 0u32, [0; 4]);
    for now in 0..2000 {
        for _ in 0..count(now) {
            link.send(far[sent as usize % 2].id(), &[&sent.to_le_bytes()[..], &[0; 93]].concat()).unwrap();
            sent += 1;
        }
        for far in &mut far {
            while far.receive(&mut buffer).unwrap().is_some() {
                arrivals.push((now, u32::from_le_bytes(buffer)));
            }
        }
        link.pass_time(MS);
    }
    arrivals
}

#[test]
fn a_narrow_link_spaces_a_burst_out_and_drops_its_tail() {
    // A datagram takes 10 ms to leave and 20 ms to cross, and the queue holds four. An idle link saves up nothing.
    let narrow = LinkConditions::new().round_trip(40 * MS).bandwidth(100_000);
    let bursts = |now| if now == 0 || now == 500 { 10 } else { 0 };
    let expected = [(30, 0), (40, 1), (50, 2), (60, 3), (530, 10), (540, 11), (550, 12), (560, 13)];
    assert_eq!(narrow_arrivals(narrow.queue_bytes(500), bursts), expected);
    assert_eq!(narrow_arrivals(narrow.queue_bytes(499), bursts).len(), 6);
    assert_eq!(narrow_arrivals(narrow.queue_bytes(0), bursts), [(30, 0), (530, 10)]);
}

#[test]
fn an_overloaded_link_carries_its_bandwidth_and_delays_by_its_queue() {
    let arrivals = narrow_arrivals(LinkConditions::new().bandwidth(250_000).queue_bytes(5_000), |_| 1);
    // One leaves every 4 ms, and a full queue is 40,000 bits, or 160 ms.
    assert!(arrivals.iter().map(|&(now, _)| now).eq((4..2000).step_by(4)));
    assert!(arrivals[100..].iter().all(|(now, sent)| now - sent == 160));
}

#[test]
fn a_queue_does_not_change_which_datagrams_a_seed_loses() {
    let numbers = |conditions| narrow_arrivals(conditions, |_| 1).into_iter().map(|(_, sent)| sent).collect::<Vec<_>>();
    let lossy = LinkConditions::new().loss(0.5);
    let (wide, narrow) = (numbers(lossy), numbers(lossy.bandwidth(250_000).queue_bytes(500)));
    // Those that are lost took their share of the bandwidth first.
    assert!((200..300).contains(&narrow.len()), "{}", narrow.len());
    assert!(narrow.iter().all(|sent| wide.contains(sent)));
}

#[test]
fn link_refuses_no_bandwidth_and_a_vast_queue() {
    let refusal = |conditions| SimulatedLink::new(MemoryNetwork::new().join(), conditions, 0).unwrap_err().to_string();
    assert!(refusal(LinkConditions::new().bandwidth(0)).contains("bandwidth in bits a second is 0, outside 1 to"));
    assert!(refusal(LinkConditions::new().queue_bytes(usize::MAX)).contains("queue in bytes"));
}

#[test]
fn link_repeats_itself_for_a_seed() {
    let conditions = LinkConditions::new().jitter(20 * MS).loss(0.1);
    assert_eq!(arrivals(conditions, 4), arrivals(conditions, 4));
    assert_ne!(arrivals(conditions, 4), arrivals(conditions, 5));
}

#[test]
fn link_refuses_a_percentage_and_a_nan() {
    let refusal =
        |loss| SimulatedLink::new(MemoryNetwork::new().join(), LinkConditions::new().loss(loss), 0).unwrap_err();
    assert_eq!(refusal(5.0).to_string(), "the link's loss as a fraction is 5, outside 0 to 1");
    assert!(refusal(f64::NAN).to_string().contains("NaN"));
}
