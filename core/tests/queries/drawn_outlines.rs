//! Outlines and chains as drawing tools export them: dense, noisy, with spikes, holes and rings that touch.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use proptest::prelude::*;
use tickback::{Angle, Body, BodyId, Capacity, Error, Filter, Fx, Part, Prefab, PrefabBuf, Rng, Settings, Shape, Vec2};
use tickback::{World, fx, vec2};

use crate::reference::{Outline, Point, outlines, side};
use crate::scenes::{assert_near, at, floats};

type Ring = Vec<Vec2>;

/// How far from the drawing a surface may be.
const BLUR: f64 = 0.003;

fn world() -> World<'static> {
    World::new(Capacity::new(), Settings::new()).unwrap()
}

fn ring(points: &[Point]) -> Ring {
    points.iter().map(|&[x, y]| at(x, y)).collect()
}

fn noise(rng: &mut Rng) -> f64 {
    rng.signed().to_f64()
}

/// A wavy ring. Every fifth point is followed by a repeat or by one under 1 mm away, and each is moved by up to `shake`.
fn blob(rng: &mut Rng, [x, y]: Point, radius: f64, count: usize, shake: f64) -> Ring {
    let waves = [2.0, 3.0, 7.0, 19.0].map(|turns| (turns, noise(rng) * TAU, noise(rng) * 0.25 / turns));
    let mut points = Vec::new();
    for i in 0..count * 5 / 6 {
        let angle = TAU * i as f64 / (count * 5 / 6) as f64;
        let reach =
            radius * waves.iter().fold(1.0, |sum, (turns, phase, size)| sum + size * (turns * angle + phase).sin());
        let point = at(x + reach * angle.cos() + noise(rng) * shake, y + reach * angle.sin() + noise(rng) * shake);
        points.push(point);
        if i % 5 == 0 {
            points.push(point + at(noise(rng), noise(rng)) * fx!(0.0003) * (i % 3) as i32);
        }
    }
    points
}

/// Area, first moments and polar moment about the origin, signed by the winding.
fn moments(ring: &[Vec2]) -> [f64; 4] {
    Outline::new(ring, 0.0).edges().fold([0.0; 4], |[area, x, y, polar], (a, b)| {
        let weight = side([0.0; 2], a, b);
        let squares: f64 = (0..2).map(|i| a[i] * a[i] + a[i] * b[i] + b[i] * b[i]).sum();
        let [mid_x, mid_y] = [0, 1].map(|i| (a[i] + b[i]) * weight / 6.0);
        [area + weight / 2.0, x + mid_x, y + mid_y, polar + squares * weight / 12.0]
    })
}

/// One ring that reaches each hole along a bridge from the outline's nearest point, and comes back along it.
fn keyhole(rings: &[Ring]) -> Ring {
    let mut all = rings[0].clone();
    for hole in &rings[1..] {
        let mut hole = hole.clone();
        if (moments(&hole)[0] > 0.0) == (moments(&rings[0])[0] > 0.0) {
            hole.reverse();
        }
        let from = *rings[0].iter().min_by_key(|point| point.distance(hole[0])).unwrap();
        let place = all.iter().position(|&point| point == from).unwrap();
        all.splice(place..place, [&[from], &hole[..], &[hole[0]]].concat());
    }
    all
}

