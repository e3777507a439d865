//! Functions of fixed-point numbers, which give the same bits on every machine.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Functions {
    knob: BodyId,
}

type Curve = fn(Fx) -> Fx;

const ORIGIN: Vec2 = vec2!(0, 6);
const CURVES: [(&str, Curve); 5] = [
    ("exp(x)", |x| x.exp()),
    ("ln(x)", |x| x.ln()),
    ("pow(2, -x)", |x| fx!(2).pow(-x)),
    ("floor(x)", |x| x.floor()),
    ("sin(x)", |x| Angle::from_radians(x).sin()),
];

impl Scene for Functions {
    const HINT: &str = "Drag the knob along the axis to read each function there.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        let knob = Body::dynamic().at(ORIGIN + Vec2::X).lock_y().lock_rotation().damping(fx!(20), fx!(0));
        Ok(Self { knob: world.spawn(knob, Shape::rounded_rect(fx!(0.25), fx!(0.4), fx!(0.1)))? })
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        let x = world.body(self.knob)?.position().x / 2;
        pen.line(vec2!(-12, 6), vec2!(12, 6), GREY);
        for ((row, (name, curve)), colour) in (0..).zip(CURVES).zip([RED, GREEN, BLUE, GREY, YELLOW]) {
            // One unit of x is two metres.
            let point = |x: Fx| ORIGIN + Vec2::new(x * 2, curve(x).clamp(fx!(-6), fx!(6)));
            for step in -48..48 {
                pen.line(point(Fx::from_ratio(step, 8)), point(Fx::from_ratio(step + 1, 8)), colour);
            }
            pen.area(Shape::circle(fx!(0.15)), point(x), colour);
            let key = vec2!(5, 3.6) - vec2!(0, 0.7) * row;
            pen.area(Shape::circle(fx!(0.15)), key, colour);
            pen.label(key + vec2!(3, 0), format!("{name} = {:.6}", curve(x)));
        }
        pen.label(vec2!(8, 4.3), format!("x = {x:.6}"));
        Ok(())
    }
}
