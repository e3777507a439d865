//! The world, as a script reads and changes it.

mod changes;
mod readings;
mod units;
mod ways;

use std::cell::RefCell;
use std::rc::Rc;

use tickback::script::Value;
use tickback::{BodyId, Vec2, World};
use tickback_hosting::{Driver, Fallible, Fault};
use wasm_bindgen::prelude::*;

use crate::or_throw;
use crate::simulation::Runner;
use crate::state::{State, Tables};
use crate::turn::{Turn, with_turn};
use crate::values::{Given, angle, finite, id_bits, radians};
use readings::Reader;

pub enum Source {
    /// The tick that is running.
    Turn,
    Match(Rc<Driver<State>>),
    Simulation(Rc<RefCell<Runner>>),
}

#[wasm_bindgen]
pub struct Physics(Source);

impl From<Source> for Physics {
    fn from(source: Source) -> Self {
        Self(source)
    }
}

impl Physics {
    fn read<R>(&self, read: impl FnOnce(&World, &Tables) -> Fallible<R>) -> Fallible<R> {
        match &self.0 {
            Source::Turn => with_turn(|turn| read(turn.world, turn.tables)),
            Source::Match(driver) => driver.with_mode(|mode| read(mode.sim().world(), &mode.sim().game().tables)),
            Source::Simulation(runner) => {
                let runner = runner.try_borrow().map_err(|_| Fault::new("it cannot be called during a tick"))?;
                read(runner.sim().world(), &runner.sim().game().tables)
            }
        }
    }

    fn write<R>(&self, write: impl FnOnce(&mut Turn) -> Fallible<R>) -> Fallible<R> {
        match self.0 {
            Source::Turn => with_turn(write),
            _ => Err(Fault::new(
                "only start and tick may change the world, through the world and the state that they are given",
            )),
        }
    }
}

/// The numbers of [`Physics::motion`] and [`Physics::push`], which are called too often to encode their arguments.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Quantity {
    X,
    Y,
    Angle,
    VelocityX,
    VelocityY,
    Spin,
    Mass,
}

#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Push {
    Position,
    Angle,
    Velocity,
    Spin,
    Impulse,
    Force,
    AngularImpulse,
    Torque,
}

#[wasm_bindgen]
impl Physics {
    /// The world of whichever tick is running.
    #[wasm_bindgen(constructor)]
    pub fn of_the_turn() -> Self {
        Self(Source::Turn)
    }

    pub fn ask(&self, question: &str, arguments: &[u8]) -> Result<Vec<u8>, JsError> {
        or_throw(|| {
            let arguments = Value::from_bytes(arguments)?;
            Ok(self.read(|world, tables| Reader { world, tables }.answer(question, Given(&arguments)))?.to_bytes()?)
        })
    }

    pub fn change(&self, change: &str, arguments: &[u8]) -> Result<Vec<u8>, JsError> {
        or_throw(|| {
            let arguments = Value::from_bytes(arguments)?;
            Ok(self.write(|turn| changes::apply(turn, change, Given(&arguments)))?.to_bytes()?)
        })
    }

    pub fn motion(&self, body: f64, quantity: Quantity) -> Result<f64, JsError> {
        or_throw(|| {
            self.read(|world, tables| {
                let body = world.body(BodyId::from_bits(id_bits(body as i64)))?;
                let velocity = || tables.walking_velocity(body.id()).unwrap_or(body.velocity());
                Ok(match quantity {
                    Quantity::X => body.position().x.to_f64(),
                    Quantity::Y => body.position().y.to_f64(),
                    Quantity::Angle => radians(body.angle()),
                    Quantity::VelocityX => velocity().x.to_f64(),
                    Quantity::VelocityY => velocity().y.to_f64(),
                    Quantity::Spin => body.spin().to_f64(),
                    Quantity::Mass => body.mass().to_f64(),
                })
            })
        })
    }

    /// What is one number is in `x`.
    pub fn push(&self, body: f64, push: Push, x: f64, y: f64) -> Result<(), JsError> {
        or_throw(|| {
            self.write(|turn| {
                let (id, vector) = (BodyId::from_bits(id_bits(body as i64)), Vec2::new(finite(x)?, finite(y)?));
                if !matches!(push, Push::Position | Push::Angle) && turn.tables.characters.contains_key(&id) {
                    return Err(Fault::new(
                        "a character is not pushed: give the velocity that it should have to its move()",
                    ));
                }
                let mut body = turn.world.body_mut(id)?;
                match push {
                    Push::Position => body.teleport(vector, body.get().angle())?,
                    Push::Angle => body.teleport(body.get().position(), angle(x)?)?,
                    Push::Velocity => body.set_velocity(vector),
                    Push::Spin => body.set_spin(vector.x),
                    Push::Impulse => body.apply_impulse(vector),
                    Push::Force => body.apply_force(vector),
                    Push::AngularImpulse => body.apply_angular_impulse(vector.x),
                    Push::Torque => body.apply_torque(vector.x),
                }
                Ok(())
            })
        })
    }
}
