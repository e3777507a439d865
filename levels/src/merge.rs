//! Joins upright rectangles: first along each row, then rows of equal width downward. Rows come first so that a level
//! floor is the top of one rectangle from end to end.

use tickback::Fx;

use crate::outline::Bounds;

/// Joins rectangles that have the same top and bottom, and touch or overlap.
pub(crate) fn join_rows(rects: &mut Vec<Bounds>) {
    join(
        rects,
        |rect| [rect.min.y, rect.max.y, rect.min.x, rect.max.x],
        |into, next| into.max.x = into.max.x.max(next.max.x),
    );
}

/// Joins rectangles that have the same left and right, and touch or overlap.
pub(crate) fn join_columns(rects: &mut Vec<Bounds>) {
    join(
        rects,
        |rect| [rect.min.x, rect.max.x, rect.min.y, rect.max.y],
        |into, next| into.max.y = into.max.y.max(next.max.y),
    );
}

/// `edges` gives the two that must be equal, and then the start and the end along the line of joining.
fn join(rects: &mut Vec<Bounds>, edges: impl Fn(&Bounds) -> [Fx; 4], extend: impl Fn(&mut Bounds, &Bounds)) {
    // The key is the whole rectangle, so an unstable sort has only one result.
    rects.sort_unstable_by_key(|rect| edges(rect).map(Fx::to_bits));
    rects.dedup_by(|next, kept| {
        let ([low, high, start, _], [kept_low, kept_high, _, end]) = (edges(next), edges(kept));
        let joins = low == kept_low && high == kept_high && start <= end;
        if joins {
            extend(kept, next);
        }
        joins
    });
}
