//! Checks after timing that each engine still has the scene. A fallen pyramid is cheap to step.

use crate::measure::Outcome;
use crate::scene::{Expect, Point, Scene};

/// How far an engine's heap may be from the engines' mean height, as a fraction of it.
const HEAP_TOLERANCE: f32 = 0.03;
/// The same for its count of hits. A sweep finds the clipped corners that the peers' sensors step over.
const HIT_TOLERANCE: f32 = 0.03;

/// One line for each engine whose figures do not count, with the reason.
pub fn faults(scene: &Scene, outcomes: &[Outcome]) -> Vec<String> {
    let fault = |outcome: &Outcome| {
        let reason = check(scene, outcome, outcomes).err()?;
        Some(format!("{}: {reason}", outcome.engine.label()))
    };
    outcomes.iter().filter_map(fault).collect()
}

fn check(scene: &Scene, outcome: &Outcome, all: &[Outcome]) -> Result<(), String> {
    if !outcome.repeatable {
        return Err("the same frames gave different checksums".into());
    }
    let ends = &outcome.positions;
    let each = |claim: &str, holds: &dyn Fn(Point, Point) -> bool| {
        let stray = scene.movers.iter().zip(ends).position(|(mover, &end)| !holds(mover.at, end));
        stray.map_or(Ok(()), |index| Err(format!("body {index} at {:?} is not {claim}", ends[index])))
    };
    let agrees = |what: &str, figure: fn(&Outcome) -> f32, tolerance: f32| {
        let (own, mean) = (figure(outcome), all.iter().map(figure).sum::<f32>() / all.len() as f32);
        require((own / mean - 1.0).abs() < tolerance, || format!("{what} is {own}, against {mean} over all engines"))
    };
    match scene.expect {
        Expect::Stirred => {
            each("between the walls", &|_, [x, y]| x.abs() < 10.0 && y.abs() < 10.0)?;
            let moved = scene.movers.iter().zip(ends).filter(|(mover, end)| distance(mover.at, **end) > 0.1).count();
            let kicked = scene.movers.iter().filter(|mover| mover.kick > 0.0).count();
            require(moved > kicked, || format!("only {moved} bodies moved, so the players hit nothing"))
        }
        Expect::Standing => each("where it started", &|start, end| distance(start, end) < 0.1),
        Expect::Heaped => {
            let width = scene.movers.len() as f32 / 100.0;
            each("in the heap", &|_, [x, y]| x.abs() < width && y > 0.0 && y < 15.0)?;
            agrees("the mean height", |outcome| mean_height(&outcome.positions), HEAP_TOLERANCE)
        }
        Expect::Shot => agrees("the count of hits", |outcome| outcome.hits as f32, HIT_TOLERANCE),
        Expect::InItsDrum => each("in its drum", &|start, end| {
            scene.drums.iter().any(|&drum| distance(drum, start).max(distance(drum, end)) < 18f32.sqrt())
        }),
        Expect::OnItsFloor => each("on its own floor", &|start, end| (-0.2..2.2).contains(&(end[1] - start[1]))),
        Expect::Linked => {
            each("below its pin", &|start, end| end[1] < start[1])?;
            scene.hinges.iter().try_for_each(|hinge| {
                let span = |a: Option<Point>, b: Point| distance(a.unwrap_or(hinge.at), b);
                let built = span(hinge.parent.map(|parent| scene.movers[parent].at), scene.movers[hinge.child].at);
                let stretch = span(hinge.parent.map(|parent| ends[parent]), ends[hinge.child]) - built;
                require(stretch < 0.1, || format!("link {} has come {stretch} m loose", hinge.child))
            })
        }
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn mean_height(positions: &[Point]) -> f32 {
    positions.iter().map(|[_, y]| y).sum::<f32>() / positions.len() as f32
}
