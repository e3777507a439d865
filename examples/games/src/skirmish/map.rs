//! The round island: its size, its landmarks and its seeded rocks. All that is laid out for the first seat is turned
//! about the centre for each of the others, which makes it fair.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tickback::{Angle, Cell, Error, Fx, Grid, Rng, Vec2, World, fx};

use super::name::GROUND;
use super::{MAX_PLAYERS, Rules};

const MIN_SIDE: u32 = 64;
const MAX_SIDE: u32 = 512;
/// How far in from the map's edge the keeps stand, and the armies' last ranks.
const KEEP_INSET: i32 = 11;
const ARMY_INSET: i32 = 18;
/// The least room between a rock and anything else. Convex rocks that stand apart cannot cut the island in two.
const LANE: Fx = fx!(4);

/// A square of 1 m cells with the origin in its middle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Map {
    side: u16,
    players: u8,
}

/// A capsule of rock, or a disc that must stay clear.
#[derive(Clone, Copy)]
struct Patch {
    centre: Vec2,
    /// From the centre to one end of the capsule's axis.
    arm: Vec2,
    radius: Fx,
}

impl Patch {
    fn disc(centre: Vec2, radius: Fx) -> Self {
        Self { centre, arm: Vec2::ZERO, radius }
    }

    fn turned(self, angle: Angle) -> Self {
        Self { centre: self.centre.rotate(angle), arm: self.arm.rotate(angle), ..self }
    }

    fn extent(self) -> Fx {
        self.arm.length() + self.radius
    }

    fn is_clear_of(self, other: Self) -> bool {
        self.centre.distance(other.centre) >= self.extent() + other.extent() + LANE
    }

    fn contains(self, point: Vec2) -> bool {
        let apart = point - self.centre;
        let along = (apart.dot(self.arm) / self.arm.length_squared().max(Fx::EPSILON)).clamp(-Fx::ONE, Fx::ONE);
        (apart - self.arm * along).length_squared() <= self.radius * self.radius
    }
}

/// How many soldiers stand side by side at the start, which is also the most ranks that they need.
fn files(rules: &Rules) -> u32 {
    rules.starting_army(0).saturating_sub(1).isqrt() + 1
}

impl Map {
    /// One in the middle, one before each keep and one between each two.
    pub(super) const MAX_WELLS: usize = 1 + 2 * MAX_PLAYERS;
    /// A keep is a square that reaches this far from its centre.
    pub const KEEP_HALF: Fx = fx!(2);

    /// The map for some rules, or what is wrong with them.
    pub(super) fn new(rules: &Rules) -> Result<Self, Error> {
        if !(2..=MAX_PLAYERS).contains(&usize::from(rules.players)) {
            return Err(Error::Refused("skirmish is for 2 to 4 players"));
        }
        if rules.units > Rules::MAX_UNITS {
            return Err(Error::Refused("skirmish starts with at most 32,000 units"));
        }
        let side = rules.side.map_or((2 * (38 + files(rules) * 9 / 4)).min(MAX_SIDE), u32::from);
        if !(MIN_SIDE..=MAX_SIDE).contains(&side) || !side.is_multiple_of(2) {
            return Err(Error::Refused("skirmish's side is an even number of cells from 64 to 512"));
        }
        // Square armies that face the centre stay apart if each front is more than half its width from there.
        if side < 2 * (ARMY_INSET as u32 + 4) + 3 * files(rules) {
            return Err(Error::Refused("skirmish's armies do not fit on that map; raise the side or lower the units"));
        }
        Ok(Self { side: side as u16, players: rules.players })
    }

    /// The number of cells along each edge.
    pub fn side(self) -> u16 {
        self.side
    }

    /// The sea begins this far from the origin.
    pub fn shore(self) -> Fx {
        Fx::from_int(self.half() - 1)
    }

    /// The cell that holds a point, or the nearest one.
    pub fn cell_at(self, point: Vec2) -> Cell {
        let last = i32::from(self.side.saturating_sub(1));
        let index = |metres: Fx| metres.floor_to_int().saturating_add(self.half()).clamp(0, last) as u16;
        Cell::new(index(point.x), index(point.y))
    }

    /// The middle of a cell.
    pub fn center(self, cell: Cell) -> Vec2 {
        let metres = |index: u16| Fx::from_int(i32::from(index) - self.half()) + Fx::HALF;
        Vec2::new(metres(cell.x), metres(cell.y))
    }

    /// Whether a cell is on the map.
    pub fn contains(self, cell: Cell) -> bool {
        cell.x < self.side && cell.y < self.side
    }

    /// The middle of a seat's keep, which is on a corner of the cells.
    pub fn keep(self, seat: u8) -> Vec2 {
        let at = self.place(seat, Fx::from_int(self.half() - KEEP_INSET), Fx::ZERO);
        Vec2::new(at.x.round_to_int().into(), at.y.round_to_int().into())
    }

