//! The monitor, fed with totals whose rates are known.

use std::time::Duration;

use tickback_net::{Monitor, Stats};

const MS: Duration = Duration::from_millis(1);

#[test]
fn rates_cover_the_last_two_seconds() {
    let (mut monitor, mut stats) = (Monitor::new(), Stats::default());
    assert_eq!((monitor.loss(), monitor.up_bytes_per_s()), (0.0, 0.0));
    // Three busy seconds, then a quiet one. Each datagram counts 50 bytes beyond its payload.
    for update in 0..400 {
        let busy = u64::from(update < 300);
        stats.sent.datagrams += busy;
        stats.sent.bytes += 30 * busy;
        stats.received.datagrams += 3 * busy;
        stats.lost += busy;
        monitor.record(&stats, 0.0, 10 * MS);
    }
    for (read, expected) in [(monitor.up_bytes_per_s(), 4000.0), (monitor.down_bytes_per_s(), 7500.0)] {
        assert!((read - expected).abs() < 1e-6, "{read} for {expected}");
    }
    assert_eq!(monitor.loss(), 0.25);
}

#[test]
fn a_reading_holds_the_worst_of_its_interval_and_scrolls_in_real_time() {
    let (mut monitor, mut stats) = (Monitor::new(), Stats::default());
    for (depth, correction) in [(7, 0.5), (2, 0.1)] {
        (stats.rollbacks, stats.last_rollback) = (stats.rollbacks + 1, depth);
        monitor.record(&stats, correction, 10 * MS);
    }
    // Updates of 30 ms do not divide an interval. They bring the time to 1.01 s, which is 20 readings.
    (0..33).for_each(|_| monitor.record(&stats, 0.0, 30 * MS));
    let mut expected = vec![(0, 0.0); Monitor::READINGS];
    expected[Monitor::READINGS - 20] = (7, 0.5);
    let history = |monitor: &Monitor| monitor.readings().map(|at| (at.rollback, at.correction)).collect::<Vec<_>>();
    let mut copy = Monitor::new();
    copy.clone_from(&monitor);
    assert_eq!(history(&copy), expected);

    monitor.record(&stats, 0.0, Duration::MAX);
    assert_eq!(history(&monitor), [(0, 0.0); Monitor::READINGS]);
}
