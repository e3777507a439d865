//! Rays, overlaps, projectiles and explosions. Positions are in the match's frame.

use std::collections::BTreeSet;

use godot::classes::Shape2D;
use godot::prelude::*;
use tickback::{Explosion, Filter, Fx, Hit, Party, Projectile, Shape, Vec2};

use super::{ALL_LAYERS, Optional, Tickback, given};
use crate::level::Outline;
use crate::stage::{Turn, in_tick};
use crate::units::Placement;
use tickback_hosting::{Fallible, Fault};

const OPTIONS: &str = "radius, lifetime, acceleration, mask, pierce, bounce, shooter, kind and data";

fn filter(turn: &Turn, mask: i64, exclude: Optional) -> Fallible<Filter> {
    exclude
        .node()?
        .iter()
        .try_fold(Filter::new().mask(mask as u32), |filter, node| Ok(filter.excluding(turn.body_of(node)?)))
}

fn shapes(turn: &Turn, shape: Option<Gd<Shape2D>>) -> Fallible<Vec<Shape>> {
    Outline::of(given(shape, "shape")?, turn.units())?.shapes(Placement::IDENTITY, turn.units())
}

/// Each body once, oldest first.
fn bodies(turn: &Turn, found: impl IntoIterator<Item = u64>) -> Array<Gd<Node2D>> {
    found
        .into_iter()
        .collect::<BTreeSet<_>>()
        .into_iter()
        .filter_map(|tag| turn.stage.node(tag)?.try_cast().ok())
        .collect()
}

fn tags(found: Vec<Party>) -> impl Iterator<Item = u64> {
    found.into_iter().map(|party| party.body_tag)
}

fn describe(turn: &Turn, hit: Option<Hit>) -> VarDictionary {
    hit.map(|hit| turn.describe_hit(hit)).unwrap_or_default()
}

fn with_option(turn: &Turn, shot: Projectile, name: &str, value: &Variant) -> Fallible<Projectile> {
    let units = turn.units();
    let wrong = |wanted: &str| Fault(format!("the option {name} must be {wanted}, not {value}"));
    let number = || value.try_to_relaxed::<f64>().map_err(|_| wrong("a number"));
    let whole = || value.try_to::<u32>().map_err(|_| wrong("a whole number from 0 to 4294967295"));
    let layers = || value.try_to::<i64>().map(|layers| layers as u32).map_err(|_| wrong("a whole number"));
    Ok(match name {
        "radius" => shot.radius(units.length(number()?)),
        "lifetime" => shot.lifetime((number()? * f64::from(turn.stage.rules.tick_rate)).round() as u32),
        "acceleration" => shot.acceleration(units.vector(value.try_to().map_err(|_| wrong("a Vector2"))?)),
        "mask" => shot.mask(layers()?),
        "pierce" => shot.pierce(layers()?),
        "bounce" => shot.bounce(layers()?),
        "shooter" => shot.owner(turn.body_of(&value.try_to().map_err(|_| wrong("a body"))?)?),
        "kind" => shot.kind(value.try_to().map_err(|_| wrong("a whole number from 0 to 65535"))?),
        "data" => shot.word(whole()?),
        _ => return Err(Fault(format!("there is no option \"{name}\"; there are {OPTIONS}"))),
    })
}

