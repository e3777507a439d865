//! A view passes over bodies at rest, and must notice whatever then happens to one of them.

use std::cell::Cell;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::view::{Feel, Remote, View, Visible};
use tickback::*;

const TILES: i32 = 1_000;
const PICTURE: Duration = Duration::from_nanos(16_666_667);

/// What seat 0 can do to the last tile. Inputs below these teleport it to that height.
const REMOVE: u8 = 100;
const RETAG: u8 = 101;
const CLAIM: u8 = 102;
const RESPAWN: u8 = 103;

thread_local!(static LOOKS: Cell<usize> = const { Cell::new(0) });

/// A row of tiles. The setup is its height.
#[derive(Clone, Serialize, Deserialize)]
struct Row {
    last: BodyId,
    is_claimed: bool,
}

impl Game for Row {
    const NAME: &'static str = "row";
    type Assets = ();
    type Setup = i32;
    type Input = [u8; 1];
    type Command = ();
    type Event = ();

    fn seats(_: &i32) -> usize {
        1
    }

    fn start(&height: &i32, start: &mut Start<Self>) -> Result<Self, Error> {
        let mut last = BodyId::default();
        for x in 0..TILES {
            last = start.world.spawn(Body::fixed().at(Vec2::new(x.into(), height.into())), Shape::circle(Fx::HALF))?;
        }
        Ok(Self { last, is_claimed: false })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let ([input], world) = (tick.input(0).unwrap_or_default(), &mut *tick.world);
        match input {
            0 => {}
            REMOVE => world.despawn(self.last).unwrap(),
            RETAG => world.body_mut(self.last).unwrap().set_tag(7),
            RESPAWN => {
                let body = world.body(self.last).unwrap().def();
                world.despawn(self.last).unwrap();
                self.last = world.spawn(body, Shape::circle(Fx::HALF)).unwrap();
            }
            CLAIM => self.is_claimed = true,
            y => world.body_mut(self.last).unwrap().teleport(Vec2::Y * i32::from(y), Angle::ZERO).unwrap(),
        }
        world.step();
    }
}

impl Visible for Row {
    fn owner(&self, body: BodyRef) -> Option<usize> {
        LOOKS.set(LOOKS.get() + 1);
        (self.is_claimed && body.id() == self.last).then_some(0)
    }
}

struct Rig {
    timeline: Timeline<'static, Simulation<'static, Row>>,
    view: View<'static, Row>,
}

impl Rig {
    /// After ten frames at rest. None is confirmed.
    fn new(height: i32, feel: Feel) -> Self {
        let sim = Simulation::new((), height, 0).unwrap();
        let view = View::new(&sim, feel).unwrap();
        let mut rig = Self { view, timeline: Timeline::new(sim, TimelineSettings::new().window(200)).unwrap() };
        rig.play(&[0; 10]);
        rig
    }

    fn play(&mut self, inputs: &[u8]) {
        for &input in inputs {
            self.timeline.tick(&[Some([input])]).unwrap();
            self.view.update(&self.timeline, None, 0.5, PICTURE);
        }
    }

    /// Plays the frames from `frame` again with no picture, the first of them with `input`.
    fn revise(&mut self, frame: u32, input: u8) {
        let end = self.timeline.frame();
        self.timeline.rewind(frame).unwrap();
        (frame..end).for_each(|now| self.timeline.tick(&[Some([if now == frame { input } else { 0 }])]).unwrap());
    }

    fn last(&self) -> Option<(Fx, u64)> {
        self.view.body(self.timeline.sim().game().last).map(|body| (body.position.y, body.tag))
    }
}

#[test]
fn a_picture_of_a_level_at_rest_reads_none_of_it() {
    let mut rig = Rig::new(0, Feel::new());
    LOOKS.set(0);
    rig.play(&[0; 10]);
    assert_eq!((LOOKS.get(), rig.view.bodies().count()), (0, TILES as usize));
}

#[test]
fn a_loaded_state_in_which_only_an_id_differs_is_shown() {
    let [mut rig, mut other] = [(); 2].map(|()| Rig::new(0, Feel::new()));
    other.play(&[RESPAWN, 0]);
    rig.timeline.replace(&other.timeline.sim().to_bytes().unwrap()).unwrap();
    rig.play(&[0; 3]);
    assert_eq!(rig.last(), Some((Fx::ZERO, 0)));
}

#[test]
fn a_change_to_a_body_at_rest_is_shown_at_once() {
    let mut rig = Rig::new(0, Feel::new());
    for (input, shown) in [(3, Some((fx!(3), 0))), (RETAG, Some((fx!(3), 7))), (REMOVE, None)] {
        rig.play(&[input]);
        assert_eq!(rig.last(), shown);
        rig.play(&[0; 5]);
    }
    rig.revise(10, 0);
    rig.play(&[0]);
    assert_eq!(rig.last(), Some((Fx::ZERO, 0)));
}

#[test]
fn a_correction_to_a_body_at_rest_fades_to_the_end() {
    let mut rig = Rig::new(0, Feel::new().half_life(PICTURE));
    rig.play(&[1, 0, 0, 0, 0]);
    rig.revise(10, 3);
    for height in [1.0, 2.0, 2.5, 2.75, 2.875] {
        rig.play(&[0]);
        super::assert_near(rig.last().unwrap().0.to_f64(), height);
    }
}

#[test]
fn a_body_at_rest_follows_its_new_owner_to_another_lane() {
    let mut rig = Rig::new(0, Feel::new().remote(0, Remote::Confirmed).half_life(Duration::ZERO));
    rig.play(&[3, 0, 0, 0, 0]);
    assert_eq!(rig.last(), Some((fx!(3), 0)));
    // The confirmed frame is still the first, on which it had not moved.
    rig.play(&[CLAIM]);
    assert_eq!(rig.last(), Some((Fx::ZERO, 0)));
}

#[test]
fn a_view_tells_apart_two_worlds_that_were_built_in_the_same_order() {
    let (mut low, high) = (Rig::new(0, Feel::new().half_life(Duration::ZERO)), Rig::new(2, Feel::new()));
    low.view.update(&high.timeline, None, 0.5, PICTURE);
    assert!(low.view.bodies().all(|body| body.position.y == fx!(2)));
}
