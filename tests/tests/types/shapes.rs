//! Saved bytes know the fields that wrote them.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::rig::*;

macro_rules! parts {
    ($($item:item => $name:ident: $first:expr;)*) => {$(
        #[derive(Clone, Serialize, Deserialize)]
        $item

        impl Default for $name {
            fn default() -> Self {
                $first
            }
        }

        impl Piece for $name {}
    )*};
}

parts! {
    struct Hero { health: u32, gold: u32 } => Hero: Hero { health: 3, gold: 50 };
    struct Swapped { gold: u32, health: u32 } => Swapped: Swapped { gold: 0, health: 0 };
    struct Signed { health: i32, gold: u32 } => Signed: Signed { health: 0, gold: 0 };
    struct Renamed { health: u32, coins: u32 } => Renamed: Renamed { health: 0, coins: 0 };
    struct Kept { health: u32, #[serde(rename = "gold")] coins: u32 } => Kept: Kept { health: 0, coins: 0 };
    struct Party<T = Hero>(Vec<Option<T>>); => Party: Party(vec![None, Some(Hero::default())]);
    #[serde(rename = "Party")] struct SwappedParty(Vec<Option<Swapped>>); => SwappedParty: SwappedParty(vec![]);
    struct Whole { speed: i64 } => Whole: Whole { speed: 3 };
    struct Fixed { speed: Fx } => Fixed: Fixed { speed: Fx::ZERO };
    enum Mode { Walk, Run } => Mode: Mode::Run;
    enum Reordered { Run, Walk } => Reordered: Reordered::Run;
    enum Extended { Walk, Run, Fly } => Extended: Extended::Fly;
}

fn load<Old: Piece, New: Piece>() -> Result<New, SimError> {
    let mut new = sim::<New>();
    let before = new.checksum();
    let loaded = new.load_bytes(&sim::<Old>().to_bytes().unwrap());
    assert!(loaded.is_ok() || new.checksum() == before, "a refused load changed the state");
    loaded.map(|()| new.game().part.clone())
}

#[test]
fn bytes_that_would_be_misread_are_refused_though_the_version_was_not_raised() {
    for (change, error) in [
        ("two fields swapped", load::<Hero, Swapped>().err()),
        ("two fields swapped in a list", load::<Party, SwappedParty>().err()),
        ("a sign added", load::<Hero, Signed>().err()),
        ("an integer made fixed-point", load::<Whole, Fixed>().err()),
        ("two variants swapped", load::<Mode, Reordered>().err()),
        ("a field renamed", load::<Hero, Renamed>().err()),
    ] {
        assert!(matches!(error, Some(SimError::OtherStateShape { version: 0, .. })), "{change}: {error:?}");
    }
}

#[test]
fn a_field_renamed_through_serde_a_renamed_struct_and_a_new_last_variant_keep_old_bytes() {
    assert!(matches!(load::<Hero, Kept>(), Ok(Kept { health: 3, coins: 50 })));
    assert!(matches!(load::<Mode, Extended>(), Ok(Extended::Run)));
}
