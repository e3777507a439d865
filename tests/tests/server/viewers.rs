//! Viewers, which are sent the quantised stream and simulate nothing.

use std::collections::BTreeMap;

use tickback::stream::{Delivery, Field, Kind, Schema};
use tickback::{Capacity, Fx, Game, Simulate, fx};
use tickback_net::*;

use crate::pucks::*;
use crate::rig::*;
use crate::tally::*;

fn connect<S: Simulate<'static>>(rig: &mut Rig<S>) -> Connection<Socket> {
    let mut connection = Connection::new(rig.new_socket(), SERVER, ClientSettings::new().role(Role::Viewer)).unwrap();
    while matches!(connection.terms::<Rules>(), Ok(None)) {
        rig.step();
        connection.update(STEP).unwrap();
    }
    connection
}

fn watch_for<S: Simulate<'static>>(rig: &mut Rig<S>, viewer: &mut Viewer<Socket>, steps: u32) -> Result<(), NetError> {
    (0..steps).try_for_each(|_| {
        rig.step();
        viewer.update(STEP).map(drop)
    })
}

#[test]
fn a_viewer_that_comes_late_sees_the_bodies_within_its_budget_to_the_end_and_in_the_rematch() {
    let sim = || pucks(8, Faults::default());
    let settings = ServerSettings::new().wait_for(8).end_at(600).viewer_bytes_per_s(6000);
    let mut rig = Rig::new(sim(), scripted, link(100, 10, 0.05), settings, 1);
    (0..8).for_each(|_| _ = rig.join(sim(), ClientSettings::new().window(2)));
    rig.run_to_frame(100);
    let connection = connect(&mut rig);
    let schema = Schema::world(Pucks::capacity(&connection.terms().unwrap().unwrap().0));
    let mut viewer = connection.watch(schema).unwrap();
    let (mut truth, mut errors) = (BTreeMap::new(), Vec::new());
    while !viewer.status().is_over() {
        watch_for(&mut rig, &mut viewer, 1).unwrap();
        truth.insert(
            rig.server.frame(),
            rig.server.sim().world().bodies().map(|body| body.position()).collect::<Vec<_>>(),
        );
        if let Some(then) = viewer.frame().and_then(|frame| truth.get(&frame)) {
            errors
                .extend(viewer.receiver().bodies(Fx::ZERO).zip(then).map(|(seen, real)| seen.position.distance(*real)));
        }
    }
    // A step is 1 cm on each axis, and so is the error that calls for a correction.
    let close = errors.iter().filter(|&&error| error < fx!(0.025)).count();
    assert!(errors.len() > 15_000 && close > errors.len() * 95 / 100, "{close} of {}", errors.len());
    assert!(errors[errors.len() - 8..].iter().all(|&error| error < fx!(0.025)));
    assert_eq!(
        (viewer.status(), viewer.frame(), viewer.receiver().header().unwrap().paused),
        (Status::Finished, Some(600), true)
    );
    assert!((2000.0..6000.0).contains(&viewer.stats().down_bytes_per_s()), "{:?}", viewer.stats());
    rig.finish_in_agreement();

    rig.machines.clear();
    rig.server.rematch(pucks(3, Faults::default())).unwrap();
    rig.server.start();
    watch_for(&mut rig, &mut viewer, 250).unwrap();
    assert!(viewer.has_next_match());
    let mut viewer = viewer.into_connection().watch(schema).unwrap();
    watch_for(&mut rig, &mut viewer, 250).unwrap();
    assert_eq!((viewer.status(), viewer.receiver().bodies(viewer.ahead()).count()), (Status::Playing, 3));
    viewer.leave();
    watch_for(&mut rig, &mut viewer, 100).unwrap();
    assert!(viewer.status() == Status::Left && rig.server.clients().all(|client| client.role == Role::Player));
}

#[test]
fn a_game_streams_values_of_its_own_and_announcements() {
    const KINDS: [Kind; 1] = [Kind::new(1, &[Field::whole(0, 100)])];
    let mut rig = Rig::tally(1, 1, link(100, 20, 0.2), ServerSettings::new(), 1);
    let capture = |sim: &TallySim, scene: &mut tickback::stream::Scene, paused| {
        scene.begin(sim.frame(), 60, paused)?;
        scene.set(0, 0, 0, &[Fx::from_int(sim.game().picks.len() as i32)])
    };
    rig.server.stream(Schema::new(&KINDS), capture).unwrap();
    let mut viewer = connect(&mut rig).watch(Schema::new(&KINDS)).unwrap();
    watch_for(&mut rig, &mut viewer, 500).unwrap();
    for number in 0..20 {
        rig.client(0).send_command(0, &1).unwrap();
        rig.server.announce(&[number], Delivery::Reliable).unwrap();
        watch_for(&mut rig, &mut viewer, 10).unwrap();
    }
    watch_for(&mut rig, &mut viewer, 500).unwrap();
    assert_eq!(viewer.receiver().object(0, 0, viewer.ahead()).unwrap().values(), [fx!(20)]);
    assert!(std::iter::from_fn(|| viewer.poll_announcement()).map(|(_, bytes)| bytes[0]).eq(0..20));
    assert!(rig.server.announce(&[0; 65], Delivery::Reliable).is_err());
}

