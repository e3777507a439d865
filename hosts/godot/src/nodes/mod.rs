//! The node classes. Their doc comments are the help that Godot's editor shows.
//!
//! Bodies and areas extend `StaticBody2D`, because Godot warns of a collision shape under anything but its own physics
//! objects, and that one does nothing by itself. It also brings the layers, the material and the drawing of shapes.

#[macro_use]
mod shared;

mod area;
mod character;
mod joint;
mod kinematic;
mod match_node;
mod overlay;
mod rigid;
mod static_body;
mod unit;
