//! Brief events beside the state.

use tickback::stream::*;

use crate::link::*;

fn link(budget: Budget, weather: Weather) -> Link {
    Link::new(Schema::new(&[]), budget, weather)
}

#[test]
fn reliable_announcements_arrive_once_and_in_order_even_when_their_numbers_wrap() {
    let (mut link, mut sent) = (link(AMPLE.datagram(256), STORM), Vec::new());
    while sent.len() < 70_000 {
        let bytes = sent.len().to_le_bytes()[..sent.len() % 5].to_vec();
        if link.sender.announce(link.now, &bytes, Delivery::Reliable).is_ok() {
            sent.push((link.now, bytes));
        } else {
            link.scene.begin(link.now, 60, false).unwrap();
            link.update();
        }
    }
    (0..200).for_each(|_| _ = link.update());
    assert!(link.announcements == sent);
}

#[test]
fn unreliable_announcements_arrive_at_most_once_and_are_not_sent_again() {
    let mut link = link(AMPLE, Weather { duplication: 50, ..STORM });
    for tick in 0..1000 {
        link.sender.announce(tick, b"spark", Delivery::Unreliable).unwrap();
        link.update();
    }
    let mut ticks: Vec<_> = link.announcements.iter().map(|(tick, _)| *tick).collect();
    ticks.sort();
    assert!(ticks.windows(2).all(|pair| pair[0] < pair[1]));
    // Half go once and half twice, each with a 30% loss: 1 - (0.3 + 0.09) / 2 arrive.
    assert!((760..850).contains(&ticks.len()), "{}", ticks.len());
}

#[test]
fn an_unreliable_announcement_that_finds_no_room_goes_stale_and_a_reliable_one_waits() {
    let mut link = link(Budget::per_update(25), CALM);
    link.sender.announce(1, &[1; 40], Delivery::Unreliable).unwrap();
    link.sender.announce(2, &[2; 40], Delivery::Reliable).unwrap();
    (0..100).for_each(|_| _ = link.update());
    assert_eq!(link.announcements, [(2, vec![2; 40])]);
}

#[test]
fn a_long_announcement_and_a_full_queue_are_refused_and_nothing_queued_is_lost() {
    let mut link = link(AMPLE, CALM);
    let long = link.sender.announce(0, &[0; 65], Delivery::Reliable).unwrap_err();
    assert_eq!(long.to_string(), "an announcement's length in bytes 65 is outside 0..=64");
    assert_eq!((0..300).filter(|&tick| link.sender.announce(tick, &[], Delivery::Reliable).is_ok()).count(), 256);
    link.update();
    assert_eq!(link.announcements.len(), 256);
    link.sender.announce(0, &[], Delivery::Reliable).unwrap();
}
