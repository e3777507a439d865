//! Ground that can be dug, against geometry worked out in floats.

use std::f64::consts::PI;

use tickback::*;

use crate::scenes::{Hero, assert_near, at, block, builds, floats, polar};

fn world() -> World<'static> {
    World::new(Capacity::new(), Settings::new()).unwrap()
}

fn empty(world: &mut World, size: Vec2) -> Terrain {
    Terrain::new(world.spawn_compound(Body::fixed(), &[]).unwrap(), size, fx!(0.1)).unwrap()
}

fn slab([x0, y0]: [f64; 2], [x1, y1]: [f64; 2]) -> Shape {
    Shape::polygon(&[at(x0, y0), at(x1, y0), at(x1, y1), at(x0, y1)])
}

fn disc(x: f64, y: f64, radius: f64) -> Shape {
    Shape::circle(Fx::from_f64(radius)).at(at(x, y))
}

/// 30 x 20 m, and solid up to 10 m.
fn field(world: &mut World) -> Terrain {
    let terrain = empty(world, vec2!(30, 20));
    terrain.fill(world, slab([-1.0, -1.0], [31.0, 10.0])).unwrap();
    terrain
}

fn pieces(world: &World, terrain: &Terrain) -> usize {
    world.body(terrain.body()).unwrap().shapes().count()
}

fn hashes(world: &World, terrain: &Terrain) -> Vec<u64> {
    (0..terrain.chunk_count()).map(|chunk| terrain.chunk_hash(world, chunk).unwrap()).collect()
}

fn random_disc(rng: &mut Rng, [x0, y0]: [f64; 2], [x1, y1]: [f64; 2], most: f64) -> [f64; 3] {
    [(x0, x1), (y0, y1), (0.5, most)].map(|(low, high)| low + (high - low) * rng.unit().to_f64())
}

/// The area of a box from the origin less some discs, by exact lengths on thin strips.
fn area_left([width, height]: [f64; 2], discs: &[[f64; 3]]) -> f64 {
    const STRIP: f64 = 0.02;
    let strips = (0..(width / STRIP) as u32).map(|strip| {
        let half =
            |&[x, y, radius]: &[f64; 3]| (y, (radius * radius - ((f64::from(strip) + 0.5) * STRIP - x).powi(2)).sqrt());
        let mut cuts: Vec<_> =
            discs.iter().map(half).filter(|cut| cut.1 > 0.0).map(|(y, half)| (y - half, y + half)).collect();
        cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (left, top) = cuts.iter().fold((0.0, 0.0), |(left, top): (f64, f64), &(low, high)| {
            (left + (low.min(height) - top).max(0.0), top.max(high))
        });
        (left + (height - top).max(0.0)) * STRIP
    });
    strips.sum()
}

