use tickback_fuzz::{rooms, sample};

#[test]
fn random_players_get_as_far_as_relaying_and_break_nothing() {
    let seeds = if std::env::var_os("TICKBACK_LONG").is_some() { 5000 } else { 200 };
    let steps = |seed: u64| (0..300).map(|step| sample(seed << 16 | step, 64)).collect();
    let relayed: Vec<_> = (0..seeds).map(|seed| rooms::check(steps(seed))).collect();
    assert!(relayed.iter().any(|it| it.by_websocket > 0 && it.by_turn > 0));
}
