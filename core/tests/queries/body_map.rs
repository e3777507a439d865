//! The map from bodies to the game's data.

use tickback::{Body, BodyId, BodyMap, Shape, World, fx};

use crate::scenes::world;

fn spawn(world: &mut World) -> BodyId {
    world.spawn(Body::fixed(), Shape::circle(fx!(1))).unwrap()
}

#[test]
fn ids_that_share_a_slot_never_share_an_entry() {
    let (mut world, mut map) = (world(), BodyMap::<_, 2>::new());
    let old = spawn(&mut world);
    map.insert(old, "old").unwrap();
    world.despawn(old).unwrap();
    let new = spawn(&mut world);
    assert_eq!((new.index(), map.get(new)), (old.index(), None));
    map.insert(new, "new").unwrap();
    map.prune(&world);
    assert_eq!((map.get(old).copied(), map.remove(old), map.get(new), map.len()), (None, None, Some(&"new"), 1));
}

#[test]
fn a_full_map_refuses_a_new_body_but_replaces_a_known_one() {
    let (mut world, mut map) = (world(), BodyMap::<_, 1>::new());
    let [a, b] = [(); 2].map(|()| spawn(&mut world));
    assert_eq!(map.insert(a, 1), Ok(None));
    assert!(map.insert(b, 2).unwrap_err().to_string().contains("room for only 1 entries in a body map"));
    *map.get_mut(a).unwrap() += 10;
    assert_eq!(map.insert(a, 3), Ok(Some(11)));
}

#[test]
fn bytes_do_not_depend_on_history_and_bad_ones_are_refused() {
    let mut world = world();
    let [a, b, c] = [(); 3].map(|()| spawn(&mut world));
    let [forward, backward] = [[a, b, c], [c, a, b]].map(|order| {
        let mut map = BodyMap::<u32, 4>::new();
        order.iter().for_each(|&body| _ = map.insert(body, body.index()));
        postcard::to_allocvec(&map).unwrap()
    });
    assert_eq!(forward, backward);
    let map: BodyMap<u32, 4> = postcard::from_bytes(&forward).unwrap();
    assert!(map.iter().eq([(a, &0), (b, &1), (c, &2)]));
    assert!(postcard::from_bytes::<BodyMap<u32, 2>>(&forward).is_err());
    let repeated = postcard::to_allocvec(&vec![(a, 0u32), (a, 1)]).unwrap();
    assert!(postcard::from_bytes::<BodyMap<u32, 4>>(&repeated).is_err());
}
