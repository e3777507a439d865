//! The grid, the units and the teams' sight in portable bytes, written and read.

use alloc::vec::Vec;

use bytemuck::Zeroable;
use serde::{Deserialize, Serialize};

use super::load::{Reader, ensure};
use super::portable::Seq;
use crate::physics::model::limits::is_in_world;
use crate::physics::model::navigation::{GridLayout, Navigation, SightRecord};
use crate::physics::model::state::State;
use crate::physics::model::unit::{Manner, UnitRecord};
use crate::physics::units::MAX_AGE;
use crate::{BodyId, Error, Fx, Grid, Progress, Unit, Vec2};

#[derive(Serialize, Deserialize)]
struct LayoutImage {
    width: u16,
    height: u16,
    corner: Vec2,
    cell_size: Fx,
    diagonals: bool,
}

/// Equal values in a row.
#[derive(Serialize, Deserialize)]
struct Run<T> {
    length: u32,
    value: T,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct SightImage {
    now: u64,
    /// Without `now`.
    before: u64,
}

#[derive(Serialize, Deserialize)]
struct UnitImage {
    body: BodyId,
    unit: Unit,
    progress: Progress,
    goal: Vec2,
    guide: Vec2,
    rest_distance: i64,
    drive: [i32; 2],
    stalled: u16,
    age: u8,
    timer: u8,
    manner: u8,
}

#[derive(Serialize)]
struct NavigationImage<Costs, Sights, Units> {
    grid: LayoutImage,
    costs: Costs,
    sight: Sights,
    units: Units,
}

/// The runs of `value(0)` to `value(len - 1)`, where `value` is known not to change from `same_from` on.
fn runs<T: PartialEq + Serialize>(len: u32, same_from: u32, value: impl Fn(u32) -> T + Clone) -> impl Serialize {
    let mut start = 0;
    Seq(core::iter::from_fn(move || {
        let first = (start < len).then(|| value(start))?;
        let end = (start + 1..len.min(same_from + 1)).find(|&index| value(index) != first).unwrap_or(len);
        Some(Run { length: end - core::mem::replace(&mut start, end), value: first })
    }))
}

pub(super) fn image<'a>(state: &'a State<'_>) -> Option<impl Serialize + 'a> {
    let navigation @ Navigation { layout, sight, units, .. } = &state.navigation;
    let GridLayout { corner, cell_size, width, height, diagonals } = *layout;
    let unit = move |body: u32| {
        let record @ UnitRecord { goal, guide, rest_distance, drive, stalled, age, timer, manner, .. } = units[body];
        let (unit, progress) = (record.to_def(), record.progress());
        record.exists().then(|| UnitImage {
            body: state.body_id(body),
            unit,
            progress,
            goal,
            guide,
            rest_distance,
            drive,
            stalled,
            age,
            timer,
            manner,
        })
    };
    let seen = move |index: u32| SightImage { now: sight[index].now, before: sight[index].ever & !sight[index].now };
    let cells = layout.cells() as u32;
    navigation.has_grid().then(|| NavigationImage {
        grid: LayoutImage { width, height, corner, cell_size, diagonals: diagonals != 0 },
        costs: runs(cells, cells, move |cell| navigation.cost(cell as usize)),
        sight: runs(u32::from(Unit::TEAMS) * navigation.sight_words(), sight.written_len(), seen),
        units: Seq(state.bodies.indices().filter_map(unit)),
    })
}

/// Reads runs that must add up to `len`, and hands over each one's range and value.
fn read_runs<'a, T: Deserialize<'a>>(
    reader: &mut Reader<'a>,
    len: u32,
    mut take: impl FnMut(core::ops::Range<u32>, T),
) -> Result<(), Error> {
    const UNEVEN: &str = "the runs of a grid's costs or sight do not fill it";
    let mut start = 0;
    reader.each(|_, Run { length, value }| {
        ensure(length <= len - start, UNEVEN)?;
        take(start..start + length, value);
        start += length;
        Ok(())
    })?;
    ensure(start == len, UNEVEN)
}

/// Reads what [`image`] wrote for a world with a grid, into a state that has none.
pub(super) fn read(reader: &mut Reader<'_>, state: &mut State<'_>) -> Result<(), Error> {
    let LayoutImage { width, height, corner, cell_size, diagonals } = reader.read()?;
    let (cells, mut costs) = (u32::from(width) * u32::from(height), Vec::new());
    ensure(cells <= Grid::MAX_CELLS, "the grid is too large")?;
    read_runs(reader, cells, |run, cost: u8| costs.resize(run.end as usize, cost))?;
    let grid = Grid::new(width.into(), &costs)?.placed(corner, cell_size)?;
    let grid = if diagonals { grid } else { grid.without_diagonals() };
    state.navigation.set_grid(&grid);

    let words = u32::from(Unit::TEAMS) * state.navigation.sight_words();
    let sight = &mut state.navigation.sight;
    read_runs(reader, words, |run, image @ SightImage { now, before }| {
        if image != SightImage::default() {
            sight.grow(run.end);
            run.for_each(|index| sight[index] = SightRecord { now, ever: now | before });
        }
    })?;

    let mut last = None;
    reader.each(
        |_, UnitImage { body, unit, progress, goal, guide, rest_distance, drive, stalled, age, timer, manner }| {
            let body = state.body_index(body).map_err(|_| Error::Damaged("a unit names a missing body"))?;
            ensure(last.replace(body) < Some(body), "the units are out of order")?;
            // 100 m/s, and a little for rounding.
            let is_sane =
                (0..1 << 40).contains(&rest_distance) && drive.iter().all(|part| part.unsigned_abs() <= 101 << 16);
            ensure(
                is_sane && is_in_world(goal) && is_in_world(guide) && age <= MAX_AGE && manner <= Manner::Waiting as u8,
                "a unit's order is out of range",
            )?;
            let progress = progress as u8;
            let order = UnitRecord {
                goal,
                guide,
                rest_distance,
                drive,
                stalled,
                age,
                timer,
                progress,
                manner,
                ..UnitRecord::zeroed()
            };
            state.navigation.units.grow(body + 1);
            state.navigation.units[body] = unit.to_record(&grid, order)?;
            Ok(())
        },
    )
}
