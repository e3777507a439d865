//! Runs the fuzz targets' bodies as ordinary tests.

mod coverage;
mod findings;
mod ggrs;
mod link;
mod numbers;
mod paths;
mod rooms;
mod samples;
mod server;
