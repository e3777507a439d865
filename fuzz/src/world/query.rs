//! Queries. They read the broad phase, whose shape depends on history, and their answers must not.

use std::fmt::Debug;

use arbitrary::Arbitrary;
use tickback::{Filter, Found, Shape, Vec2, World};

use super::call::{Answer, answer, body, shape};
use super::defs::ShapeDef;
use super::history::Rewind;
use crate::values::{Few, Pick, Point, Push, Scale};

/// Short, so that results overflow and the choice of which to keep is tested.
const ROOM: usize = 3;

/// Returns `all`, once `first` is seen to hold its start and to count its rest.
pub(super) fn whole<T: PartialEq + Debug>(all: Vec<T>, first: Found<T, ROOM>) -> Vec<T> {
    assert_eq!(*first, all[..all.len().min(ROOM)], "the short list is not the start of the whole");
    assert_eq!(first.len() + first.dropped() as usize, all.len(), "the short list miscounts the rest");
    all
}

#[derive(Arbitrary, Debug)]
pub(super) struct Query(Kind, Point, Few<Sieve, 2>);

#[derive(Arbitrary, Debug)]
enum Kind {
    Ray(Push),
    Cast(ShapeDef, Push),
    Point,
    Box(Point),
    Overlap(ShapeDef),
    Nearest(Scale),
    Pair(ShapeDef, Push, Pick),
    Rewind(Rewind),
}

#[derive(Arbitrary, Debug)]
enum Sieve {
    Mask(u8),
    Excluding(Pick),
    WithSensors,
    WithoutOneWay,
}

impl Query {
    pub(super) fn apply(&self, world: &World, origin: Vec2) -> Answer {
        let filter = self.2.0.iter().fold(Filter::new(), |filter, sieve| match *sieve {
            Sieve::Mask(mask) => filter.mask(mask.into()),
            Sieve::Excluding(pick) => filter.excluding(body(world, pick)),
            Sieve::WithSensors => filter.with_sensors(),
            Sieve::WithoutOneWay => filter.without_one_way(),
        });
        let at = origin + self.1.get();
        match &self.0 {
            Kind::Ray(path) => {
                let first = world.cast_ray_all::<ROOM>(at, path.get(), filter);
                let all = whole(world.cast_ray_vec(at, path.get(), filter), first);
                assert_eq!(world.cast_ray(at, path.get(), filter), all.first().copied(), "the nearest is not first");
                answer(Ok(all))
            }
            Kind::Cast(probe, path) => {
                let first = world.cast_shape_all::<ROOM>(probe.get(), at, path.get(), filter)?;
                let all = whole(world.cast_shape_vec(probe.get(), at, path.get(), filter)?, first);
                let nearest = world.cast_shape(probe.get(), at, path.get(), filter)?;
                assert_eq!(nearest, all.first().copied(), "the nearest is not first");
                answer(Ok(all))
            }
            Kind::Rewind(rewind) => rewind.apply(world, at, filter),
            Kind::Point => answer(Ok(whole(world.overlap_point_vec(at, filter), world.overlap_point(at, filter)))),
            Kind::Box(corner) => {
                let corner = origin + corner.get();
                answer(Ok(whole(world.overlap_box_vec(at, corner, filter), world.overlap_box(at, corner, filter))))
            }
            Kind::Overlap(probe) => {
                let first = world.overlap_shape(probe.get(), at, filter)?;
                answer(Ok(whole(world.overlap_shape_vec(probe.get(), at, filter)?, first)))
            }
            Kind::Nearest(range) => answer(Ok(world.nearest(at, range.0, filter))),
            Kind::Pair(probe, path, pick) => {
                let (probe, other): (Shape, _) = (probe.get().mirrored(), world.shape(shape(world, *pick))?.def());
                let still = (probe.overlaps(at, other, origin), probe.gap(at, other, origin));
                answer(Ok((still, probe.cast(at, path.get(), other, origin))))
            }
        }
    }
}
