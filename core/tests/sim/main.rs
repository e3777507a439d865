//! Games, timelines, the sync test and state diffs, through the public API.

mod allocation;
mod commands;
mod counting;
mod diff;
mod entities;
mod event_room;
mod events;
mod large_commands;
#[path = "../support/property.rs"]
mod property;
mod rollbacks;
mod room;
mod runner;
mod script;
mod simulation;
mod stick;
mod sync_test;
mod timeline;
mod view;