#[test]
fn after_a_thousand_craters_nothing_is_in_the_ground_and_the_area_is_right() {
    let (mut world, mut rng) = (world(), Rng::new(21));
    let terrain = empty(&mut world, vec2!(200, 100));
    let full = terrain.fill(&mut world, slab([0.0, 0.0], [200.0, 90.0])).unwrap();
    block(&mut world, [-1.0, 0.0], [0.0, 200.0]);
    block(&mut world, [200.0, 0.0], [201.0, 200.0]);
    let shapes =
        [Shape::circle(fx!(0.3)), Shape::rect(fx!(0.4), fx!(0.25)), Shape::capsule(Vec2::ZERO, Vec2::X, fx!(0.2))];
    let places = (0..24).map(|index| Body::dynamic().at(at(8.0 * f64::from(index) + 5.0, 91.0)));
    let bodies: Vec<_> =
        places.zip(shapes.iter().cycle()).map(|(body, &shape)| world.spawn(body, shape).unwrap()).collect();

    let (mut craters, mut removed) = (Vec::new(), Fx::ZERO);
    for index in 0..1_000 {
        let mut crater = random_disc(&mut rng, [0.0, 10.0], [200.0, 90.0], 3.0);
        if index % 3 == 0 {
            let [x, y] = floats(world.body(bodies[index / 3 % bodies.len()]).unwrap().position());
            crater = random_disc(&mut rng, [x - 1.0, y - 1.0], [x + 1.0, y], 3.0);
        }
        removed += terrain.carve(&mut world, disc(crater[0], crater[1], crater[2])).unwrap();
        craters.push(crater);
        world.step();
    }
    (0..300).for_each(|_| world.step());
    world.validate();

    let (area, expected) = (terrain.area(&world).unwrap(), area_left([200.0, 90.0], &craters));
    println!("{area} m² left, and {expected:.2} by the reference; {} shapes", pieces(&world, &terrain));
    assert_near(area.to_f64(), expected, 0.001 * (18_000.0 - expected));
    assert_near((full - removed).to_f64(), area.to_f64(), 0.01);

    // How far a point is inside what the craters have left, or if negative, about how far outside.
    let depth = |[x, y]: [f64; 2]| {
        craters.iter().map(|[cx, cy, radius]| (x - cx).hypot(y - cy) - radius).fold(90.0 - y, f64::min)
    };
    for &body in &bodies {
        let body = world.body(body).unwrap();
        assert!(body.position().y < fx!(89), "it did not fall into a crater");
        let geometry = body.shapes().next().unwrap().geometry().transformed(body.position(), body.angle());
        let (core, radius) = match geometry {
            Geometry::Circle { center, radius } => (vec![center], radius),
            Geometry::Capsule { a, b, radius } => (vec![a, b], radius),
            Geometry::Polygon { points } => (points.to_vec(), Fx::ZERO),
            _ => unreachable!(),
        };
        for (&point, turn) in core.iter().flat_map(|point| (0..16).map(move |turn| (point, turn))) {
            let rim = point + Angle::from_ratio(turn, 16).direction() * radius;
            assert!(depth(floats(rim)) < 0.05, "{body:?} is in the ground at {rim:?}");
        }
        assert!(!terrain.is_solid(&world, body.center_of_mass()).unwrap());
    }
    for _ in 0..2_000 {
        let [x, y, _] = random_disc(&mut rng, [0.1, 0.1], [199.9, 99.9], 1.0);
        let is_solid = terrain.is_solid(&world, at(x, y)).unwrap();
        assert!(is_solid == (depth([x, y]) > 0.0) || depth([x, y]).abs() < 0.1, "at {x}, {y}");
        let seen = world.overlap_point_vec(at(x, y), Filter::new());
        assert_eq!(seen.iter().any(|party| party.body == terrain.body()), is_solid);
    }
}

#[test]
fn every_kind_of_shape_carves_its_own_area_and_fills_it_again() {
    let cases = [
        (Shape::circle(fx!(2)), 4.0 * PI),
        (Shape::capsule(vec2!(-2, 0), vec2!(2, 0), fx!(0.5)), 4.0 + PI / 4.0),
        (Shape::rect(fx!(2), fx!(1)), 8.0),
        (Shape::rounded_rect(fx!(2), fx!(1), fx!(0.5)), 7.0 + PI / 4.0),
    ];
    for ((shape, area), degrees) in cases.into_iter().flat_map(|case| [0, 17, 45].map(|degrees| (case, degrees))) {
        let (mut world, shape) = (world(), shape.at(vec2!(15, 5)).rotated(Angle::from_ratio(degrees, 360)));
        let terrain = field(&mut world);
        let whole = hashes(&world, &terrain);
        assert_near(terrain.carve(&mut world, shape).unwrap().to_f64(), area, 0.03);
        assert_near(terrain.carve(&mut world, shape).unwrap().to_f64(), 0.0, 0.001);
        assert_near(terrain.fill(&mut world, shape).unwrap().to_f64(), area, 0.03);
        terrain.fill(&mut world, disc(15.0, 5.0, 3.0)).unwrap();
        assert_eq!(hashes(&world, &terrain), whole, "filled ground is as if it had never been dug");
    }
}

