//! What a package tells the driver about its game.

use tickback::script::Value;
use tickback::view::{View, Visible};
use tickback::{Difference, Simulation};

use crate::{Fallible, Fault};

pub type Sim<G> = Simulation<'static, G>;

/// A game whose tick calls a script. Its assets are its way to that script, and its setup comes from [`Setup::pack`].
pub trait Hosted: Visible<Setup = Value, Command = Value> {
    /// Each difference that is worth telling, in the user's terms. `sim` is the first of the two states.
    fn name_differences(differences: &[Difference], sim: &Sim<Self>) -> Vec<String>;

    /// Why a script has failed. The engine learns only that it did.
    fn failure(assets: &Self::Assets) -> Option<Fault>;

    /// From now on, a tick must fail without calling the script.
    fn abandon(assets: &Self::Assets);

    /// Only ticks run from this to [`end_picture`](Self::end_picture).
    fn begin_picture(_assets: &Self::Assets) {}

    fn end_picture(_sim: &Sim<Self>, _view: &View<'static, Self>) -> Fallible {
        Ok(())
    }

    fn take_warnings(_assets: &Self::Assets) -> Vec<String> {
        Vec::new()
    }

    /// The last frame need no longer be shown.
    fn clear(_assets: &Self::Assets) {}
}

/// What the host chose: the number of seats, and the game's own setup. It travels as a list of the two.
pub struct Setup;

impl Setup {
    pub fn pack(seats: usize, setup: Value) -> Value {
        Value::List(vec![Value::Int(seats as i64), setup])
    }

    pub fn unpack(packed: &Value) -> (usize, &Value) {
        if let Value::List(parts) = packed
            && let [Value::Int(seats), setup] = &parts[..]
        {
            return (usize::try_from(*seats).unwrap_or(0), setup);
        }
        (0, &Value::Null)
    }
}
