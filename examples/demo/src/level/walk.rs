//! A character in a level, sized to suit it.

use anyhow::Result;
use tickback::*;

pub(super) struct Walk {
    pub(super) world: World<'static>,
    pub(super) hero: Character,
    /// Speeds and distances go by this, since one map's hero is a tile tall and another's five.
    pub(super) height: Fx,
    start: Vec2,
    lowest: Fx,
}

impl Walk {
    pub(super) fn new(level: &Level) -> Result<Self> {
        let mut world = World::new(Capacity::new(), Settings::new())?;
        level.spawn(&mut world)?;
        let marker =
            ["player", "hero", "spawn", "start"].into_iter().find_map(|name| level.entities_named(name).next());
        let height = marker.map_or(Fx::ZERO, |it| it.size.y).max(level.tile_size.y) * fx!(0.9);
        let height = height.clamp(fx!(0.1), fx!(8));
        let start = match marker {
            Some(marker) if marker.size == Vec2::ZERO => marker.position + Vec2::Y * height / 2,
            Some(marker) => marker.center,
            None => place_on_a_floor(&world, level, height),
        };
        let outline = Shape::capsule(-Vec2::Y * height / 4, Vec2::Y * height / 4, height / 4);
        let hero = Character::new(world.spawn(Body::kinematic().at(start), outline)?);
        Ok(Self { world, hero, height, start, lowest: level.min.y.min(start.y) - height * 10 })
    }

    pub(super) fn tick(&mut self, heading: Vec2, jumps: bool) -> Result<()> {
        self.world.step();
        if heading.y < Fx::ZERO {
            self.hero.drop_through();
        }
        let fall = (self.hero.velocity().y - self.height * 40 / 60).max(-self.height * 30);
        let velocity = Vec2::new(heading.x * self.height * 6, if jumps { self.height * 14 } else { fall });
        let mover = Mover::new()
            .step_height(self.height / 4)
            .snap_distance(self.height / 4)
            .push_force(self.height * self.height * 100);
        self.hero.advance(&mut self.world, &mover, velocity)?;
        if self.position()?.y < self.lowest {
            self.put_at(self.start)?;
        }
        Ok(())
    }

    pub(super) fn position(&self) -> Result<Vec2> {
        Ok(self.world.body(self.hero.body())?.position())
    }

    pub(super) fn put_at(&mut self, position: Vec2) -> Result<()> {
        self.hero = Character::new(self.hero.body());
        Ok(self.world.body_mut(self.hero.body())?.teleport(position, Angle::ZERO)?)
    }
}

/// The free spot on top of a shape that is nearest to the middle of the map.
fn place_on_a_floor(world: &World, level: &Level, height: Fx) -> Vec2 {
    let middle = level.min.lerp(level.max, Fx::HALF);
    let shapes = world.bodies().flat_map(|body| body.shapes().map(move |shape| (body, shape)));
    let tops = shapes.filter(|(_, shape)| !shape.is_sensor()).flat_map(|(body, shape)| {
        let edges = crate::play::solids::edges(shape.geometry().transformed(body.position(), body.angle()));
        edges.into_iter().map(|[a, b]| a.lerp(b, Fx::HALF)).max_by_key(|point| point.y)
    });
    let mut spots: Vec<_> =
        tops.map(|top| top + Vec2::Y * height * fx!(0.55)).filter(|spot| spot.y < level.max.y).collect();
    spots.sort_by_cached_key(|spot| spot.distance(middle));
    spots.into_iter().find(|&spot| world.overlap_point::<1>(spot, Filter::new()).is_empty()).unwrap_or(middle)
}
