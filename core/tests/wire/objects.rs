//! A game's own kinds: quantising, the classes of update, healing, and the budget.

use tickback::stream::*;
use tickback::{Fx, Memory, Rng, Vec2, fx};

use crate::counting::allocations;
use crate::link::*;

const TENTHS: Field = Field::new(fx!(0), fx!(1000), fx!(0.1));
const POINTS: [Kind; 1] = [Kind::new(1000, &[TENTHS, TENTHS]).place(0, 1)];

fn shown(link: &Link, index: u32) -> Vec<Fx> {
    link.receiver.object(0, index, Fx::ZERO).map(|seen| seen.values().to_vec()).unwrap_or_default()
}

fn near(shown: &[Fx], actual: &[Fx], within: Fx) -> bool {
    shown.len() == actual.len() && shown.iter().zip(actual).all(|(&a, &b)| (a - b).abs() <= within)
}

fn scatter(link: &mut Link, rng: &mut Rng, count: u32) -> Vec<[Fx; 2]> {
    let points: Vec<_> = (0..count).map(|_| [rng.unit() * 1000, rng.unit() * 1000]).collect();
    (0..).zip(&points).for_each(|(index, point)| link.scene.set(0, index, 0, point).unwrap());
    points
}

#[test]
fn a_thousand_in_tenths_takes_14_bits_a_value() {
    assert_eq!(TENTHS.bits(), Ok(14));
    let mut link = Link::new(Schema::new(&POINTS), AMPLE, CALM);
    let points = scatter(&mut link, &mut Rng::new(1), 1000);
    // Two values, and a bit each to say that the generation and the list of fields are as in the object before.
    let bits = link.update() as f64 * 8.0 / 1000.0;
    assert!((30.0..30.3).contains(&bits), "{bits} bits an object");
    assert!((0..).zip(&points).all(|(index, point)| near(&shown(&link, index), point, fx!(0.05001))));
    assert_eq!(link.update(), 0, "objects that continue cost nothing");
}

#[test]
fn values_are_clamped_angles_wrap_and_words_are_exact() {
    let fields = [TENTHS, Field::angle(8), Field::word(), Field::whole(-3, 3), Field::new(fx!(-1), fx!(2), fx!(0.7))];
    let mut link = Link::new(Schema::new(&[Kind::new(1, &fields)]), AMPLE, CALM);
    let word = Fx::from_bits(u32::MAX.into());
    for (given, expected) in [
        ([Fx::MAX, fx!(1.25), word, fx!(-9), fx!(0)], [fx!(1000), fx!(0.25), word, fx!(-3), fx!(0)]),
        ([Fx::MIN, fx!(0.4999), Fx::EPSILON, fx!(2.6), fx!(9)], [fx!(0), fx!(-0.5), Fx::EPSILON, fx!(3), fx!(2)]),
    ] {
        link.scene.set(0, 0, 0, &given).unwrap();
        link.update();
        assert_eq!(shown(&link, 0), expected);
        link.scene.set(0, 0, 0, &given).unwrap();
        assert_eq!(link.update(), 0);
    }
}

#[test]
fn a_change_is_sent_only_once_it_passes_the_threshold() {
    let mut link = Link::new(Schema::new(&[Kind::new(1, &[TENTHS.threshold(fx!(2.5))])]), AMPLE, CALM);
    for (value, expected) in [(10, 10), (11, 10), (8, 10), (13, 13), (12, 13)] {
        link.scene.set(0, 0, 0, &[value.into()]).unwrap();
        link.update();
        assert!(near(&shown(&link, 0), &[expected.into()], fx!(0.001)), "at {value}");
    }
}

#[test]
fn a_parabola_is_sent_once_and_stands_still_in_a_pause() {
    let fields = [TENTHS.rate(1), Field::whole(-99, 99).rate(2), Field::whole(-20, 20)];
    let mut link = Link::new(Schema::new(&[Kind::new(1, &fields)]), AMPLE, CALM);
    let height = |t: Fx| t * 40 - t * t * 5;
    for tick in 0..=240 {
        let t = Fx::from_ratio(tick, 60);
        link.scene.begin(tick as u32, 60, false).unwrap();
        link.scene.set(0, 0, 0, &[height(t), fx!(40) - t * 10, fx!(-10)]).unwrap();
        assert_eq!(link.update() > 0, tick == 0);
        let soon = link.receiver.object(0, 0, fx!(0.3)).unwrap();
        assert!(near(&soon.values()[..1], &[height(t + fx!(0.3))], fx!(0.001)));
    }
    link.scene.begin(240, 60, true).unwrap();
    link.update();
    let Header { match_id, frame, paused, .. } = link.receiver.header().unwrap();
    assert_eq!((match_id, frame, paused), (MATCH, 240, true));
    assert_eq!(link.receiver.object(0, 0, fx!(1)).unwrap().values(), [fx!(80), fx!(0), fx!(-10)]);
}

