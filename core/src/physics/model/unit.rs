//! Units: bodies that the world steers over its grid, and that see for a team.

use serde::{Deserialize, Serialize};

use super::limits::{MAX_GRAVITY, MAX_MOVING_SIZE, MIN_MOVING_SIZE};
use crate::nav::coarse::{Coarse, ONE, coarse};
use crate::nav::routes::MAX_WIDTH;
use crate::nav::shadows::MAX_RANGE;
use crate::storage::record;
use crate::{Error, Fx, Grid, Vec2, fx};

/// How a body walks and what it sees. See [`World::set_unit`](crate::World::set_unit).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unit {
    /// The room that it needs, in metres: that of a disc round its centre of mass, up to 16 cells across.
    pub radius: Fx,
    /// Its top speed, up to 100 m/s. The default is 3.
    pub speed: Fx,
    /// How fast it changes its velocity, from 0.1 to 1,000 m/s². The default is 24. It brakes at up to half of this,
    /// and gives way to a slow push, so a unit that walks gets through those that stand.
    pub acceleration: Fx,
    /// Whom it sees for, below [`TEAMS`](Self::TEAMS).
    pub team: u8,
    /// How far it sees, in metres, rounded down to at most 63 whole cells. With the default of 0, it sees nothing.
    pub sight: Fx,
}

impl Unit {
    /// How many teams there are.
    pub const TEAMS: u8 = 16;

    /// A unit of this radius, with the defaults.
    pub const fn new(radius: Fx) -> Self {
        Self { radius, speed: fx!(3), acceleration: fx!(24), team: 0, sight: Fx::ZERO }
    }

    /// See [`speed`](#structfield.speed).
    #[must_use]
    pub const fn speed(self, speed: Fx) -> Self {
        Self { speed, ..self }
    }

    /// See [`acceleration`](#structfield.acceleration).
    #[must_use]
    pub const fn acceleration(self, acceleration: Fx) -> Self {
        Self { acceleration, ..self }
    }

    /// See [`team`](#structfield.team).
    #[must_use]
    pub const fn team(self, team: u8) -> Self {
        Self { team, ..self }
    }

    /// See [`sight`](#structfield.sight).
    #[must_use]
    pub const fn sight(self, sight: Fx) -> Self {
        Self { sight, ..self }
    }

    pub(crate) fn check_radius(radius: Fx, least: Fx, grid: &Grid<'_>) -> Result<(), Error> {
        let widest = MAX_MOVING_SIZE.min(grid.cell_size() * (MAX_WIDTH / 2));
        Error::check_hinted("unit radius", radius, least..=widest, "; a unit is at most 16 cells wide, in metres")
    }

    /// The record of this unit on `grid`, with the order of `old`.
    pub(crate) fn to_record(self, grid: &Grid<'_>, old: UnitRecord) -> Result<UnitRecord, Error> {
        let Self { radius, speed, acceleration, team, sight } = self;
        Self::check_radius(radius, MIN_MOVING_SIZE, grid)?;
        Error::check_hinted("unit speed", speed, Fx::ZERO..=fx!(100), "; speeds are metres a second, not pixels")?;
        Error::check_hinted("unit acceleration", acceleration, fx!(0.1)..=MAX_GRAVITY, "; it is in m/s², not pixels")?;
        Error::check_count("team", team.into(), 0..=u32::from(Self::TEAMS) - 1)?;
        let furthest = grid.cell_size() * (MAX_RANGE + 1) - Fx::EPSILON;
        Error::check_hinted("sight", sight, Fx::ZERO..=furthest, "; a unit sees at most 63 cells, in metres")?;
        // A thousandth of a cell is added, since a length such as 0.1 is not exact.
        let range = ((grid.in_cells(sight) + ONE / 1024) / ONE).min(MAX_RANGE.into()) as u8;
        Ok(UnitRecord { radius, speed, acceleration, sight, team, range, ..old })
    }
}

/// How far a unit has got with its last order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// It has had no order, or was stopped.
    #[default]
    Idle,
    /// It is on its way.
    Moving,
    /// It has reached its goal, or the crowd that has gathered there, or the wall that holds it.
    Arrived,
    /// It has given up: there is no way, or others stand on its goal.
    Blocked,
}

/// A unit as it is now. See [`World::unit`](crate::World::unit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitState {
    /// Its definition.
    pub unit: Unit,
    /// How far it has got.
    pub progress: Progress,
    /// Where it was last sent.
    pub goal: Vec2,
}

/// How a unit that is on its way behaves for now.
#[derive(Clone, Copy)]
pub(crate) enum Manner {
    Walking,
    /// It is so near its goal that it chooses on every step.
    Approaching,
    /// It backs out of a jam. Discs that press on a narrow gap form an arch, which holds until some of them do.
    Backing,
    /// It stands and lets itself be pushed, for a crowd of its own team that is coming the other way. Two crowds that
    /// both pressed on one gap would never pass.
    Waiting,
}

record! {
    /// By body. It is all zeros for a body that is not a unit.
    struct UnitRecord {
        radius: Fx,
        speed: Fx,
        acceleration: Fx,
        sight: Fx,
        goal: Vec2,
        /// The goal whose flow field it follows. While it is far off, that may be an earlier one beside its own.
        guide: Vec2,
        /// Once it has arrived, how far from the goal it rests along either axis. This and `drive` have 16 fraction bits.
        rest_distance: i64,
        /// The velocity that it wants.
        drive: [i32; 2],
        /// Steps for which it has lately made no headway.
        stalled: u16,
        /// While it moves, steps since its order, up to the most that matters. Once it has arrived, steps left to shuffle.
        age: u8,
        /// Choices for which it keeps its manner.
        timer: u8,
        /// A `Progress`.
        progress: u8,
        team: u8,
        /// `sight` in whole cells.
        range: u8,
        /// A `Manner`.
        manner: u8,
    }
}

impl UnitRecord {
    #[inline]
    pub(crate) fn exists(&self) -> bool {
        self.radius != Fx::ZERO
    }

    #[inline]
    pub(crate) fn progress(&self) -> Progress {
        [Progress::Idle, Progress::Moving, Progress::Arrived, Progress::Blocked][usize::from(self.progress % 4)]
    }

    #[inline]
    pub(crate) fn is(&self, manner: Manner) -> bool {
        self.manner == manner as u8
    }

    #[inline]
    pub(crate) fn drive(&self) -> Coarse {
        Coarse { x: self.drive[0].into(), y: self.drive[1].into() }
    }

    pub(crate) fn to_def(self) -> Unit {
        let Self { radius, speed, acceleration, sight, team, .. } = self;
        Unit { radius, speed, acceleration, team, sight }
    }

    /// Whether a unit that has arrived, and is at this `offset` from its goal, has not been pushed or put elsewhere.
    #[inline]
    pub(crate) fn is_at_rest_place(&self, offset: Coarse) -> bool {
        offset.extent() <= self.rest_distance + 4 * coarse(self.radius)
    }

    /// Ends its order.
    pub(crate) fn rest(&mut self, progress: Progress) {
        *self = Self {
            progress: progress as u8,
            rest_distance: 0,
            drive: [0; 2],
            stalled: 0,
            age: 0,
            timer: 0,
            manner: 0,
            ..*self
        };
    }
}
