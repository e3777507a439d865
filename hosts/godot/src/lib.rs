//! Tickback as a GDExtension. `docs/hosts/godot.md` is its manual.
//!
//! The engine plays an ordinary Rust game, whose tick calls the scripts in a scene. The scene is only a workbench: before
//! each tick it is made to show that tick's state, and afterwards the state is read back from it. Rooms, sessions,
//! servers and replays are `tickback-hosting`'s.
//!
//! | part | job |
//! |---|---|
//! | `units`, `grid`, `support`, `variant`, `pad` | conversions between Godot's values and the engine's |
//! | `direct` | the hottest calls into Godot |
//! | `lint` | reads GDScript for what would desync |
//! | `level` | collision shapes and tiles |
//! | `state` | what is saved |
//! | `stage` | the scene of a match, and the tick that plays on it |
//! | `nodes`, `api` | the classes that a script sees |

mod api;
mod direct;
mod grid;
mod level;
mod lint;
mod nodes;
mod pad;
mod stage;
mod state;
mod support;
mod units;
mod variant;

#[expect(unsafe_code, reason = "the entry point")]
mod entry {
    use godot::prelude::*;

    struct Extension;

    // SAFETY: scripts reach the addon only through the classes that it registers, and it starts no thread that calls Godot.
    #[gdextension(entry_symbol = tickback_godot_init)]
    unsafe impl ExtensionLibrary for Extension {}
}
