//! A view on the heap takes room for what it shows, and not for the world's capacity.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::view::{Feel, View, Visible};
use tickback::*;

use crate::counting::{allocations, held_bytes};

const PICTURE: Duration = Duration::from_millis(16);

/// On each tick, it lays as many tiles and fires as many shots as seat 0's input says.
#[derive(Clone, Serialize, Deserialize)]
struct Yard;

impl Game for Yard {
    const NAME: &'static str = "yard";
    type Assets = ();
    /// The most bodies, and the most projectiles.
    type Setup = u32;
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats(_: &u32) -> usize {
        1
    }

    fn capacity(&most: &u32) -> Capacity {
        Capacity::bodies(most).projectiles(most)
    }

    fn start(_: &u32, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        for _ in 0..tick.input(0).unwrap_or_default()[0] {
            let place = Vec2::X * tick.world.body_count() as i32;
            tick.world.spawn(Body::fixed().at(place), Shape::rect(Fx::HALF, Fx::HALF)).unwrap();
            tick.world.fire(Projectile::new(place + vec2!(0, 5), Vec2::Y).lifetime(1_000)).unwrap();
        }
        tick.world.step();
    }
}

impl Visible for Yard {}

fn yard(most: u32) -> Simulation<'static, Yard> {
    Simulation::new((), most, 0).unwrap()
}

#[test]
fn a_view_costs_the_same_under_any_capacity() {
    let [tight, roomy] = [200, 1 << 20].map(|most| {
        let mut sim = yard(most);
        sim.tick(&[Some([200])]).unwrap();
        let before = held_bytes();
        let view = View::new(&sim, Feel::new()).unwrap();
        assert_eq!((view.bodies().count(), view.projectiles().len()), (200, 200));
        held_bytes() - before
    });
    assert_eq!(tight, roomy);
}

#[test]
fn a_view_and_its_copy_show_all_of_a_world_that_outgrows_them_and_then_stop_allocating() {
    let [mut view, mut copy] = [(); 2].map(|()| View::new(&yard(1), Feel::new()).unwrap());
    let mut sim = yard(1_000);
    for laid in (100..=1_000).step_by(100) {
        sim.tick(&[Some([100])]).unwrap();
        view.follow(&sim, 1.0, PICTURE);
        copy.clone_from(&view);
        for shown in [&view, &copy, &view.clone()] {
            assert!(shown.bodies().map(|body| body.position).eq((0..laid).map(|x| Vec2::X * x)));
            assert_eq!(shown.projectiles().len(), laid as usize);
        }
    }
    for _ in 0..10 {
        sim.tick(&[]).unwrap();
        assert_eq!(allocations(|| view.follow(&sim, 0.5, PICTURE)) + allocations(|| copy.clone_from(&view)), 0);
    }

    // A copy that has shrunk must not bring back what it held when it grows again.
    let mut sparse = yard(1_000);
    view.follow(&sparse, 1.0, PICTURE);
    copy.clone_from(&view);
    assert_eq!((copy.bodies().count(), copy.projectiles().len()), (0, 0));
    sparse.tick(&[Some([3])]).unwrap();
    copy.follow(&sparse, 1.0, PICTURE);
    assert_eq!((copy.bodies().count(), copy.projectiles().len()), (3, 3));
}
