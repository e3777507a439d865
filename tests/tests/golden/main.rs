//! The golden scenes on this machine, and the stored files. `tests/cross/run` plays the same scenes on other CPUs.

mod records;
mod samples;
mod stored;

use records::{Seals, golden_path, play_scenes, seals_path};
use tickback::SIMULATION_REVISION;

const ADVICE: &str =
    "if the change is meant, raise SIMULATION_REVISION and run `cargo run -p tickback-tests --example bless`";

fn golden() -> String {
    std::fs::read_to_string(golden_path()).unwrap()
}

#[test]
fn scenes_give_their_golden_bits_with_either_solver() {
    for simd in [false, true] {
        let (played, golden) = (play_scenes(simd), golden());
        let changed: Vec<_> = played.lines().filter(|line| !golden.lines().any(|known| known == *line)).collect();
        assert!(changed.is_empty(), "{changed:#?} are not in golden.txt; {ADVICE}");
        assert_eq!(played.lines().count(), golden.lines().count(), "golden.txt has scenes that are gone");
        assert!(played.lines().count() >= 12);
    }
}

#[test]
fn goldens_are_those_sealed_for_this_revision() {
    let (golden, mut seals) = (golden(), Seals::parse(&std::fs::read_to_string(seals_path()).unwrap()));
    assert!(golden.lines().all(|line| line.starts_with(&format!("{SIMULATION_REVISION} "))), "{ADVICE}");
    assert_eq!(seals.admit(&golden), Ok(0), "golden.txt was changed by hand; {ADVICE}");
}

#[test]
fn a_scene_can_change_only_with_the_revision() {
    let mut seals = Seals::parse("");
    assert_eq!(seals.admit("1 pile checksums=1\n1 sleep checksums=2"), Ok(2));
    let mut seals = Seals::parse(&seals.to_string());
    assert_eq!(seals.admit("1 pile checksums=1\r\n1 newer checksums=3"), Ok(1));
    assert_eq!(seals.admit("1 sleep checksums=9"), Err(vec!["sleep".into()]));
    assert_eq!(seals.admit("2 sleep checksums=9"), Ok(1));
    seals.forget(2);
    assert_eq!(seals.admit("2 sleep checksums=8\n1 pile checksums=8"), Err(vec!["pile".into()]));
}
