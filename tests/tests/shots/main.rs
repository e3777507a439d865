//! Arena's bots on a server over a bad link, each aiming at its own picture: do the screens and the server agree?
//!
//! With `TICKBACK_LONG=1` the runs are those that docs/lag.md reports. `--nocapture` prints the figures.

mod range;
mod screen;
mod tally;

use std::time::Duration;

use tickback_games::arena::{Rules, Tuning};
use tickback_net::LinkConditions;

use range::Range;
use tally::Tally;

const HEADER_BYTES: u64 = 50;

fn is_long() -> bool {
    std::env::var_os("TICKBACK_LONG").is_some()
}

fn link(round_trip_ms: u64, jitter_ms: u64) -> LinkConditions {
    LinkConditions::new()
        .round_trip(Duration::from_millis(round_trip_ms))
        .jitter(Duration::from_millis(jitter_ms))
        .loss(0.05)
}

/// Left to themselves, bots are seldom thrown just as they fire. With `bombing`, each throws a harmless grenade a second.
fn fire(rules: Rules, bombing: bool, shots: usize) -> Tally {
    let usual = Tuning::default();
    let tuning = if bombing { Tuning { restock_ticks: 60, blast_damage: 0, ..usual } } else { usual };
    let mut range = Range::new(rules, &tuning, link(200, 30));
    range.bombing = bombing;
    while range.claims.len() < shots {
        range.draw_a_picture();
    }
    let tally = range.cease_fire();
    println!("{rules:?}, bombing: {bombing}\n{tally:#?}");
    tally
}

fn assert_agreement(tally: &Tally) {
    assert_eq!((tally.disagreed, tally.refused, tally.unharmed, tally.late_but_not_cancelled), (0, 0, 0, 0));
    assert!(tally.late * 100 < tally.fired);
    // The run means something only with plenty of hits and of misses.
    assert!(tally.hit_on_screen * 3 > tally.judged && tally.hit_on_screen * 10 < tally.judged * 9);
}

#[test]
fn the_server_agrees_with_the_screen_on_every_shot_that_came_in_time() {
    assert_agreement(&fire(Rules::new(8), false, if is_long() { 12_000 } else { 300 }));
}

#[test]
fn it_agrees_even_when_a_blast_has_just_thrown_the_shooter() {
    let tally = fire(Rules::new(8), true, if is_long() { 12_000 } else { 600 });
    assert_agreement(&tally);
    assert!(tally.thrown * 100 > tally.judged);
}

#[test]
fn without_compensation_most_hits_on_the_screen_miss() {
    let rules = Rules { compensation: false, ..Rules::new(8) };
    let tally = fire(rules, true, if is_long() { 12_000 } else { 200 });
    assert!(tally.hit_on_screen_only * 2 > tally.hit_on_screen);
}

#[test]
fn a_shot_that_an_outage_makes_late_does_nothing_and_is_cancelled() {
    let mut range = Range::new(Rules::new(4), &Tuning::default(), link(200, 30));
    for _ in 0..8 {
        range.run(Duration::from_millis(1_500));
        range.set_uplinks(link(200, 30).loss(1.0));
        range.run(Duration::from_millis(400));
        range.set_uplinks(link(200, 30));
    }
    let tally = range.cease_fire();
    assert!(tally.late >= 5 && tally.late_but_not_cancelled == 0, "{tally:#?}");
}

/// The most that any of 16 clients sends and is sent, in bytes a second.
fn traffic(restless: bool) -> [u64; 2] {
    let (mut range, seconds) =
        (Range::new(Rules::new(16), &Tuning::default(), link(100, 0)), if is_long() { 60 } else { 6 });
    range.restless = restless;
    range.run(Duration::from_secs(2));
    let before = range.traffic();
    range.run(Duration::from_secs(seconds));
    let mut most = [0; 2];
    for (after, before) in range.traffic().into_iter().zip(before) {
        for way in 0..2 {
            let datagrams = after[way].datagrams - before[way].datagrams;
            most[way] = most[way].max((after[way].bytes - before[way].bytes + datagrams * HEADER_BYTES) / seconds);
        }
    }
    println!("restless aim: {restless}; {most:?} B/s up and down; {} hit-scan shots", range.claims.len());
    assert!(range.claims.len() as u64 > 16 * seconds, "the bots must be fighting");
    most
}

#[test]
fn sixteen_bots_stay_within_8000_bytes_a_second_each_way() {
    assert!(traffic(false).iter().all(|rate| (1_000..=8_000).contains(rate)));
    if is_long() {
        traffic(true);
    }
}
