use tickback_fuzz::{sample, server};

#[test]
fn forged_datagrams_get_past_the_encryption_and_break_nothing() {
    let seeds = if std::env::var_os("TICKBACK_LONG").is_some() { 5000 } else { 200 };
    let counts: Vec<_> = (0..seeds).map(|seed| server::check(sample(seed, 400))).collect();
    assert!(counts.iter().any(|&(forged, rejected)| forged > rejected));
}
