//! Projectiles in the view, against flights that are known in closed form.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::view::{DrawnProjectile, Feel, View, Visible};
use tickback::*;

use super::{assert_near, every_rate};

const PAUSE: u8 = 1;
const EXTRA_SHOT: u8 = 2;
/// The frame that fires all but the extra shot.
const FIRED: u32 = 3;
const ARC: u16 = 0;
const BOUNCER: u16 = 1;
const BEAM: u16 = 2;

#[derive(Clone, Copy)]
struct Order(u8);

impl Input for Order {
    type Bytes = [u8; 1];

    fn to_bytes(self) -> [u8; 1] {
        [self.0]
    }

    fn from_bytes([bits]: [u8; 1]) -> Self {
        Self(bits)
    }
}

/// A thrown shot, one that bounces off a wall at x = 10, and a beam that turns.
#[derive(Clone, Serialize, Deserialize)]
struct Range;

impl Game for Range {
    const NAME: &'static str = "range";
    type Assets = ();
    type Setup = u32;
    type Input = Order;
    type Command = ();
    type Event = ();

    fn seats(_: &u32) -> usize {
        1
    }

    fn capacity(_: &u32) -> Capacity {
        Capacity::bodies(1).projectiles(4)
    }

    fn settings(tick_rate: &u32) -> Settings {
        Settings::new().tick_rate(*tick_rate)
    }

    fn start(_: &u32, start: &mut Start<Self>) -> Result<Self, Error> {
        start.world.spawn(Body::fixed().at(vec2!(11, 0)), Shape::rect(fx!(1), fx!(1))).map(|_| Self)
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let order = tick.input(0).map_or(0, |order| order.0);
        if order == EXTRA_SHOT {
            tick.world.fire(Projectile::new(vec2!(0, 1), vec2!(1, 0)).kind(9)).unwrap();
        }
        if tick.frame() == FIRED {
            let shots = [
                Projectile::new(Vec2::ZERO, vec2!(-3, 4)).acceleration(vec2!(0, -2)).kind(ARC).order(5),
                Projectile::new(Vec2::ZERO, vec2!(27, 0)).bounce(u32::MAX).kind(BOUNCER),
                Projectile::new(Vec2::ZERO, Vec2::ZERO).beam(fx!(2)).spin(fx!(1)).kind(BEAM).order(-5),
            ];
            shots.into_iter().for_each(|shot| _ = tick.world.fire(shot).unwrap());
        }
        if order != PAUSE {
            tick.world.step();
        }
    }
}

impl Visible for Range {}

fn timeline(tick_rate: u32) -> Timeline<'static, Simulation<'static, Range>> {
    Timeline::new(Simulation::new((), tick_rate, 0).unwrap(), TimelineSettings::new()).unwrap()
}

fn find(view: &View<Range>, kind: u16) -> DrawnProjectile {
    view.projectiles().find(|shot| shot.kind == kind).unwrap()
}

#[test]
fn projectiles_fly_evenly_and_in_draw_order_at_any_rates_with_or_without_a_timeline() {
    for (tick_rate, display_rate) in every_rate() {
        let (mut timeline, elapsed) = (timeline(tick_rate), Duration::from_secs(1) / display_rate);
        let [mut shown, mut followed, mut copy] = [(); 3].map(|()| View::new(timeline.sim(), Feel::new()).unwrap());
        for picture in 1..display_rate {
            let clock = f64::from(picture * tick_rate) / f64::from(display_rate);
            for frame in timeline.frame()..clock as u32 {
                timeline.confirm(frame).unwrap();
                timeline.tick(&[]).unwrap();
            }
            shown.update(&timeline, None, clock.fract() as f32, elapsed);
            followed.follow(timeline.sim(), clock.fract() as f32, elapsed);
            copy.clone_from(&shown);
            let age = clock - 1.0 - f64::from(FIRED);
            let seconds = age / f64::from(tick_rate);
            for view in [&shown, &followed, &copy].into_iter().filter(|_| seconds > 0.04) {
                assert!(view.projectiles().map(|shot| shot.kind).eq([BEAM, BOUNCER, ARC]));
                assert_near(find(view, ARC).position.x.to_f64(), -3.0 * seconds);
                assert_near(find(view, ARC).position.y.to_f64(), (4.0 - seconds) * seconds);
                assert_near(find(view, ARC).age.to_f64(), age);
                assert_near(find(view, BEAM).facing.to_radians().to_f64(), seconds);
                // Its rim meets the wall at 9.95. Over the tick of the bounce it cuts the corner, and stays outside.
                let (drawn, to_wall) = (find(view, BOUNCER).position.x.to_f64(), (27.0 * seconds - 9.95).abs());
                let slack = if to_wall < 27.0 / f64::from(tick_rate.min(display_rate)) { 0.9 } else { 0.001 };
                assert!((-0.001..slack).contains(&(9.95 - to_wall - drawn)), "{drawn} after {seconds} s");
            }
        }
    }
}

#[test]
fn projectiles_stand_still_in_a_tick_without_a_step() {
    let mut timeline = timeline(60);
    [0, 0, 0, 0, 0, PAUSE].into_iter().for_each(|order| timeline.tick(&[Some(Order(order))]).unwrap());
    let mut view = View::new(timeline.sim(), Feel::new()).unwrap();
    view.reset();
    assert_eq!(view.projectiles().len(), 0);
    view.update(&timeline, None, 0.25, Duration::ZERO);
    assert_near(find(&view, BOUNCER).position.x.to_f64(), 0.9);
    assert_eq!(find(&view, BOUNCER).age, fx!(2));
}

#[test]
fn a_rollback_that_shifts_the_ids_moves_no_projectile() {
    let mut timeline = timeline(60);
    let mut view = View::new(timeline.sim(), Feel::new()).unwrap();
    let [guessed, known] = [0, EXTRA_SHOT].map(|order| {
        timeline.rewind(0).unwrap();
        [order, 0, 0, 0, 0, 0].into_iter().for_each(|order| timeline.tick(&[Some(Order(order))]).unwrap());
        view.update(&timeline, None, 0.5, Duration::from_secs(1));
        [ARC, BOUNCER].map(|kind| find(&view, kind))
    });
    assert_eq!(guessed[1].id, known[0].id);
    assert_eq!(guessed.map(|shot| shot.position), known.map(|shot| shot.position));
}