#[godot_api(secondary)]
impl Tickback {
    /// The first body on a line, as `collider`, `position`, `normal` and `distance`, or an empty dictionary.
    #[func]
    fn cast_ray(
        from: Vector2,
        to: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Optional::default())] exclude: Optional,
    ) -> VarDictionary {
        in_tick("Tickback.cast_ray", |turn| {
            let (filter, [from, to]) = (filter(turn, mask, exclude)?, [from, to].map(|end| turn.units().vector(end)));
            let hit = turn.world().cast_ray(from, to - from, filter);
            Ok(describe(turn, hit))
        })
    }

    /// The first body that a shape meets on its way, as from [method cast_ray].
    #[func]
    fn cast_shape(
        shape: Option<Gd<Shape2D>>,
        from: Vector2,
        to: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Optional::default())] exclude: Optional,
    ) -> VarDictionary {
        in_tick("Tickback.cast_shape", |turn| {
            let (filter, [from, to]) = (filter(turn, mask, exclude)?, [from, to].map(|end| turn.units().vector(end)));
            let casts =
                shapes(turn, shape)?.into_iter().map(|shape| turn.world().cast_shape(shape, from, to - from, filter));
            let hits: Vec<_> = casts.collect::<Result<_, _>>()?;
            Ok(describe(turn, hits.into_iter().flatten().min_by_key(|hit| hit.distance)))
        })
    }

    /// The bodies at a point.
    #[func]
    fn overlap_point(point: Vector2, #[opt(default = ALL_LAYERS)] mask: i64) -> Array<Gd<Node2D>> {
        in_tick("Tickback.overlap_point", |turn| {
            let found = turn.world().overlap_point_vec(turn.units().vector(point), Filter::new().mask(mask as u32));
            Ok(bodies(turn, tags(found)))
        })
    }

    /// The bodies that touch a circle.
    #[func]
    fn overlap_circle(
        center: Vector2,
        radius: f64,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Optional::default())] exclude: Optional,
    ) -> Array<Gd<Node2D>> {
        in_tick("Tickback.overlap_circle", |turn| {
            let (units, filter) = (turn.units(), filter(turn, mask, exclude)?);
            let found =
                turn.world().overlap_shape_vec(Shape::circle(units.length(radius)), units.vector(center), filter)?;
            Ok(bodies(turn, tags(found)))
        })
    }

    /// The bodies that touch a shape at a position.
    #[func]
    fn overlap_shape(
        shape: Option<Gd<Shape2D>>,
        position: Vector2,
        #[opt(default = ALL_LAYERS)] mask: i64,
        #[opt(default = Optional::default())] exclude: Optional,
    ) -> Array<Gd<Node2D>> {
        in_tick("Tickback.overlap_shape", |turn| {
            let (position, filter, mut found): (Vec2, _, _) =
                (turn.units().vector(position), filter(turn, mask, exclude)?, Vec::new());
            for shape in shapes(turn, shape)? {
                found.extend(turn.world().overlap_shape_vec(shape, position, filter)?);
            }
            Ok(bodies(turn, tags(found)))
        })
    }

    /// Fires a projectile, which is far cheaper than a spawned scene and passes through nothing at any speed.
    ///
    /// The options are `radius`, `lifetime` in seconds, `acceleration`, the layers to hit (`mask`), to `pierce` and to `bounce`
    /// off, the `shooter` that it never hits, and two whole numbers of your own, `kind` and `data`.
    /// [signal TickbackMatch.projectile_hit] gives `collider`, `position`, `normal`, `velocity`, `shooter`, `kind` and `data`.
    #[func]
    fn fire(position: Vector2, velocity: Vector2, #[opt(default = Optional::default())] options: Optional) {
        in_tick("Tickback.fire", |turn| {
            let mut shot = Projectile::new(turn.units().vector(position), turn.units().vector(velocity));
            if !options.0.is_nil() {
                let options =
                    options.0.try_to::<AnyDictionary>().map_err(|_| Fault::new("the options must be a Dictionary"))?;
                shot = options
                    .iter_shared()
                    .try_fold(shot, |shot, (name, value)| with_option(turn, shot, &name.to_string(), &value))?;
            }
            Ok(turn.world().fire(shot).map(drop)?)
        });
    }

    /// Throws rigid bodies away from a point. Each gets `impulse` for each pixel of width that it shows to the blast, which
    /// fades to nothing at `radius`. Walls give cover.
    #[func]
    fn explode(center: Vector2, radius: f64, impulse: f64, #[opt(default = ALL_LAYERS)] mask: i64) {
        in_tick("Tickback.explode", |turn| {
            let blast = Explosion::new(turn.units().vector(center), turn.units().length(radius), Fx::from_f64(impulse));
            Ok(turn.world().explode(blast.filter(Filter::new().mask(mask as u32)))?)
        });
    }
}