#[test]
fn runs_shared_values_and_small_changes_take_few_bits() {
    let mut link = Link::new(Schema::new(&POINTS), AMPLE, CALM);
    let mut bits_each = |point: &dyn Fn(i32) -> Option<[Fx; 2]>| {
        for index in 0..1000 {
            match point(index as i32) {
                Some(point) => link.scene.set(0, index, 0, &point).unwrap(),
                None => link.scene.remove(0, index).unwrap(),
            }
        }
        let bytes = link.update();
        let expected = |index: u32| point(index as i32).map(Vec::from).unwrap_or_default();
        assert!((0..1000).all(|index| near(&shown(&link, index), &expected(index), fx!(0.001))));
        bytes as f64 * 8.0 / 1000.0
    };
    assert!(bits_each(&|_| Some([fx!(500), fx!(7)])) < 2.1, "spawns that share everything");
    assert!(bits_each(&|_| Some([fx!(900), fx!(7)])) < 4.1, "changes to one value");
    assert!(bits_each(&|index| Some([index.into(), fx!(7)])) < 18.2, "large changes to one field");
    assert!(bits_each(&|index| Some([Fx::from(index) + fx!(0.3), fx!(7)])) < 8.1, "small changes to one field");
    assert!(bits_each(&|_| None) < 0.04, "a run of expiries");
}

/// Every version of every object holds its own number, so any mixture of two would show.
#[test]
fn through_loss_and_reordering_a_viewer_shows_only_what_was_true_and_ends_up_right() {
    let fields = [Field::word(), Field::whole(0, 1 << 20), Field::whole(0, 1 << 20), Field::whole(0, 3)];
    for budget in [AMPLE.datagram(256), Budget::per_update(300).overhead(OVERHEAD)] {
        let (mut link, mut rng) = (Link::new(Schema::new(&[Kind::new(200, &fields)]), budget, STORM), Rng::new(2));
        let mut pasts = vec![vec![(0, [Fx::ZERO; 4])]; 200];
        let (mut alive, mut newest_shown) = ([false; 200], [0; 200]);
        for tick in 0..900 {
            link.weather.loss = if (300..340).contains(&tick) { 100 } else { STORM.loss };
            for (index, past) in pasts.iter_mut().enumerate().filter(|_| tick < 600) {
                let (mut generation, mut values) = past[past.len() - 1];
                match rng.below(if index < 50 { 40 } else { 600 }) {
                    0 => alive[index] = false,
                    1..38 => {
                        generation += u32::from(!alive[index] || rng.below(30) == 0);
                        values[0] = Fx::from_bits(past.len() as i64);
                        let (field, leap) = (1 + rng.below(3) as usize, 1 << rng.below(16));
                        let moved = values[field] + Fx::from((rng.signed() * leap).round_to_int());
                        values[field] = moved.clamp(Fx::ZERO, if field == 3 { fx!(3) } else { fx!(1_000_000) });
                        past.push((generation, values));
                        alive[index] = true;
                        link.scene.set(0, index as u32, generation, &values).unwrap();
                    }
                    _ => {}
                }
                if !alive[index] {
                    link.scene.remove(0, index as u32).unwrap();
                }
            }
            link.update();
            for seen in link.receiver.objects(0, Fx::ZERO) {
                let (index, version) = (seen.index as usize, seen.values()[0].to_bits() as usize);
                assert_eq!((seen.generation, seen.values().try_into().unwrap()), pasts[index][version], "tick {tick}");
                assert!(version >= std::mem::replace(&mut newest_shown[index], version), "an object went back in time");
            }
        }
        for (index, past) in pasts.iter().enumerate() {
            assert_eq!(shown(&link, index as u32), if alive[index] { &past[past.len() - 1].1[..] } else { &[] });
        }
        assert_eq!(link.update(), 0);
    }
}

#[test]
fn every_datagram_stands_alone() {
    let mut link = Link::new(Schema::new(&POINTS), AMPLE.datagram(500), CALM);
    let (points, mut total) = (scatter(&mut link, &mut Rng::new(3), 1000), 0);
    let datagrams = link.send();
    for datagram in &datagrams {
        let mut alone = Receiver::new(Schema::new(&POINTS), MATCH).unwrap();
        alone.receive(datagram, |_| ()).unwrap();
        assert!(alone.objects(0, Fx::ZERO).all(|seen| near(seen.values(), &points[seen.index as usize], fx!(0.051))));
        total += alone.objects(0, Fx::ZERO).count();
    }
    assert_eq!((total, datagrams.len()), (1000, 8));
    assert!(datagrams[..7].iter().all(|datagram| (496..=500).contains(&datagram.len())));
}