#[test]
fn a_concave_outline_and_loose_tiles_leave_no_cracks() {
    let mut world = world();
    let terrain = empty(&mut world, vec2!(30, 20));
    let star: Vec<_> = (0..40).map(|tip| vec2!(8, 8) + polar([6.0, 5.0][tip % 2], 9.0 * tip as f64)).collect();
    let star_area = 40.0 * 15.0 * 9.0_f64.to_radians().sin();
    assert_near(terrain.fill_shapes(&mut world, Shape::outline(&star).unwrap()).unwrap().to_f64(), star_area, 0.1);
    // Their seams run through the middles of cells.
    let tiles = (0..100).map(|tile| {
        Shape::rect(fx!(0.25), fx!(0.25)).at(vec2!(20, 2) + vec2!(0.5, 0) * (tile % 10) + vec2!(0, 0.5) * (tile / 10))
    });
    assert_near(terrain.fill_shapes(&mut world, tiles).unwrap().to_f64(), 25.0, 0.03);
    assert_near(terrain.carve_shapes(&mut world, Shape::outline(&star).unwrap()).unwrap().to_f64(), star_area, 0.1);
    assert_near(terrain.area(&world).unwrap().to_f64(), 25.0, 0.03);
    assert!(pieces(&world, &terrain) <= 12, "{} pieces", pieces(&world, &terrain));
}

#[test]
fn edits_nearby_do_not_wear_a_surface_and_shapes_stay_few() {
    let (mut world, mut rng) = (world(), Rng::new(3));
    let terrain = empty(&mut world, vec2!(3, 3));
    terrain.fill(&mut world, Shape::polygon(&[vec2!(0, 0), vec2!(3, 0), vec2!(3, 0.9), vec2!(0, 0.13)])).unwrap();
    for index in 0..600 {
        let [x, y, radius] = random_disc(&mut rng, [0.0, 2.0], [3.0, 3.0], 1.0);
        let edit = if index % 2 == 0 { Terrain::fill } else { Terrain::carve };
        edit(&terrain, &mut world, disc(x, y, radius - 0.4)).unwrap();
        assert!(pieces(&world, &terrain) < 300);
    }
    for x in (2..29).map(|tenths| f64::from(tenths) / 10.0) {
        let hit = world.cast_ray(at(x, 1.2), -Vec2::Y * 2, Filter::new()).unwrap();
        assert_near(hit.point.y.to_f64(), 0.13 + 0.77 * x / 3.0, 0.0001);
    }
}

#[test]
fn the_outline_encloses_what_the_polygons_cover() {
    let (mut world, mut rng) = (world(), Rng::new(4));
    let terrain = field(&mut world);
    for index in 0..60 {
        // On a grid of half cells, so that surfaces run through samples.
        let mut place = |range: u32| f64::from(rng.below(range)) / 20.0;
        let (x, y, size) = (place(100), 8.0 + place(80), 0.05 + place(20));
        let shape = [disc(x, y, size), slab([x, y], [x + size, y + 0.3])][index / 2 % 2];
        [Terrain::fill, Terrain::carve][index % 2](&terrain, &mut world, shape).unwrap();
    }
    let (mut enclosed, mut covered) = (0.0, 0.0);
    for chunk in 0..terrain.chunk_count() {
        terrain.chunk_outline(&world, chunk, |[a, b]| enclosed += a.cross(b).to_f64() / 2.0).unwrap();
        let fan = |points: Points| {
            (2..points.len()).map(|i| (points[i - 1] - points[0]).cross(points[i] - points[0])).sum::<Fx>()
        };
        terrain.chunk_polygons(&world, chunk, |points| covered += fan(points).to_f64() / 2.0).unwrap();
    }
    assert_near(covered, terrain.area(&world).unwrap().to_f64(), 0.001);
    assert_near(enclosed, covered, 0.001);
}