/// Checks a body at the origin against the drawing: an outline, then its holes.
fn check_solid(world: &World, rings: &[Ring], rng: &mut Rng) {
    let rings: Vec<_> = rings.iter().map(|ring| Outline::new(ring, 0.0)).collect();
    let is_solid = |point| rings.iter().filter(|ring| ring.holds(point)).count() % 2 == 1;
    let is_blurred = |point| rings.iter().any(|ring| ring.to_rim(point) < BLUR);
    let pieces = outlines(world);
    let mut pick = |count: usize| rng.below(count as u32) as usize;
    for _ in 0..150 {
        // A crack would lie just beyond the edge of a piece.
        let piece = &pieces[pick(pieces.len())].1;
        let (a, b) = piece.edges().nth(pick(piece.points.len())).unwrap();
        let (length, share) = ((b[0] - a[0]).hypot(b[1] - a[1]), (1 + pick(9)) as f64 / 10.0);
        let out = [-1e-5, 1e-5, 4e-4, 0.01][pick(4)] / length;
        let point =
            [a[0] + (b[0] - a[0]) * share + (b[1] - a[1]) * out, a[1] + (b[1] - a[1]) * share - (b[0] - a[0]) * out];
        let covers = world.overlap_point::<4>(at(point[0], point[1]), Filter::new()).len();
        assert!((covers > 0) == is_solid(point) || is_blurred(point), "{covers} pieces at {point:?}");

        // A ray along that edge, or any other way, stops at the drawing's surface and nowhere else.
        let angle = if pick(2) == 0 { (b[1] - a[1]).atan2(b[0] - a[0]) } else { pick(1000) as f64 };
        let reach = [0.02, 0.3, 5.0][pick(3)];
        let along = |distance: f64| [a[0] + angle.cos() * distance, a[1] + angle.sin() * distance];
        if is_solid(along(-reach)) || is_blurred(along(-reach)) {
            continue;
        }
        let [from, to] = [along(-reach), along(reach)].map(|[x, y]| at(x, y));
        let hit = world.cast_ray(from, to - from, Filter::new());
        let stop = hit.map_or(reach, |hit| (hit.fraction.to_f64() * 2.0 - 1.0) * reach);
        assert!(hit.is_none() || is_blurred(along(stop)), "a ray stops at {:?}", along(stop));
        for before in [0.001, 0.01, 0.1].map(|back| along((stop - back).max(-reach))) {
            assert!(!is_solid(before) || is_blurred(before), "a ray gets to {before:?}");
        }
    }
}

/// Checks mass and centre against the drawing within 0.5%, and inertia within 1%.
fn check_mass(world: &World, id: BodyId, rings: &[Ring]) {
    let mut sums = [0.0; 4];
    for (index, parts) in rings.iter().map(|ring| moments(ring)).enumerate() {
        let sign = parts[0].signum() * if index == 0 { 1.0 } else { -1.0 };
        (0..4).for_each(|i| sums[i] += parts[i] * sign);
    }
    let ([area, x, y, polar], body) = (sums, world.body(id).unwrap());
    let (inertia, center) = (polar - (x * x + y * y) / area, floats(body.center_of_mass()));
    assert_near(body.mass().to_f64(), area, area * 0.005);
    assert_near((center[0] - x / area).hypot(center[1] - y / area), 0.0, (inertia / area).sqrt() * 0.005);
    assert_near(body.mass().to_f64() * body.gyration_radius().to_f64().powi(2), inertia, inertia * 0.01);
}

/// Spawns the drawing with holes as rings and as a keyhole, on a static and a moving body.
fn check_drawing(rings: &[Ring], rng: &mut Rng) {
    let mut worlds = [world(), world()];
    let kinds = if rng.below(2) == 0 { [0, 1] } else { [1, 0] };
    let [first, second] = kinds.map(|kind| [Body::fixed(), Body::dynamic()][kind]);
    let bodies = [
        worlds[0].spawn_shapes(first, Shape::outline_with_holes(&rings[0], &rings[1..]).unwrap()).unwrap(),
        worlds[1].spawn_shapes(second, Shape::outline(&keyhole(rings)).unwrap()).unwrap(),
    ];
    worlds.iter().for_each(|world| check_solid(world, rings, rng));
    check_mass(&worlds[kinds[1]], bodies[kinds[1]], rings);
}

/// The rings around the filled cells of a bitmap, with a point at every cell's corner. Where cells touch at a corner,
/// `choose` says which way a ring goes on: 0 keeps the cells apart, and 1 joins them.
fn trace(is_filled: impl Fn(i32, i32) -> bool, size: i32, mut choose: impl FnMut() -> usize) -> Vec<Vec<[i32; 2]>> {
    let mut edges = BTreeMap::<_, Vec<_>>::new();
    for (x, y) in (0..size * size).map(|cell| (cell % size, cell / size)).filter(|&(x, y)| is_filled(x, y)) {
        let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
        for (i, (dx, dy)) in [(0, -1), (1, 0), (0, 1), (-1, 0)].into_iter().enumerate() {
            if !is_filled(x + dx, y + dy) {
                edges.entry(corners[i]).or_default().push(corners[(i + 1) % 4]);
            }
        }
    }
    let mut rings = Vec::new();
    while let Some((&start, _)) = edges.iter().find(|(_, ends)| !ends.is_empty()) {
        let (mut ring, mut corner) = (Vec::new(), start);
        while ring.is_empty() || corner != start {
            let (before, ends) = (ring.last().copied().unwrap_or(corner), edges.get_mut(&corner).unwrap());
            let [a, b] = [before, corner].map(|point: [i32; 2]| point.map(f64::from));
            ends.sort_by_key(|end| side(a, b, end.map(f64::from)) < 0.0);
            ring.push(corner);
            corner = ends.remove(choose() % ends.len());
        }
        rings.push(ring);
    }
    rings
}

