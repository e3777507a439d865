//! The segments of a chain.
//!
//! A chain whose points are all repeats or at least `DENSE` apart is joined as it is. Any other was traced from a drawing,
//! and is simplified: the normals of such short segments are mostly noise, and bodies would trip on them.

use super::polyline::{MAX_OUTLINE_POINTS, MAX_TOLERANCE, Simplifier, check_coordinates, distance_squared, squared};
use crate::{Error, Fx, Vec2, fx};

const DENSE: Fx = fx!(0.02);
/// A point that is closer than this to the last one kept is skipped.
const MIN_LINK: Fx = fx!(0.001);

/// The two ends of each segment. The first starts exactly on the chain's first point, and the last ends exactly on its
/// last, so chains that share an end leave no gap.
#[derive(Clone)]
pub(crate) struct Links<'a> {
    /// All but the final points that lie within `2 * MIN_LINK` of `end`. The last one kept is within `MIN_LINK` of the
    /// last of these, so the segment from it to `end` is long enough too.
    points: &'a [Vec2],
    /// Taken when it is reached.
    end: Option<Vec2>,
    /// Where the next segment starts.
    from: Vec2,
    /// The last of `points` that has been passed.
    cursor: u32,
    simplifier: Option<Simplifier>,
}

fn is_within(a: Vec2, b: Vec2, distance: Fx) -> bool {
    distance_squared(a, b) < squared(distance)
}

impl<'a> Links<'a> {
    pub(crate) fn new(points: &'a [Vec2], is_loop: bool) -> Result<Self, Error> {
        let count = points.len().try_into().unwrap_or(u32::MAX);
        Error::check_count("chain point count", count, 0..=MAX_OUTLINE_POINTS as u32)?;
        check_coordinates("chain coordinate", points)?;
        let from = points.first().copied().unwrap_or_default();
        let end = if is_loop { from } else { points.last().copied().unwrap_or_default() };
        let len = points.iter().rposition(|&point| !is_within(point, end, MIN_LINK * 2)).map_or(0, |last| last + 1);
        let is_traced = points.windows(2).any(|pair| pair[0] != pair[1] && is_within(pair[0], pair[1], DENSE))
            || points.last().is_some_and(|&last| last != end && is_within(last, end, DENSE));
        let simplifier = (is_traced && len > 1).then(|| Simplifier::new(0, len as u32 - 1));
        let links = Self { points: &points[..len], end: (len > 0).then_some(end), from, cursor: 0, simplifier };
        match (is_loop, links.clone().take(3).count()) {
            (false, 0) => Err(Error::Invalid("a chain needs at least 2 different points, 2 mm or more apart")),
            (true, 0..3) => Err(Error::Invalid("a loop needs at least 3 different points, 2 mm or more apart")),
            _ => Ok(links),
        }
    }

    fn next_point(&mut self) -> Option<Vec2> {
        let points = self.points;
        self.cursor = match &mut self.simplifier {
            Some(simplifier) => simplifier.next(|index| points[index as usize], MAX_TOLERANCE).unwrap_or(u32::MAX),
            None => self.cursor.saturating_add(1),
        };
        points.get(self.cursor as usize).copied().or_else(|| self.end.take())
    }
}

impl Iterator for Links<'_> {
    type Item = [Vec2; 2];

    fn next(&mut self) -> Option<[Vec2; 2]> {
        let from = self.from;
        self.from = core::iter::from_fn(|| self.next_point()).find(|&to| !is_within(from, to, MIN_LINK))?;
        Some([from, self.from])
    }
}