fn watched_tally(settings: ServerSettings) -> (Rig<TallySim>, Viewer<Socket>) {
    let mut rig = Rig::tally(1, 1, link(40, 0, 0.05), settings, 1);
    let schema = Schema::world(rig.server.sim().world().capacity());
    let mut viewer = connect(&mut rig).watch(schema).unwrap();
    watch_for(&mut rig, &mut viewer, 300).unwrap();
    (rig, viewer)
}

#[test]
fn a_burst_of_reliable_announcements_arrives_whole_and_in_order() {
    let (mut rig, mut viewer) = watched_tally(ServerSettings::new());
    (0..1_000u16).for_each(|number| rig.server.announce(&number.to_le_bytes(), Delivery::Reliable).unwrap());
    watch_for(&mut rig, &mut viewer, 1_000).unwrap();
    let heard = std::iter::from_fn(|| viewer.poll_announcement()).map(|(_, bytes)| bytes);
    assert!(heard.eq((0..1_000u16).map(u16::to_le_bytes)));
}

#[test]
fn a_viewer_that_stalls_for_a_second_gets_all_that_reached_it_meanwhile() {
    let (mut rig, mut viewer) = watched_tally(ServerSettings::new());
    let end = rig.server.frame() + 60;
    while rig.server.frame() < end {
        let next = rig.server.frame() + 1;
        (0..40).for_each(|_| rig.server.announce(&[], Delivery::Unreliable).unwrap());
        rig.run_to_frame(next);
    }
    viewer.update(STEP).unwrap();
    // The link loses a twentieth of the 2,400, and the last few are still on their way.
    assert!(std::iter::from_fn(|| viewer.poll_announcement()).count() > 1_800);
}

#[test]
fn a_viewer_whose_announcements_outgrow_the_queue_is_told() {
    let (mut rig, mut viewer) = watched_tally(ServerSettings::new().queue_bytes(4_096));
    (0..400).for_each(|_| rig.server.announce(&[1], Delivery::Reliable).unwrap());
    watch_for(&mut rig, &mut viewer, 100).unwrap();
    assert_eq!(viewer.status(), Status::Dismissed { reason: Dismissal::TooFarBehind });
}

#[test]
fn a_viewer_with_another_schema_or_with_no_stream_to_view_is_told() {
    let mut rig = Rig::tally(1, 1, link(20, 0, 0.0), ServerSettings::new(), 1);
    let mut viewer = connect(&mut rig).watch(Schema::world(Capacity::bodies(99))).unwrap();
    assert!(watch_for(&mut rig, &mut viewer, 100).unwrap_err().to_string().contains("schema"));
    assert!(matches!(connect(&mut rig).start(tally(1)), Err(NetError::CannotWatch)));

    rig.server.rematch_with_terms(tally(1), &(), 0).unwrap();
    let mut viewer = connect(&mut rig).watch(Schema::world(Capacity::bodies(1))).unwrap();
    watch_for(&mut rig, &mut viewer, 100).unwrap();
    assert_eq!(viewer.status(), Status::Dismissed { reason: Dismissal::NoStream });
}

/// One falling ball. Each command pauses or resumes it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Fall {
    is_paused: bool,
}

impl Game for Fall {
    const NAME: &'static str = "fall";
    type Assets = ();
    type Setup = ();
    type Input = [u8; 2];
    type Command = u8;
    type Event = ();

    fn seats(_: &()) -> usize {
        2
    }

    fn capacity(_: &()) -> Capacity {
        Capacity::bodies(1)
    }

    fn start(_: &(), start: &mut tickback::Start<Self>) -> Result<Self, tickback::Error> {
        start.world.spawn(tickback::Body::dynamic(), tickback::Shape::circle(fx!(0.5)))?;
        Ok(Self { is_paused: false })
    }

    fn tick(&mut self, tick: &mut tickback::Tick<Self>) {
        self.is_paused ^= tick.commands().count() % 2 == 1;
        if !self.is_paused {
            tick.world.step();
        }
    }
}

#[test]
fn one_player_pauses_and_another_joins_and_resumes_while_a_viewer_looks_on() {
    let sim = || tickback::Simulation::<Fall>::new((), (), 1).unwrap();
    let mut rig = Rig::new(sim(), press, link(100, 20, 0.05), ServerSettings::new().end_at(600), 1);
    rig.join(sim(), ClientSettings::new());
    let mut viewer = connect(&mut rig).watch(Schema::world(Fall::capacity(&()))).unwrap();
    let mut is_paused_after = |rig: &mut Rig<_>, steps| {
        watch_for(rig, &mut viewer, steps).unwrap();
        viewer.receiver().header().unwrap().paused
    };
    assert!(!is_paused_after(&mut rig, 400));
    rig.client(0).send_command(0, &0).unwrap();
    assert!(is_paused_after(&mut rig, 200));
    let steps = rig.server.sim().world().steps();
    rig.join(sim(), ClientSettings::new());
    assert!(is_paused_after(&mut rig, 500));
    assert_eq!([0, 1].map(|index| rig.client(index).sim().world().steps()), [steps; 2]);
    rig.client(1).send_command(1, &0).unwrap();
    assert!(!is_paused_after(&mut rig, 200));
    rig.finish_in_agreement();
    assert!(rig.server.sim().world().steps() > steps + 200);
}
