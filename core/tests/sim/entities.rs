//! The allocations that the guide to entities lists.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickback::*;

use crate::counting::allocations;

const ENTITIES: u64 = 500;

/// Its setup is its state. With `REUSES`, it has a `clone_from` of its own; without, it clones as a derive does.
#[derive(Serialize, Deserialize)]
struct Entities<T, const REUSES: bool>(T);

impl<T: Clone, const REUSES: bool> Clone for Entities<T, REUSES> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        if REUSES { self.0.clone_from(&source.0) } else { *self = source.clone() }
    }
}

impl<T: Clone + Serialize + DeserializeOwned + 'static, const REUSES: bool> Game for Entities<T, REUSES> {
    const NAME: &'static str = "entities";
    type Assets = ();
    type Setup = T;
    type Input = Stick;
    type Command = ();
    type Event = ();

    fn seats(_: &T) -> usize {
        1
    }

    fn start(entities: &T, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self(entities.clone()))
    }

    fn tick(&mut self, _: &mut Tick<Self>) {}
}

fn in_one_save<T: Clone + Serialize + DeserializeOwned + 'static, const REUSES: bool>(entities: T) -> usize {
    let sim = Simulation::<Entities<T, REUSES>>::new((), entities, 0).unwrap();
    let mut slot = sim.new_saved(&mut Memory::heap()).unwrap();
    allocations(|| sim.save(&mut slot).unwrap())
}

#[test]
fn a_save_allocates_only_for_what_the_state_holds_on_the_heap() {
    let names = || 0..ENTITIES;
    let counts = [
        in_one_save::<heapless::Vec<u64, 512>, false>(names().collect()),
        in_one_save::<Vec<u64>, false>(names().collect()),
        in_one_save::<Vec<u64>, true>(names().collect()),
        in_one_save::<BTreeMap<u64, u64>, false>(names().zip(names()).collect()),
        in_one_save::<Vec<String>, false>(names().map(|name| name.to_string()).collect()),
    ];
    println!("heapless, Vec, Vec with clone_from, BTreeMap, Vec of strings: {counts:?}");
    assert!(matches!(counts, [0, 1, 0, 40..100, 501]), "{counts:?}");
}