#[test]
fn a_character_crosses_hills_and_craters_without_catching() {
    for (build, run) in builds().into_iter().flat_map(|build| [(build, 4.0), (build, -4.0)]) {
        let mut world = world();
        let terrain = field(&mut world);
        for shape in [disc(7.0, 14.03, 5.0), disc(22.0, 11.5, 2.0)] {
            terrain.carve(&mut world, shape).unwrap();
        }
        terrain.fill(&mut world, disc(15.0, 6.1, 5.0)).unwrap();
        let mut hero = Hero::standing(world, build, 15.0 - 3.25 * run, 10.0);
        for _ in 0..380 {
            let before = hero.x();
            hero.tick(run);
            assert!(hero.is_grounded(), "it left the ground at {}", hero.x());
            assert_near(hero.x() - before, run / 60.0, 0.01);
        }
    }
}

/// The energy that a frictionless body loses in `steps`, as a share of what its speed then has.
fn loss(mut world: World, shape: Shape, surface: Vec2, degrees: f64, speed: f64, steps: u32) -> f64 {
    let body = Body::dynamic().at(surface + polar(0.5, 90.0 + degrees)).velocity(polar(speed, degrees));
    let body = body.angle(Angle::from_degrees(Fx::from_f64(degrees)));
    let body = world.spawn(body, shape.friction(Fx::ZERO)).unwrap();
    let energy = |world: &World| {
        let body = world.body(body).unwrap();
        (body.velocity().length_squared() / 2 + body.position().y * 10).to_f64()
    };
    let before = energy(&world);
    (0..steps).for_each(|_| world.step());
    (before - energy(&world)) / (world.body(body).unwrap().velocity().length_squared().to_f64() / 2.0)
}

const SLIDERS: [Shape; 2] = [Shape::rect(Fx::HALF, Fx::HALF), Shape::circle(Fx::HALF)];

#[test]
fn nothing_catches_on_the_seams_of_a_slope() {
    for (shape, degrees) in
        SLIDERS.into_iter().flat_map(|shape| [2, 7, 13, 22, 31, 40, 45, 52, 70].map(|it| (shape, -f64::from(it))))
    {
        let mut world = world();
        let (terrain, top) = (empty(&mut world, vec2!(30, 30)), vec2!(0, 26.2));
        let foot = top + polar(27.0, degrees);
        terrain.fill(&mut world, Shape::polygon(&[top, foot, Vec2::new(Fx::ZERO, foot.y)])).unwrap();
        let loss = loss(world, shape, top + polar(1.0, degrees), degrees, 5.0, 100);
        assert!(loss < 0.003, "it lost {loss} at {degrees}°");
    }
}

#[test]
fn bodies_slide_over_hills_and_through_craters_as_on_a_chain() {
    // The radius, negative for a hill; the slope and the speed at the start; and how long the body keeps to the arc.
    for (radius, degrees, speed, steps) in [
        (5.0, -45.0, 0.0, 70),
        (8.2, -55.0, 0.0, 100),
        (12.0, -30.0, 3.0, 100),
        (-20.0, 0.0, 5.0, 90),
        (-9.0, 10.0, 3.0, 110),
    ] {
        let center = at(15.0, 10.02 + radius);
        let on_arc = |degrees: f64| center - polar(radius, 90.0 + degrees);
        for shape in SLIDERS {
            let [mut dug, mut chained] = [world(), world()];
            let (terrain, round) =
                (empty(&mut dug, vec2!(30, 20)), Shape::circle(Fx::from_f64(radius.abs())).at(center));
            if radius > 0.0 {
                terrain.fill(&mut dug, slab([0.0, 0.0], [30.0, 10.0 + radius])).unwrap();
            }
            [Terrain::fill, Terrain::carve][usize::from(radius > 0.0)](&terrain, &mut dug, round).unwrap();
            let cell = (0.1 / radius.abs()).to_degrees();
            let arc: Vec<_> = (0..(160.0 / cell) as u32).map(|link| on_arc(f64::from(link) * cell - 80.0)).collect();
            chained.spawn_shapes(Body::fixed(), Shape::chain(&arc).unwrap()).unwrap();
            let lift = polar(if radius > 0.0 && shape == SLIDERS[0] { 0.125 / radius } else { 0.0 }, 90.0 + degrees);
            let [dug, chained] =
                [dug, chained].map(|world| loss(world, shape, on_arc(degrees) + lift, degrees, speed, steps));
            assert!(dug < chained + 0.01, "it lost {dug}, and {chained} on a chain, at a radius of {radius}");
        }
    }
}

