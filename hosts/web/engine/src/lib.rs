//! The engine's side of the npm package. `../../lib` is the TypeScript around it, and `docs/hosts/web.md` the manual.
//!
//! A script's state, and every argument or result that is more than a number, crosses as the bytes of a `script::Value`.
//!
//! | part | job |
//! |---|---|
//! | `values`, `definitions` | a script's values as the engine's types, and back |
//! | `state`, `turn` | the `Game` whose tick calls the script, and what it lends the script meanwhile |
//! | `physics` | the world, as a script reads and changes it |
//! | `simulation`, `live_match`, `maths` | the rest of what the TypeScript calls |

mod definitions;
mod live_match;
mod maths;
mod physics;
mod simulation;
mod state;
mod turn;
mod values;

use tickback_hosting::Fallible;
use wasm_bindgen::JsError;

/// A fault becomes an exception with its message.
fn or_throw<T>(work: impl FnOnce() -> Fallible<T>) -> Result<T, JsError> {
    work().map_err(|fault| JsError::new(&fault.0))
}
