//! A script's shapes.

use tickback::script::Value;
use tickback::{Fluid, Fx, Shape};
use tickback_hosting::{Fallible, Fault};

use crate::values::Given;

const FIGURES: [&str; 6] = ["circle", "box", "capsule", "polygon", "chain", "loop"];

/// One shape or an array of them. `tag_of` gives the tag for a label.
pub fn shapes(given: Given, tag_of: &mut dyn FnMut(&str) -> Fallible<u64>) -> Fallible<Vec<Shape>> {
    let parts: Vec<_> = if let Value::List(_) = given.0 { given.items()?.collect() } else { vec![given] };
    let mut shapes = Vec::new();
    for part in parts {
        let tag = part.field("label").map_or(Ok(0), |label| tag_of(label.text()?))?;
        for piece in figure(part)? {
            shapes.push(finish(piece.tag(tag), part)?);
        }
    }
    Ok(shapes)
}

fn figure(given: Given) -> Fallible<Vec<Shape>> {
    let mut named = given.fields()?.map(|(name, _)| name).filter(|name| FIGURES.contains(name));
    let (Some(name), None) = (named.next(), named.next()) else {
        return Err(Fault(format!("a shape needs exactly one of {}", FIGURES.join(", "))));
    };
    given.need(name, |value| {
        Ok(match name {
            "circle" => vec![Shape::circle(value.fx()?)],
            "box" => {
                let (width, height) = value.pair()?;
                vec![match given.field("cornerRadius") {
                    Some(radius) => Shape::rounded_rect(width / 2, height / 2, radius.fx()?),
                    None => Shape::rect(width / 2, height / 2),
                }]
            }
            "capsule" => {
                let [from, to] = ["from", "to"].map(|end| value.need(end, Given::point));
                vec![Shape::capsule(from?, to?, value.need("radius", Given::fx)?)]
            }
            "polygon" => Shape::outline(&value.points()?)?.collect(),
            "chain" => Shape::chain(&value.points()?)?.collect(),
            _ => Shape::chain_loop(&value.points()?)?.collect(),
        })
    })
}

fn finish(shape: Shape, given: Given) -> Fallible<Shape> {
    let layers = |name, default| given.field(name).map_or(Ok(default), |_| given.need(name, Given::layers));
    given.fold(shape.layers(layers("layers", 1)?, layers("mask", u32::MAX)?), |shape, option, value| {
        Ok(Some(match option {
            "offset" => shape.at(value.point()?),
            "angle" => shape.rotated(value.angle()?),
            "density" => shape.density(value.fx()?),
            "friction" => shape.friction(value.fx()?),
            "restitution" => shape.restitution(value.fx()?),
            "rollingResistance" => shape.rolling_resistance(value.fx()?),
            "surfaceSpeed" => shape.surface_speed(value.fx()?),
            "group" => shape.group(value.whole()?),
            "fluid" => shape.fluid(fluid(value)?),
            "sensor" if value.flag()? => shape.sensor(),
            "oneWay" if value.flag()? => shape.one_way(),
            "sensor" | "oneWay" | "label" | "layers" | "mask" => shape,
            "cornerRadius" if given.field("box").is_some() => shape,
            _ if FIGURES.contains(&option) => shape,
            _ => return Ok(None),
        }))
    })
}

fn fluid(given: Given) -> Fallible<Fluid> {
    let density = given.field("density").map_or(Ok(Fx::ZERO), Given::fx)?;
    given.fold(Fluid::water(density), |fluid, option, value| {
        Ok(match option {
            "density" => Some(fluid),
            "drag" => Some(fluid.drag(value.fx()?)),
            "flow" => Some(fluid.flow(value.point()?)),
            _ => None,
        })
    })
}
