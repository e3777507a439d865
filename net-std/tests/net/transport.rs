use std::net::UdpSocket;
use std::time::{Duration, Instant};

use tickback_net::*;

const MS: Duration = Duration::from_millis(1);
const COUNT: u32 = 20_000;

fn wait_for(transport: &mut impl Transport) -> (PeerId, Vec<u8>) {
    let (start, mut buffer) = (Instant::now(), [0; 64]);
    loop {
        if let Some((from, len)) = transport.receive(&mut buffer).unwrap() {
            return (from, buffer[..len].to_vec());
        }
        assert!(start.elapsed() < Duration::from_secs(10), "nothing arrived");
        std::thread::sleep(MS);
    }
}

#[test]
fn udp_carries_datagrams_between_peers_and_drops_those_of_strangers() {
    for loopback in ["127.0.0.1:0", "[::1]:0"] {
        let Ok(stranger) = UdpSocket::bind(loopback) else {
            assert!(loopback.starts_with('['), "no IPv4 loopback");
            eprintln!("this machine has no IPv6 loopback");
            continue;
        };
        let [mut a, mut b] = [(); 2].map(|()| UdpTransport::bind(loopback).unwrap());
        let (to_b, to_a) = (a.add_peer(b.local_addr().unwrap()), b.add_peer(a.local_addr().unwrap()));
        assert_eq!(a.add_peer(b.local_addr().unwrap()), to_b);
        stranger.send_to(b"noise", b.local_addr().unwrap()).unwrap();
        a.send(to_b, b"ping").unwrap();
        assert_eq!(wait_for(&mut b), (to_a, b"ping".to_vec()));
        b.send(to_a, b"pong").unwrap();
        assert_eq!(wait_for(&mut a), (to_b, b"pong".to_vec()));
        assert_eq!(a.send(PeerId(9), b"").unwrap_err().to_string(), "peer 9 is not known to this transport");
    }
}

#[test]
fn a_listener_answers_a_wrapped_transport_that_was_given_its_address_later() {
    // The second is an IPv6 socket that speaks IPv4, as a dual-stack one does.
    for loopback in ["127.0.0.1:0", "[::ffff:127.0.0.1]:0"] {
        let Ok(mut listener) = UdpListener::bind(loopback) else {
            assert!(loopback.starts_with('['), "no IPv4 loopback");
            eprintln!("this machine has no IPv6 sockets");
            continue;
        };
        let udp = UdpTransport::bind("127.0.0.1:0").unwrap();
        let mut link = SimulatedLink::new(udp, LinkConditions::new(), 0).unwrap();
        let server = link.inner_mut().add_peer(([127, 0, 0, 1], listener.local_addr().unwrap().port()).into());
        link.send(server, b"knock").unwrap();
        link.pass_time(MS);

        let (client, heard) = wait_for(&mut listener);
        assert_eq!((listener.peer_addr(client), &heard[..]), (link.inner().local_addr().ok(), &b"knock"[..]));
        listener.send(client, b"welcome").unwrap();
        assert_eq!(wait_for(&mut link), (server, b"welcome".to_vec()));
    }
}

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