/// Ground from x = -1 to 11, whose top is at zero but for `shake`, drawn with a point about every `spacing`.
fn shaky_line(rng: &mut Rng, spacing: f64, shake: f64) -> Ring {
    let count = (12.0 / spacing) as i32;
    let point = |i| at(11.0 - (f64::from(i) + noise(rng) * 0.45) * spacing, noise(rng) * shake);
    (0..=count).map(point).collect()
}

#[test]
fn a_traced_drawing_with_a_hole_is_solid_without_a_crack() {
    let mut rng = Rng::new(1);
    let rings = [blob(&mut rng, [0.0; 2], 5.0, 2_000, 0.002), blob(&mut rng, [0.5, 0.0], 1.5, 400, 0.002)];
    (0..4).for_each(|_| check_drawing(&rings, &mut rng));

    let mut world = world();
    world.spawn_shapes(Body::fixed(), Shape::outline_with_holes(&rings[0], &rings[1..]).unwrap()).unwrap();
    let shot = |i| Body::dynamic().at(vec2!(0.5, 0)).velocity(Angle::from_ratio(i, 40).direction() * (5 + 2 * i));
    let ball = Shape::circle(fx!(0.02)).layers(2, 1).restitution(fx!(0.5));
    let balls: Vec<_> = (0..40).map(|i| world.spawn(shot(i), ball).unwrap()).collect();
    let hole = Outline::new(&rings[1], 0.0);
    for _ in 0..180 {
        world.step();
        assert!(balls.iter().all(|&ball| hole.holds(floats(world.body(ball).unwrap().position()))));
    }
}