#[test]
fn only_what_is_known_lost_is_sent_again() {
    let mut link = Link::new(Schema::new(&POINTS), AMPLE, Weather { delay: 5, ..CALM });
    let mut rng = Rng::new(4);
    scatter(&mut link, &mut rng, 100);
    let sizes: Vec<_> = (0..20).map(|_| link.update()).collect();
    assert!(sizes[0] > 300 && sizes[1..] == [0; 19], "{sizes:?}");

    let points = scatter(&mut link, &mut rng, 100);
    link.weather.loss = 100;
    link.update();
    link.weather.loss = 0;
    // The next update's acknowledgement, a round trip later, is the first sign of the loss.
    let resent: Vec<_> = (1..30).filter(|_| link.update() > 0).collect();
    assert_eq!(resent, [11]);
    assert!(near(&shown(&link, 99), &points[99], fx!(0.051)));
}

#[test]
fn a_viewer_that_falls_silent_is_spared_and_catches_up_when_it_is_back() {
    let (mut link, mut rng) = (Link::new(Schema::new(&POINTS), AMPLE, Weather { loss: 100, ..CALM }), Rng::new(5));
    let mut points = Vec::new();
    for update in 0..2000 {
        points = scatter(&mut link, &mut rng, 3);
        assert_eq!(link.update() > 0, update < 512);
    }
    link.weather = CALM;
    (0..2).for_each(|_| _ = link.update());
    assert!(near(&shown(&link, 2), &points[2], fx!(0.051)));
}

#[test]
fn under_a_budget_near_objects_go_first_and_none_starves() {
    let mut link = Link::new(Schema::new(&POINTS), Budget::per_update(200).overhead(OVERHEAD), CALM);
    // Each stands at its index, and shows the tick of the last update that reached the viewer.
    let (mut updates, mut worst_wait) = ([0; 1000], 0);
    for tick in 1..=600 {
        link.sender.focus(Vec2::new(fx!(1000), Fx::from(tick) / 10), fx!(20));
        (0..1000).for_each(|index| link.scene.set(0, index, 0, &[(index as i32).into(), Fx::from(tick) / 10]).unwrap());
        link.update();
        assert!(link.bytes <= 200 * tick as usize);
        assert!(tick > 1 || (!shown(&link, 990).is_empty() && shown(&link, 0).is_empty()));
        for (index, count) in (0..).zip(&mut updates) {
            let wait = tick - shown(&link, index).get(1).map_or(0, |&y| (y * 10).round_to_int());
            (*count, worst_wait) = (*count + u32::from(wait == 0), worst_wait.max(wait));
        }
    }
    assert!(link.bytes > 199 * 600, "the budget is used");
    // Near ones gain urgency 16 times as fast, and waiting for whole updates can cost them half of that.
    assert!(updates[990] >= 8 * updates[0] && worst_wait < 80, "{} {} {worst_wait}", updates[990], updates[0]);
}

#[test]
fn the_least_budget_still_delivers_the_largest_object_and_announcement() {
    let words = [Field::word(); MAX_FIELDS];
    let kinds = [Kind::new(1, &words), Kind::new(9, &[TENTHS]).priority(3)];
    let mut link = Link::new(Schema::new(&kinds), Budget::per_update(24).datagram(256), CALM);
    let values = [Fx::from_bits(u32::MAX.into()); MAX_FIELDS];
    link.scene.set(0, 0, 1 << 31, &values).unwrap();
    link.sender.announce(1 << 31, &[9; MAX_ANNOUNCEMENT_BYTES], Delivery::Reliable).unwrap();
    for tick in 0..600 {
        (0..9).for_each(|index| link.scene.set(1, index, 0, &[tick.into()]).unwrap());
        link.update();
    }
    assert_eq!((shown(&link, 0), link.announcements.len()), (values.to_vec(), 1));
}

#[test]
fn on_borrowed_storage_nothing_allocates() {
    let schema = Schema::new(&POINTS);
    let mut bytes = [Scene::bytes, Sender::bytes, Receiver::bytes].map(|size| vec![0xAA; size(schema).unwrap()]);
    assert!(Scene::new_in(&mut Memory::new(&mut bytes[0][100..]), schema, MATCH).is_err());
    let count = allocations(|| {
        let [scene, sender, receiver] = &mut bytes.each_mut().map(|bytes| Memory::new(bytes));
        let mut scene = Scene::new_in(scene, schema, MATCH).unwrap();
        let mut sender = Sender::new_in(sender, &scene, AMPLE).unwrap();
        let mut receiver = Receiver::new_in(receiver, schema, MATCH).unwrap();
        (0..1000).for_each(|index| scene.set(0, index, 0, &[(index as i32).into(); 2]).unwrap());
        sender.announce(0, b"bang", Delivery::Reliable).unwrap();
        assert_eq!(sender.send(&scene, |datagram| receiver.receive(datagram, |_| ()).unwrap()), Ok(0));
        sender.acknowledge(&receiver.ack()).unwrap();
        assert_eq!(receiver.objects(0, Fx::ZERO).count(), 1000);
    });
    assert_eq!(count, 0);
}
