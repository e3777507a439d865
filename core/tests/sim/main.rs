//! Games, timelines, the sync test and state diffs, through the public API.

mod stick;
