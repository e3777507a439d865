use tickback_fuzz::{link, sample};

#[test]
fn forged_datagrams_get_past_the_encryption_and_break_nothing() {
    let counts: Vec<_> = (0..300).map(|seed| link::check(sample(seed, 400))).collect();
    // Every datagram is encrypted again, so were that done wrongly, each match would reject them all.
    assert!(counts.iter().all(|&(forged, rejected)| forged > 0 || rejected == 0), "{counts:?}");
    assert!(counts.iter().any(|&(forged, rejected)| forged > rejected));
}
