//! Maps and units that the tests share.

use tickback::{Body, BodyId, Capacity, Cell, Fx, Grid, Rng, Settings, Shape, Unit, Vec2, World};

#[derive(Clone)]
pub(crate) struct Map {
    pub(crate) width: i32,
    pub(crate) height: i32,
    pub(crate) costs: Vec<u8>,
}

impl Map {
    pub(crate) fn open(width: i32, height: i32) -> Self {
        Self { width, height, costs: vec![1; (width * height) as usize] }
    }

    /// Walls and slow ground, in specks and in blocks.
    pub(crate) fn seeded(rng: &mut Rng, longest: i32) -> Self {
        let mut map = Self::open(1 + below(rng, longest), 1 + below(rng, longest));
        for _ in 0..below(rng, 2 + map.width * map.height / 25) {
            let (from, to, cost) = map.seeded_block(rng);
            map.fill(from, to, cost);
        }
        map
    }

    pub(crate) fn seeded_block(&self, rng: &mut Rng) -> ((i32, i32), (i32, i32), u8) {
        let (x, y) = self.seeded_cell(rng);
        let far = ((x + below(rng, 3).pow(3)).min(self.width - 1), (y + below(rng, 3).pow(2)).min(self.height - 1));
        ((x, y), far, [0, 0, 0, 1, 1, 3, 255][below(rng, 7) as usize])
    }

    pub(crate) fn seeded_cell(&self, rng: &mut Rng) -> (i32, i32) {
        (below(rng, self.width), below(rng, self.height))
    }

    /// Changes a block, here and in a world.
    pub(crate) fn edit(&mut self, rng: &mut Rng, world: &mut World) {
        let (from, to, cost) = self.seeded_block(rng);
        self.fill(from, to, cost);
        world.set_costs(cell(from), cell(to), cost).unwrap();
    }

    pub(crate) fn fill(&mut self, from: (i32, i32), to: (i32, i32), cost: u8) {
        for y in from.1..=to.1 {
            self.costs[(y * self.width + from.0) as usize..=(y * self.width + to.0) as usize].fill(cost);
        }
    }

    pub(crate) fn cost(&self, x: i32, y: i32) -> u8 {
        let is_inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if is_inside { self.costs[(y * self.width + x) as usize] } else { 0 }
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let width = self.width;
        (0..width * self.height).map(move |index| (index % width, index / width))
    }

    pub(crate) fn grid(&self) -> Grid<'_> {
        Grid::new(self.width as u32, &self.costs).unwrap()
    }

    pub(crate) fn world(&self) -> World<'static> {
        let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
        world.set_grid(self.grid()).unwrap();
        world
    }

    pub(crate) fn solid_world(&self) -> World<'static> {
        let mut world = self.world();
        world.spawn_walls(1).unwrap();
        world
    }
}

pub(crate) fn below(rng: &mut Rng, count: i32) -> i32 {
    (rng.next_u32() % count as u32) as i32
}

pub(crate) fn cell((x, y): (i32, i32)) -> Cell {
    Cell::new(x as u16, y as u16)
}

pub(crate) fn fixed(value: f64) -> Fx {
    Fx::from_bits((value * 2_f64.powi(32)) as i64)
}

pub(crate) fn float(value: Fx) -> f64 {
    value.to_bits() as f64 / 2_f64.powi(32)
}

pub(crate) fn point(x: impl Into<f64>, y: impl Into<f64>) -> Vec2 {
    Vec2::new(fixed(x.into()), fixed(y.into()))
}

pub(crate) fn spawn(world: &mut World, at: Vec2, unit: Unit) -> BodyId {
    let body = world.spawn(Body::dynamic().at(at), Shape::circle(unit.radius)).unwrap();
    world.set_unit(body, unit).unwrap();
    body
}

/// `count` units in rows of `columns`, a fifth of their width apart.
pub(crate) fn troop(world: &mut World, middle: Vec2, columns: i32, count: i32, unit: Unit) -> Vec<BodyId> {
    let place = |index: i32| {
        let from_middle = |place: i32, places: i32| f64::from(2 * place + 1 - places) * 1.2 * float(unit.radius);
        middle + point(from_middle(index % columns, columns), from_middle(index / columns, count / columns))
    };
    (0..count).map(|index| spawn(world, place(index), unit)).collect()
}