#[test]
fn a_crater_wakes_what_stood_there_and_lets_a_shot_through() {
    let mut world = world();
    let terrain = field(&mut world);
    let [near, far] =
        [5.0, 25.0].map(|x| world.spawn(Body::dynamic().at(at(x, 10.5)), Shape::rect(Fx::HALF, Fx::HALF)).unwrap());
    (0..60).for_each(|_| world.step());
    assert!(world.body(near).unwrap().is_asleep());
    terrain.carve(&mut world, disc(5.0, 10.0, 2.0)).unwrap();
    terrain.carve(&mut world, Shape::capsule(vec2!(15, 10), vec2!(15, 4), fx!(0.3))).unwrap();
    world.fire(Projectile::new(vec2!(15, 12), vec2!(0, -30))).unwrap();
    let mut hits = Vec::new();
    for _ in 0..60 {
        world.step();
        assert!(world.body(far).unwrap().is_asleep());
        hits.extend(world.projectile_events().filter_map(|event| event.hit));
    }
    assert!(world.body(near).unwrap().position().y < fx!(8.7));
    assert_near(hits[0].point.y.to_f64(), 3.7, 0.01);
}

#[test]
fn a_fill_leaves_a_hollow_round_bodies_and_characters() {
    let mut world = world();
    let terrain = field(&mut world);
    let body = world.spawn(Body::dynamic().at(vec2!(5, 10.5)), Shape::rect(Fx::HALF, Fx::HALF)).unwrap();
    let mut hero = Hero::standing(world, builds()[0], 7.0, 10.0);
    let before = hero.position();
    terrain.fill(&mut hero.world, disc(6.0, 10.0, 4.0)).unwrap();
    assert!((0..60).all(|_| !hero.tick(0.0).crushed));
    assert!(hero.position().distance(before) < fx!(0.001));
    assert!(hero.world.body(body).unwrap().position().distance(vec2!(5, 10.5)) < fx!(0.01));
    assert_eq!([10.5, 11.2].map(|y| terrain.is_solid(&hero.world, at(5.0, y)).unwrap()), [false, true]);
}

