//! Makes a doctest of each Rust example in the manual.
//!
//! The published crates cannot do this themselves: once packaged, they have no files from outside their own folders.
#![cfg(doctest)]

#[doc = include_str!("characters.md")]
struct Characters;

#[doc = include_str!("desyncs.md")]
struct Desyncs;

#[doc = include_str!("entities.md")]
struct Entities;

#[doc = include_str!("feel.md")]
struct Feel;

#[doc = include_str!("first-game.md")]
struct FirstGame;

#[doc = include_str!("first-level.md")]
struct FirstLevel;

#[doc = include_str!("forces.md")]
struct Forces;

#[doc = include_str!("friends.md")]
struct Friends;

#[doc = include_str!("ggrs.md")]
struct Ggrs;

#[doc = include_str!("lag.md")]
struct Lag;

#[doc = include_str!("levels.md")]
struct Levels;

#[doc = include_str!("maps.md")]
struct Maps;

#[doc = include_str!("networking.md")]
struct Networking;

#[doc = include_str!("numbers.md")]
struct Numbers;

#[doc = include_str!("online.md")]
struct Online;

#[doc = include_str!("paths.md")]
struct Paths;

#[doc = include_str!("physics.md")]
struct Physics;

#[doc = include_str!("projectiles.md")]
struct Projectiles;

#[doc = include_str!("queries.md")]
struct Queries;

#[doc = include_str!("replays.md")]
struct Replays;

#[doc = include_str!("roster.md")]
struct Roster;

#[doc = include_str!("server.md")]
struct Server;

#[doc = include_str!("skirmish.md")]
struct Skirmish;

#[doc = include_str!("snapshots.md")]
struct Snapshots;

#[doc = include_str!("streams.md")]
struct Streams;

#[doc = include_str!("terrain.md")]
struct Terrain;

#[doc = include_str!("types.md")]
struct Types;

#[doc = include_str!("units.md")]
struct Units;

#[doc = include_str!("../core/README.md")]
struct CoreReadme;