    /// A point `ahead` of a seat's keep, toward the centre, and `aside` of that line.
    pub fn before_keep(self, seat: u8, ahead: i32, aside: i32) -> Vec2 {
        self.place(seat, Fx::from_int(self.half() - KEEP_INSET - ahead), aside.into())
    }

    pub(super) fn wells(self) -> impl Iterator<Item = Vec2> {
        let half_sector = Angle::from_ratio(1, 2 * i32::from(self.players));
        let home = self.place(0, self.shore() * fx!(0.45), Fx::ZERO);
        let flank = self.place(0, self.shore() * fx!(0.74), Fx::ZERO).rotate(half_sector);
        let turned = (0..self.players).flat_map(move |seat| [home, flank].map(|at| at.rotate(self.turn(seat))));
        [Vec2::ZERO].into_iter().chain(turned)
    }

    /// Where a seat's soldier stands at the start. They are counted along each rank, from the front.
    pub(super) fn post(self, rules: &Rules, seat: u8, index: u32) -> Vec2 {
        let files = files(rules);
        let aside = Fx::from_ratio(2 * (index % files) as i32 + 1 - files as i32, 2);
        self.place(seat, Fx::from_int(self.front(rules) + (index / files) as i32), aside)
    }

    /// Gives the world its grid, and a body for the rocks and the sea.
    pub(super) fn lay_out(self, rules: &Rules, world: &mut World, rng: &mut Rng) -> Result<(), Error> {
        let (side, shore) = (self.side, self.shore());
        let cells = (0..side).flat_map(|y| (0..side).map(move |x| Cell::new(x, y)));
        let mut costs: Vec<u8> =
            cells.map(|cell| (self.center(cell).length_squared() < shore * shore).into()).collect();
        for rock in if rules.rocks { self.scatter_rocks(rules, rng) } else { Vec::new() } {
            let reach = Vec2::new(rock.extent(), rock.extent());
            let (low, high) = (self.cell_at(rock.centre - reach), self.cell_at(rock.centre + reach));
            for cell in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| Cell::new(x, y))) {
                if rock.contains(self.center(cell)) {
                    costs[usize::from(cell.y) * usize::from(side) + usize::from(cell.x)] = 0;
                }
            }
        }
        let corner = Fx::from_int(-self.half());
        world.set_grid(Grid::new(side.into(), &costs)?.placed(Vec2::new(corner, corner), Fx::ONE)?)?;
        world.spawn_walls(GROUND).map(drop)
    }

    /// Throws rocks at the island, and keeps each that leaves a lane all round it, with its turned copies.
    fn scatter_rocks(self, rules: &Rules, rng: &mut Rng) -> Vec<Patch> {
        let width = Fx::from_int(files(rules) as i32);
        let mut taken: Vec<_> = self.wells().map(|well| Patch::disc(well, Fx::ONE)).collect();
        for seat in 0..self.players {
            taken.push(Patch::disc(self.keep(seat), fx!(8)));
            let middle = self.place(seat, Fx::from_int(self.front(rules)) + width / fx!(2), Fx::ZERO);
            taken.push(Patch::disc(middle, width * fx!(0.71) - fx!(2)));
        }
        let (first_rock, size) = (taken.len(), (self.shore() / fx!(50)).sqrt());
        for _ in 0..self.side {
            let centre = Vec2::new(rng.signed(), rng.signed()) * self.shore();
            let arm = rng.angle().direction() * rng.range(fx!(0.5), fx!(5)) * size;
            let rock = Patch { centre, arm, radius: rng.range(fx!(1.3), fx!(2.4)) * size };
            if centre.length() + rock.extent() + LANE <= self.shore()
                && rock.is_clear_of(rock.turned(self.turn(1)))
                && taken.iter().all(|&other| rock.is_clear_of(other))
            {
                taken.extend((0..self.players).map(|seat| rock.turned(self.turn(seat))));
            }
        }
        taken.split_off(first_rock)
    }

    /// How far from the centre the armies' first ranks stand.
    fn front(self, rules: &Rules) -> i32 {
        let files = files(rules) as i32;
        match (rules.pitched, self.players) {
            (false, _) => self.half() - ARMY_INSET - files,
            (true, 2) => 3,
            (true, 3) => files * 3 / 10 + 3,
            (true, _) => files / 2 + 3,
        }
    }

    fn half(self) -> i32 {
        i32::from(self.side / 2)
    }

    fn turn(self, seat: u8) -> Angle {
        Angle::from_ratio(seat.into(), self.players.max(1).into())
    }

    /// A point `out` from the centre toward a seat's keep, and `aside` of that line. The first seat is in the west.
    fn place(self, seat: u8, out: Fx, aside: Fx) -> Vec2 {
        Vec2::new(-out, aside).rotate(self.turn(seat))
    }
}
