//! Checks after timing that each engine still has the scene. A fallen pyramid is cheap to step.

use bench_scenes::{Expect, Point, Scene};

use crate::measure::Outcome;

/// How far what an engine found may be from the engines' mean, as a share of it. A sweep finds the clipped corners that
/// the peers' sensors step over.
const FOUND_TOLERANCE: f32 = 0.03;
/// The same for how far its cars have come.
const DRIVE_TOLERANCE: f32 = 0.05;
/// The same for how far a churned crowd has moved.
const CHURN_TOLERANCE: f32 = 0.1;
/// How far a joint may have come apart, in metres.
const STRETCH_TOLERANCE: f32 = 0.1;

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
    let agrees = |what: &str, figure: &dyn Fn(&Outcome) -> f32, tolerance: f32| {
        let (own, mean) = (figure(outcome), mean(all.iter().map(figure)));
        require((own / mean - 1.0).abs() < tolerance, || format!("{what} is {own}, against {mean} over all engines"))
    };
    scene.links.iter().try_for_each(|link| {
        // The furthest that the two origins can be apart while the joint holds.
        let reach = |mover: Option<usize>| mover.map_or(0.0, |mover| distance(scene.movers[mover].at, link.at));
        let span = distance(link.parent.map_or(link.at, |parent| ends[parent]), ends[link.child]);
        let stretch = span - reach(link.parent) - reach(Some(link.child));
        require(stretch < STRETCH_TOLERANCE, || format!("body {} has come {stretch} m loose", link.child))
    })?;
    match scene.expect {
        Expect::Stirred => {
            each("between the walls", &|_, [x, y]| x.abs() < 10.0 && y.abs() < 10.0)?;
            let moved = scene.movers.iter().zip(ends).filter(|(mover, end)| distance(mover.at, **end) > 0.1).count();
            let kicked = scene.movers.iter().filter(|mover| mover.kick > 0.0).count();
            require(moved > kicked, || format!("only {moved} bodies moved, so the players hit nothing"))
        }
        Expect::Standing => each("where it started", &|start, end| distance(start, end) < 0.1),
        Expect::Heaped { half_width, tolerance } => {
            each("in the bin", &|_, [x, y]| x.abs() < half_width + 0.1 && y > -0.1)?;
            agrees("the mean height", &|outcome| mean(outcome.positions.iter().map(|at| at[1])), tolerance)
        }
        Expect::Found => agrees("what was found", &|outcome| outcome.found, FOUND_TOLERANCE),
        Expect::Enclosed { radius } => each("inside", &|_, end| distance([0.0; 2], end) < radius),
        Expect::Churned { radius } => {
            each("inside", &|_, end| distance([0.0; 2], end) < radius)?;
            let carried = |outcome: &Outcome| {
                mean(scene.movers.iter().zip(&outcome.positions).map(|(mover, &end)| distance(mover.at, end)))
            };
            agrees("the mean distance moved", &carried, CHURN_TOLERANCE)
        }
        Expect::Driven => {
            each("on the road", &|start, [x, y]| x > start[0] && (-0.5..3.0).contains(&y))?;
            let start = mean(scene.movers.iter().map(|mover| mover.at[0]));
            agrees("the drive", &|outcome| mean(outcome.positions.iter().map(|at| at[0])) - start, DRIVE_TOLERANCE)
        }
        Expect::InItsDrum => each("in its drum", &|start, end| {
            scene.drums.iter().any(|&drum| distance(drum, start).max(distance(drum, end)) < 18f32.sqrt())
        }),
        Expect::OnItsFloor => each("on its own floor", &|start, [x, y]| {
            x.abs() > 50.0 || y < -101.0 || (-0.2..2.2).contains(&(y - start[1]))
        }),
        Expect::Hanging => {
            let below = scene.movers.iter().zip(ends).filter(|(mover, end)| end[1] < mover.at[1]).count();
            require(2 * below > ends.len(), || format!("only {below} links have swung down"))
        }
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn distance(a: Point, b: Point) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn mean(figures: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = figures.len();
    figures.sum::<f32>() / count as f32
}