#[test]
fn a_rollback_and_a_load_play_on_alike_and_the_tracker_follows_them() {
    let (mut world, mut other, mut tracker) = (world(), world(), TerrainTracker::new());
    let terrain = field(&mut world);
    world.spawn(Body::dynamic().at(vec2!(5, 11)), Shape::circle(Fx::HALF)).unwrap();
    let play = |world: &mut World, x: f64| {
        terrain.carve(world, disc(x, 10.0, 2.0)).unwrap();
        (0..20).for_each(|_| world.step());
        terrain.fill(world, disc(x + 1.0, 8.0, 1.0)).unwrap();
        world.checksum()
    };
    let mut drawn = vec![None; terrain.chunk_count() as usize];
    let mut redraw = |world: &World| {
        let now: Vec<_> = hashes(world, &terrain).into_iter().map(Some).collect();
        let stale: Vec<_> =
            (0..terrain.chunk_count()).filter(|&chunk| drawn[chunk as usize] != now[chunk as usize]).collect();
        assert_eq!(tracker.changed(world, &terrain).unwrap(), stale);
        drawn = now;
        stale.len()
    };
    let (mut slot, bytes) = (Snapshot::new(world.capacity()).unwrap(), world.to_bytes());
    world.save(&mut slot).unwrap();
    assert_eq!(redraw(&world), 70);
    play(&mut world, 20.0);
    assert_eq!(redraw(&world), 4);
    world.restore(&slot).unwrap();
    let checksum = play(&mut world, 5.0);
    assert_eq!(redraw(&world), 10, "the mispredicted crater and the true one");
    world.restore(&slot).unwrap();
    assert_eq!((play(&mut world, 5.0), redraw(&world)), (checksum, 0));
    other.load_bytes(&bytes).unwrap();
    assert_eq!(redraw(&other), 6);
    assert_eq!((play(&mut other, 5.0), redraw(&other)), (checksum, 6));
    other.load_bytes(&bytes).unwrap();
    assert_eq!(redraw(&other), 6);
}

#[test]
fn borrowed_storage_far_away_gives_the_same_ground_until_it_is_full() {
    let capacity = Capacity::bodies(1).shapes(200);
    let (mut bytes, mut near, far) = (vec![0; capacity.world_bytes()], world(), vec2!(-900_000.3, 777_777.7));
    let mut world = World::new_in(&mut Memory::new(&mut bytes), capacity, Settings::new()).unwrap();
    let model = field(&mut near);
    let terrain =
        Terrain::new(world.spawn_compound(Body::fixed().at(far), &[]).unwrap(), vec2!(30, 20), fx!(0.1)).unwrap();
    terrain.fill_shapes(&mut world, [slab([-1.0, -1.0], [31.0, 10.0]).at(far)].into_iter()).unwrap();
    model.carve(&mut near, disc(5.0, 10.0, 1.0)).unwrap();
    terrain.carve(&mut world, Shape::circle(Fx::ONE).at(far + vec2!(5, 10))).unwrap();
    near.body_mut(model.body()).unwrap().teleport(far, Angle::ZERO).unwrap();
    assert_eq!(hashes(&world, &terrain), hashes(&near, &model));

    let checksum = world.checksum();
    let refusal = terrain.carve(&mut world, Shape::circle(fx!(4)).at(far + vec2!(15, 5))).unwrap_err();
    assert!(matches!(refusal, Error::Full { what: "shapes", .. }));
    assert_eq!(world.checksum(), checksum);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let mut world = world();
    let terrain = field(&mut world);
    let (body, checksum) = (terrain.body(), world.checksum());
    let refusals = [
        (Terrain::new(body, vec2!(9, 9), Fx::ZERO).map(drop), "terrain cell size 0 is outside"),
        (Terrain::new(body, vec2!(2_000, 9), fx!(0.1)).map(drop), "16,384 cells"),
        (terrain.made_of(Shape::circle(Fx::ONE).sensor()).map(drop), "must be solid"),
        (terrain.made_of(Shape::circle(Fx::ONE).friction(fx!(99))).map(drop), "friction"),
        (terrain.carve(&mut world, Shape::segment(Vec2::ZERO, Vec2::X)).map(drop), "no area"),
        (terrain.carve_shapes(&mut world, [disc(5.0, 5.0, 1.0), disc(0.0, 0.0, -1.0)].into_iter()).map(drop), "radius"),
        (terrain.chunk_hash(&world, 70).map(drop), "terrain chunk 70"),
    ];
    for (outcome, words) in refusals {
        assert!(outcome.unwrap_err().to_string().contains(words), "{words}");
    }
    assert_eq!(world.checksum(), checksum);
    world.body_mut(body).unwrap().set_enabled(false);
    assert!(terrain.area(&world).unwrap_err().to_string().contains("static and enabled"));
}