#[test]
fn rings_may_touch_and_spikes_and_bridges_leave_nothing() {
    let square = ring(&[[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [0.0, 4.0]]);
    let mass = |outline: &[Point], holes: &[&[Point]]| {
        let (mut world, holes) = (world(), holes.iter().map(|hole| ring(hole)).collect::<Vec<_>>());
        let outline = if outline.is_empty() { square.clone() } else { ring(outline) };
        let body = world.spawn_shapes(Body::dynamic(), Shape::outline_with_holes(&outline, &holes).unwrap()).unwrap();
        assert!(world.cast_ray(vec2!(-9, 4.5), vec2!(20, 0), Filter::new()).is_none());
        world.body(body).unwrap().mass().to_f64()
    };
    let near = |value, expected| assert_near(value, expected, 1e-4);
    // An outline that touches its own edge, and one that touches its own corner.
    near(mass(&[[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [2.0, 0.0], [0.0, 4.0]], &[]), 8.0);
    near(mass(&[[0.0, 0.0], [2.0, 2.0], [4.0, 0.0], [4.0, 4.0], [2.0, 2.0], [0.0, 4.0]], &[]), 8.0);
    // Holes that touch the outline and each other, one that shares an edge with it, and ones with no area.
    near(mass(&[], &[&[[0.0, 2.0], [2.0, 2.0], [1.0, 3.0]], &[[2.0, 2.0], [4.0, 4.0], [3.0, 2.0]]]), 14.0);
    near(mass(&[], &[&[[1.0, 4.0], [3.0, 4.0], [2.0, 3.0]], &[], &[[1.0, 1.0], [2.0, 1.0], [3.0, 1.0]]]), 15.0);
    // Spikes: bent and outward, inward and right through, and one that comes back a hair to the side.
    let top = |spike: &[Point]| [&[[0.0, 0.0], [4.0, 0.0], [4.0, 4.0], [2.0, 4.0]], spike, &[[0.0, 4.0]]].concat();
    near(mass(&top(&[[2.0, 5.0], [3.0, 6.0], [2.0, 5.0], [2.0, 4.0]]), &[]), 16.0);
    near(mass(&top(&[[2.0, -3.0], [2.0, 4.0]]), &[]), 16.0);
    near(mass(&top(&[[2.3, 7.0], [2.1, 5.0], [1.99999, 4.0]]), &[]), 16.0);
    // A keyhole whose hole runs the same way as the outline.
    near(mass(&top(&[[2.0, 3.0], [1.0, 2.0], [3.0, 2.0], [2.0, 3.0], [2.0, 4.0]]), &[]), 15.0);
}

#[test]
fn a_keyhole_with_a_hairline_gap_is_closed() {
    for gap in [1e-7, 1e-5, 5e-4] {
        let hole = [[2.0 + gap, 4.0], [2.0 + gap, 3.0], [3.0, 2.0], [1.0, 2.0], [2.0, 3.0], [2.0, 4.0]];
        let outline = ring(&[&[[0.0, 4.0], [0.0, 0.0], [4.0, 0.0], [4.0, 4.0]], &hole[..]].concat());
        let mut world = world();
        world.spawn_shapes(Body::fixed(), Shape::outline(&outline).unwrap()).unwrap();
        let hit = world.cast_ray(at(2.0 + gap / 2.0, 5.0), vec2!(0, -9), Filter::new()).unwrap();
        assert_near(hit.point.y.to_f64(), 4.0, 1e-6);
    }
}

#[test]
fn a_hole_out_of_place_is_refused_with_where_it_is() {
    let square = |x: f64, half: f64| ring(&[[x - half, -half], [x + half, -half], [x + half, half], [x - half, half]]);
    let refusal = |holes: &[Ring]| Shape::outline_with_holes(&square(0.0, 4.0), holes).err().unwrap();
    assert!(matches!(refusal(&[square(9.0, 1.0)]), Error::StrayHole { at, .. } if square(9.0, 1.0).contains(&at)));
    let nested = refusal(&[square(0.0, 2.0), square(0.0, 1.0)]);
    assert!(matches!(nested, Error::StrayHole { at, .. } if square(0.0, 1.0).contains(&at)));
    let across = refusal(&[square(4.0, 1.0)]);
    assert!(matches!(across, Error::SelfCrossing { at, .. } if (at.x, at.y.abs()) == (fx!(4), fx!(1))));
    assert!(refusal(&[square(0.0, 4.0)]).to_string().contains("no area"));
}

#[test]
fn holes_are_read_from_text_and_bytes_with_or_without_a_heap() {
    let text = "shapes = [
        { outline = [[0, 0], [4, 0], [4, 4], [0, 4]], offset = [1, 0], angle = 30, friction = 0 },
        { hole = [[1, 1], [2, 1], [1, 2]] },
        { hole = [[3, 3], [2, 3], [3, 2]] },
        { circle = 1 },
    ]";
    let outline = vec![vec2!(0, 0), vec2!(4, 0), vec2!(4, 4), vec2!(0, 4)];
    let holes = [[vec2!(1, 1), vec2!(2, 1), vec2!(1, 2)], [vec2!(3, 3), vec2!(2, 3), vec2!(3, 2)]];
    let dress = |piece: Shape| piece.at(Vec2::X).rotated(Angle::from_ratio(1, 12)).friction(fx!(0));
    let shapes = Shape::outline_with_holes(&outline, &holes).unwrap().map(dress).chain([Shape::circle(fx!(1))]);

    let prefab: PrefabBuf = toml::from_str(text).unwrap();
    assert!(prefab.shapes().eq(shapes.clone()));
    assert_eq!(prefab.parts()[1], Part::hole(holes[0].to_vec()));
    assert_eq!(toml::from_str(&toml::to_string(&prefab).unwrap()), Ok(prefab.clone()));
    let bytes = postcard::to_allocvec(&prefab).unwrap();
    let bounded: Prefab<heapless::Vec<Part<heapless::Vec<Vec2, 4>>, 4>> = postcard::from_bytes(&bytes).unwrap();
    assert!(bounded.shapes().eq(shapes));

    let refusal = |from, to| toml::from_str::<PrefabBuf>(&text.replace(from, to)).unwrap_err().to_string();
    assert!(refusal("outline", "loop").contains("a hole must follow its outline"));
    assert!(refusal("[1, 2]] }", "[1, 2]], density = 3 }").contains("a hole has only points"));
    assert!(refusal("{ hole", "{ circle = 0, loop").contains("exactly one of"));
    assert!(refusal("{ hole", "{ circle = 0, hole").contains("exactly one of"));
    assert!(refusal("[1, 2]]", "[1, 9]]").contains("crosses itself near"));
}

#[test]
fn a_large_map_is_cut_whole() {
    let mut rng = Rng::new(2);
    let mut rings = vec![blob(&mut rng, [0.0; 2], 500.0, 40_000, 0.01)];
    rings.extend((0..400).map(|i| blob(&mut rng, [i % 20, i / 20].map(|it| f64::from(it * 15 - 150)), 4.0, 30, 0.01)));
    let area = |shape: Shape| match shape.geometry() {
        tickback::Geometry::Polygon { points } => moments(&points)[0],
        other => panic!("{other:?}"),
    };
    let expected = 2.0 * moments(&rings[0])[0] - rings.iter().map(|ring| moments(ring)[0]).sum::<f64>();
    assert_near(Shape::outline_with_holes(&rings[0], &rings[1..]).unwrap().map(area).sum(), expected, 1.0);
}

proptest! {
    #![proptest_config(crate::property::seeded(24))]

    #[test]
    fn drawings_of_any_size_and_density_match_their_area_and_surface(
        seed: u64, scale in -1.0..1.5f64, count in 12..3_000usize, holes in 0..6usize, shake in 0.0..1.0f64,
    ) {
        let (mut rng, radius) = (Rng::new(seed), 10f64.powf(scale));
        // Shaking by more than the spacing makes tiny loops.
        let shake = shake * 0.0005;
        let mut rings = vec![blob(&mut rng, [0.0; 2], radius, count, shake)];
        for angle in (0..holes).map(|hole| TAU * hole as f64 / 5.0) {
            let center = [angle.cos(), angle.sin()].map(|part| part * radius * 0.35);
            rings.push(blob(&mut rng, center, radius * 0.12, 6 + count / 8, shake));
        }
        for ring in &mut rings {
            let (start, is_reversed) = (rng.below(ring.len() as u32) as usize, rng.below(2) == 0);
            ring.rotate_left(start);
            if is_reversed {
                ring.reverse();
            }
            ring.extend((rng.below(2) == 0).then_some(ring[0]));
        }
        let mut spiky = rings.clone();
        for _ in 0..rng.below(6) {
            let place = rng.below(spiky[0].len() as u32) as usize;
            let (foot, reach) = (spiky[0][place], at(noise(&mut rng), noise(&mut rng)) * Fx::from_f64(radius));
            spiky[0].splice(place..place, [foot, foot + reach / 3, foot + reach]);
        }
        check_drawing(&rings, &mut rng);
        let (mut world, angle) = (world(), rng.angle());
        let pieces = Shape::outline_with_holes(&spiky[0], &spiky[1..]).unwrap().map(|piece| piece.rotated(angle));
        world.spawn_shapes(Body::fixed(), pieces).unwrap();
        rings.iter_mut().flatten().for_each(|point| *point = point.rotate(angle));
        check_solid(&world, &rings, &mut rng);
    }

    #[test]
    fn pixel_art_with_corners_that_touch_is_filled_exactly(
        seed: u64, size in 3..40i32, scale in -2.0..0.0f64, percent in 45..95u32, is_turned: bool,
    ) {
        let mut rng = Rng::new(seed);
        // One figure, whose cells may hang together by their corners alone.
        let (mut cells, mut open, by_corners) = (BTreeSet::new(), vec![(0, 0)], rng.below(2) == 0);
        let bitmap: Vec<_> = (0..size * size).map(|cell| cell == 0 || rng.below(100) < percent).collect();
        while let Some((x, y)) = open.pop() {
            if x.min(y) >= 0 && x.max(y) < size && bitmap[(y * size + x) as usize] && cells.insert((x, y)) {
                let around = (0..9).filter(|i| by_corners || i % 2 == 1);
                open.extend(around.map(|i| (x + i % 3 - 1, y + i / 3 - 1)));
            }
        }
        let rings = trace(|x, y| cells.contains(&(x, y)), size, || if by_corners { 1 } else { rng.below(2) as usize });
        let (pixel, angle) = (10f64.powf(scale), if is_turned { rng.angle() } else { Angle::ZERO });
        let place = |&[x, y]: &[i32; 2]| at(f64::from(x) * pixel, f64::from(y) * pixel).rotate(angle);
        let rings: Vec<Ring> = rings.iter().map(|ring| ring.iter().map(place).collect()).collect();
        let mut world = world();
        let pieces = Shape::outline_with_holes(&rings[0], &rings[1..]).unwrap().map(|piece| piece.density(fx!(100)));
        let body = world.spawn_shapes(Body::dynamic(), pieces).unwrap();
        let mass = cells.len() as f64 * pixel * pixel * 100.0;
        assert_near(world.body(body).unwrap().mass().to_f64(), mass, mass * 1e-4);
        check_solid(&world, &rings, &mut rng);
    }

    #[test]
    fn a_thin_curved_wall_stops_every_ray(seed: u64, scale in -4.0..-2.0f64, count in 200..2_000usize) {
        // The wall is the rim of a large solid, so the whole is simplified by more than the wall is thick.
        let (mut rng, thickness) = (Rng::new(seed), 10f64.powf(scale));
        let arc = |radius: f64, count: usize| (0..=count).map(move |i| TAU / 2.0 * i as f64 / count as f64)
            .map(move |angle| at(radius * angle.cos(), radius * angle.sin()));
        let outline: Ring = arc(0.5 + thickness, count).chain([vec2!(-9, -9), vec2!(9, -9)]).collect();
        let holes = [arc(0.5, count + rng.below(99) as usize).collect::<Ring>()];
        let mut world = world();
        world.spawn_shapes(Body::fixed(), Shape::outline_with_holes(&outline, &holes).unwrap()).unwrap();
        for i in 1..1_000 {
            let hit = world.cast_ray(vec2!(0, 0.0025), Angle::from_ratio(i, 2_000).direction(), Filter::new());
            assert_near(hit.unwrap().point.length().to_f64(), 0.5, BLUR);
        }
    }

    #[test]
    fn a_true_crossing_is_refused_with_its_place(
        seed: u64, scale in -1.0..2.5f64, quarter in 3..800i32, flatness in 0.2..1.0f64, has_point_on_it: bool,
    ) {
        let (mut rng, radius) = (Rng::new(seed), 10f64.powf(scale));
        let (center, turn) = (at(noise(&mut rng), noise(&mut rng)) * 100, rng.angle());
        let phase = if has_point_on_it { 0.0 } else { 0.3 };
        let eight = (0..quarter * 4).map(|i| (f64::from(i) + phase) * TAU / f64::from(quarter * 4));
        let eight = eight.map(|t| center + at(radius * t.sin(), radius * flatness * (2.0 * t).sin()).rotate(turn));
        let Err(Error::SelfCrossing { at, .. }) = Shape::outline(&eight.collect::<Ring>()) else { panic!("no crossing") };
        assert_near(at.distance(center).to_f64(), 0.0, 0.01 + radius * 2.0 / f64::from(quarter * quarter));
    }

    #[test]
    fn a_scribble_of_any_size_is_refused_or_spawns(seed: u64) {
        let mut rng = Rng::new(seed);
        for _ in 0..300 {
            let (cell, cells) = (Fx::from_bits(1 << rng.below(42)), 2 + rng.below(7));
            let angle = if rng.below(2) == 0 { rng.angle() } else { Angle::ZERO };
            let count = if rng.below(8) == 0 { 3 + rng.below(200) } else { 3 + rng.below(9) };
            let mut point = |_| Vec2::new(cell * rng.below(cells) as i32, cell * rng.below(cells) as i32).rotate(angle);
            let (points, mut world, turn) = ((0..count).map(&mut point).collect::<Ring>(), world(), rng.angle());
            if let Ok(pieces) = Shape::outline(&points) {
                world.spawn_shapes(Body::fixed(), pieces.map(|piece| piece.rotated(turn))).unwrap();
            }
            if let Ok(links) = Shape::chain(&points) {
                world.spawn_shapes(Body::fixed(), links.map(|link| link.rotated(turn))).unwrap();
            }
        }
    }

    #[test]
    fn a_dense_chain_keeps_its_ends_and_stays_on_the_drawing(
        seed: u64, scale in -1.3..1.0f64, count in 50..4_000usize, is_loop: bool,
    ) {
        let mut rng = Rng::new(seed);
        let points = blob(&mut rng, [0.0; 2], 10f64.powf(scale), count, 0.0004);
        let mut world = world();
        match is_loop {
            true => world.spawn_shapes(Body::fixed(), Shape::chain_loop(&points).unwrap()),
            false => world.spawn_shapes(Body::fixed(), Shape::chain(&points).unwrap()),
        }
        .unwrap();
        let links: Vec<_> = outlines(&world).into_iter().map(|(_, link)| link).collect();
        let end = points[if is_loop { 0 } else { points.len() - 1 }];
        assert_eq!((links[0].points[0], links[links.len() - 1].points[1]), (floats(points[0]), floats(end)));
        assert!(links.windows(2).all(|pair| pair[0].points[1] == pair[1].points[0]));
        assert!(points.iter().step_by(7).all(|&point| links.iter().any(|link| link.to_rim(floats(point)) < BLUR)));
    }

    #[test]
    fn bodies_slide_over_shaky_ground_without_stumbling(
        seed: u64, scale in -3.3..-1.8f64, shake in 0.0..0.0004f64, speed in 1.0..10.0f64, half in 0.05..0.5f64,
        build in 0..3usize, is_chain: bool,
    ) {
        let (mut rng, mut world, size) = (Rng::new(seed), world(), Fx::from_f64(half));
        let mut line = shaky_line(&mut rng, 10f64.powf(scale), shake);
        if is_chain {
            world.spawn_shapes(Body::fixed(), Shape::chain(&line).unwrap()).unwrap();
        } else {
            line.extend([vec2!(-1, -2), vec2!(11, -2)]);
            world.spawn_shapes(Body::fixed(), Shape::outline(&line).unwrap()).unwrap();
        }
        let shape = [Shape::rect(size, size), Shape::circle(size), Shape::capsule(Vec2::X * -size, Vec2::X * size, size)];
        let body = Body::dynamic().at(at(0.5, half + 0.001)).velocity(at(speed, 0.0));
        let body = world.spawn(body, shape[build].friction(fx!(0))).unwrap();
        for _ in 0..55 {
            world.step();
            assert_near(world.body(body).unwrap().velocity().x.to_f64(), speed, speed * 0.02);
            assert_near(world.body(body).unwrap().position().y.to_f64(), half, 0.005);
        }
    }

    #[test]
    fn a_traced_wheel_rolls_without_a_jolt(seed: u64, radius in 0.3..2.0f64, count in 300..3_000i32, speed in 1.0..6.0f64) {
        let (mut rng, mut world) = (Rng::new(seed), world());
        world.spawn(Body::fixed().at(vec2!(0, -1)), Shape::rect(fx!(50), fx!(1))).unwrap();
        let spoke = |i| Angle::from_ratio(i, count).direction() * Fx::from_f64(radius + noise(&mut rng) * 0.0001);
        let rim: Ring = (0..count).map(spoke).collect();
        let body = Body::dynamic().at(at(0.0, radius)).velocity(at(speed, 0.0)).spin(Fx::from_f64(-speed / radius));
        let body = world.spawn_shapes(body, Shape::outline(&rim).unwrap()).unwrap();
        // An edge that is 1 mm inside the rim spans an angle of sqrt(8 mm / r). A contact keeps its lever arm for a whole
        // step, which adds half a step's turn. A corner throws the wheel up at no more than its speed times their sum.
        let hop = (speed * ((0.008 / radius).sqrt() + speed / radius / 120.0)).powi(2) / 20.0;
        for _ in 0..60 {
            let (before, speed) = world.body(body).map(|body| (body.position().x, body.velocity().x.to_f64())).unwrap();
            world.step();
            let position = world.body(body).unwrap().position();
            assert_near((position.x - before).to_f64() * 60.0, speed, speed * 0.03);
            assert_near(position.y.to_f64(), radius, 0.002 + hop);
        }
    }
}
