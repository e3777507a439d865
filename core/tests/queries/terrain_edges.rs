//! A terrain's edge cases: fills that meet bodies, surfaces on chunk borders, and edits that are mostly air.

use tickback::*;

use crate::scenes::{Hero, assert_near, at, builds};

fn empty(side: f64) -> (World<'static>, Terrain) {
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    let terrain = Terrain::new(world.spawn_compound(Body::fixed(), &[]).unwrap(), at(side, side), fx!(0.1)).unwrap();
    (world, terrain)
}

fn slab([x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Shape {
    Shape::polygon(&[at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1)])
}

fn disc(x: f64, y: f64, radius: f64) -> Shape {
    Shape::circle(Fx::from_f64(radius)).at(at(x, y))
}

#[test]
fn a_fill_does_not_raise_the_floor_under_a_character_in_a_tunnel() {
    let (mut world, terrain) = empty(20.0);
    terrain.fill(&mut world, slab([0.0, 0.0], [20.0, 9.96])).unwrap();
    terrain.fill(&mut world, slab([0.0, 11.59], [20.0, 15.0])).unwrap();
    let mut hero = Hero::new(world, Shape::capsule(vec2!(0, 0.4), vec2!(0, 1.2), fx!(0.4)), 10.0, 9.97);
    hero.run(0.0, 5);
    terrain.fill(&mut hero.world, slab([0.0, 5.0], [20.0, 10.04])).unwrap();
    assert_eq!([10.0, 5.0].map(|x| terrain.is_solid(&hero.world, at(x, 9.97)).unwrap()), [false, true]);
    assert!((0..30).all(|_| !hero.tick(0.0).crushed));
}

#[test]
fn a_fill_stays_out_of_the_corners_of_a_wedge_on_the_floor() {
    for place in 0..100 {
        let (x, floor) = (1.503 + 0.01 * f64::from(place % 10), 1.003 + 0.01 * f64::from(place / 10));
        let (mut world, terrain) = empty(3.0);
        terrain.fill(&mut world, slab([0.0, 0.0], [3.0, floor])).unwrap();
        let wedge = Shape::polygon(&[vec2!(-0.3, 0), vec2!(0.3, 0), vec2!(0, 0.08)]);
        world.spawn(Body::dynamic().at(at(x, floor)), wedge).unwrap();
        terrain.fill(&mut world, disc(1.5, 1.5, 1.4)).unwrap();
        for side in [-0.29, 0.29] {
            assert!(!terrain.is_solid(&world, at(x + side, floor + 0.001)).unwrap(), "at {x}, {floor}");
        }
    }
}

/// A chunk's polygons and outline.
type Picture = (Vec<Points>, Vec<[Vec2; 2]>);

/// Checks that a tracker and the chunks' hashes follow what is drawn.
struct Renderer {
    terrain: Terrain,
    tracker: TerrainTracker,
    drawn: Vec<(Picture, u64)>,
}

impl Renderer {
    fn new(world: &World, terrain: Terrain) -> Self {
        let mut renderer = Self { terrain, tracker: TerrainTracker::new(), drawn: Vec::new() };
        renderer.redraw(world);
        renderer
    }

    #[track_caller]
    fn redraw(&mut self, world: &World) -> Vec<u32> {
        let draw = |chunk| {
            let mut picture = Picture::default();
            self.terrain.chunk_polygons(world, chunk, |polygon| picture.0.push(polygon)).unwrap();
            self.terrain.chunk_outline(world, chunk, |segment| picture.1.push(segment)).unwrap();
            (picture, self.terrain.chunk_hash(world, chunk).unwrap())
        };
        let now: Vec<_> = (0..self.terrain.chunk_count()).map(draw).collect();
        let named = self.tracker.changed(world, &self.terrain).unwrap().to_vec();
        for (chunk, (old, new)) in (0..).zip(self.drawn.iter().zip(&now)).filter(|(_, (old, new))| old.0 != new.0) {
            assert_ne!(old.1, new.1, "chunk {chunk} kept its hash");
            assert!(named.contains(&chunk), "chunk {chunk} was not named");
        }
        self.drawn = now;
        named
    }
}

#[test]
fn a_surface_on_a_chunk_border_is_redrawn() {
    let (mut world, terrain) = empty(9.0);
    let mut renderer = Renderer::new(&world, terrain);
    terrain.fill(&mut world, slab([0.0, 0.0], [9.0, 3.15])).unwrap();
    assert_eq!(renderer.redraw(&world), [0, 1, 2, 3, 4, 5]);
    terrain.carve(&mut world, disc(1.5, 3.15, 0.5)).unwrap();
    assert_eq!(renderer.redraw(&world), [0, 3]);
    terrain.carve(&mut world, disc(4.5, 1.5, 0.5)).unwrap();
    assert_eq!(renderer.redraw(&world), [1], "a cave leaves the chunks around it alone");
}

#[test]
fn edits_and_rollbacks_round_a_chunk_corner_are_redrawn() {
    let ((mut world, terrain), mut rng) = (empty(6.0), Rng::new(1));
    let (mut renderer, mut slot) = (Renderer::new(&world, terrain), Snapshot::new(world.capacity()).unwrap());
    for edit in 0..600 {
        let [x, y] = [(); 2].map(|()| 2.95 + 0.05 * f64::from(rng.below(7)));
        let [width, height] = [(); 2].map(|()| 0.05 * f64::from(1 + rng.below(6)));
        let shape = if edit % 5 == 0 { disc(x, y, width) } else { slab([x, y], [x + width, y + height]) };
        world.save(&mut slot).unwrap();
        if rng.below(2) == 0 { terrain.fill(&mut world, shape) } else { terrain.carve(&mut world, shape) }.unwrap();
        renderer.redraw(&world);
        if edit % 3 == 0 {
            world.restore(&slot).unwrap();
            renderer.redraw(&world);
        }
    }
}

#[test]
fn a_teleported_terrain_is_redrawn() {
    let (mut world, terrain) = empty(9.0);
    terrain.fill(&mut world, disc(4.0, 4.0, 2.0)).unwrap();
    let mut renderer = Renderer::new(&world, terrain);
    world.body_mut(terrain.body()).unwrap().teleport(vec2!(1, 0), Angle::ZERO).unwrap();
    renderer.redraw(&world);
    assert_eq!(terrain.chunk_hash(&world, 8), Ok(0), "it has nothing to draw");
}

#[test]
fn an_edit_does_not_pay_for_the_air_in_its_bounds() {
    let (mut world, terrain) = empty(1600.0);
    let discs = [disc(2.0, 2.0, 1.0), disc(1598.0, 1598.0, 1.0)];
    let start = std::time::Instant::now();
    let filled = terrain.fill_shapes(&mut world, discs.into_iter()).unwrap();
    let tunnel = terrain.carve(&mut world, Shape::capsule(vec2!(2, 2), vec2!(1598, 1598), fx!(0.3))).unwrap();
    let rest = terrain.carve_shapes(&mut world, discs.into_iter()).unwrap();
    // This takes milliseconds. Sampling all 250,000 chunks three times takes seconds.
    assert!(start.elapsed().as_millis() < 1000, "{:?}", start.elapsed());
    assert_eq!([filled, tunnel, rest].map(Fx::round_to_int), [6, 1, 5]);
}

#[test]
fn a_slanted_brush_reaches_every_chunk_on_its_way() {
    for degrees in (0..180).step_by(13) {
        let (mut world, terrain) = empty(40.0);
        let place = |shape: Shape| shape.at(vec2!(20, 20)).rotated(Angle::from_ratio(degrees, 360));
        let filled = terrain.fill(&mut world, place(Shape::rect(fx!(18), fx!(2)))).unwrap();
        let carved = terrain.carve(&mut world, place(Shape::capsule(vec2!(-15, 0), vec2!(15, 0), fx!(1)))).unwrap();
        assert_near(filled.to_f64(), 144.0, 0.03);
        assert_near(carved.to_f64(), 60.0 + std::f64::consts::PI, 0.03);
    }
}

#[test]
fn a_fill_covers_bodies_that_do_not_collide_with_it() {
    let (mut world, terrain) = empty(9.0);
    let terrain = terrain.made_of(Shape::circle(Fx::ONE).group(3)).unwrap();
    let mut spawn = |x, group| world.spawn(Body::dynamic().at(at(x, 4.0)), Shape::circle(Fx::HALF).group(group));
    let [_, switched_off, _] = [(2.0, 3), (4.0, 0), (6.0, 4)].map(|(x, group)| spawn(x, group).unwrap());
    world.set_collision(switched_off, terrain.body(), false).unwrap();
    terrain.fill(&mut world, slab([0.0, 0.0], [9.0, 8.0])).unwrap();
    assert_eq!([2.0, 4.0, 6.0].map(|x| terrain.is_solid(&world, at(x, 4.0)).unwrap()), [true, true, false]);
}

#[test]
fn a_fill_spares_a_character_that_has_not_moved_and_covers_a_platform() {
    let (mut world, terrain) = empty(9.0);
    world.spawn(Body::kinematic().at(vec2!(4, 1)), Shape::rect(fx!(2), fx!(0.2))).unwrap();
    let mut hero = Hero::new(world, builds()[0], 4.0, 4.0);
    terrain.fill(&mut hero.world, slab([0.0, 0.0], [9.0, 8.0])).unwrap();
    assert!((0..30).all(|_| !hero.tick(1.0).crushed));
    assert_eq!([4.5, 1.0].map(|y| terrain.is_solid(&hero.world, at(4.0, y)).unwrap()), [false, true]);
}

#[test]
fn a_character_fits_a_tunnel_with_a_cell_and_two_centimetres_to_spare() {
    for place in 0..10 {
        let ((mut world, terrain), y) = (empty(12.0), 3.0 + 0.01 * f64::from(place));
        terrain.fill(&mut world, slab([0.0, 0.0], [12.0, 8.0])).unwrap();
        terrain.carve(&mut world, Shape::capsule(at(2.0, y), at(10.0, y), fx!(0.86))).unwrap();
        let mut hero = Hero::new(world, Shape::capsule(vec2!(0, -0.4), vec2!(0, 0.4), fx!(0.4)), 2.0, y);
        assert!((0..120).all(|_| !hero.tick(5.0).crushed));
        assert!(hero.position().x > fx!(10));
    }
}
