//! The network overlay.

use godot::classes::control::{GrowDirection, LayoutPreset};
use godot::classes::node::InternalMode;
use godot::classes::{CanvasLayer, Label, StyleBoxFlat};
use godot::prelude::*;
use tickback_net::Monitor;

pub struct Overlay {
    layer: Gd<CanvasLayer>,
    label: Gd<Label>,
}

/// The numbers for `get_network_stats`.
pub fn stats(monitor: &Monitor, pixels_per_meter: f64) -> VarDictionary {
    vdict! {
        "round_trip_ms" => monitor.round_trip().as_secs_f64() * 1000.0,
        "loss_percent" => monitor.loss() * 100.0,
        "up_bytes_per_s" => monitor.up_bytes_per_s(),
        "down_bytes_per_s" => monitor.down_bytes_per_s(),
        "rollback_frames" => deepest_rollback(monitor),
        "correction_px" => largest_correction(monitor) * pixels_per_meter,
    }
}

fn deepest_rollback(monitor: &Monitor) -> u32 {
    monitor.readings().map(|reading| reading.rollback).max().unwrap_or(0)
}

fn largest_correction(monitor: &Monitor) -> f64 {
    monitor.readings().map(|reading| f64::from(reading.correction)).fold(0.0, f64::max)
}

impl Overlay {
    pub fn new(parent: &mut Node) -> Self {
        let (mut layer, mut label, mut panel) = (CanvasLayer::new_alloc(), Label::new_alloc(), StyleBoxFlat::new_gd());
        panel.set_bg_color(Color::from_rgba(0.0, 0.0, 0.0, 0.7));
        panel.set_content_margin_all(8.0);
        label.add_theme_stylebox_override("normal", &panel);
        label.add_theme_font_size_override("font_size", 14);
        label.set_v_grow_direction(GrowDirection::BEGIN);
        layer.set_layer(128);
        layer.add_child(&label);
        parent.add_child_ex(&layer).internal(InternalMode::BACK).done();
        Self { layer, label }
    }

    pub fn show(&mut self, frame: u32, monitor: Option<&Monitor>, pixels_per_meter: f64) {
        let mut lines = vec![format!("frame {frame}")];
        if let Some(monitor) = monitor {
            let (round_trip, loss) = (monitor.round_trip().as_millis(), monitor.loss() * 100.0);
            lines.extend([
                format!("round trip {round_trip} ms, loss {loss:.1}%"),
                format!("up {:.0} B/s, down {:.0} B/s", monitor.up_bytes_per_s(), monitor.down_bytes_per_s()),
                format!(
                    "worst in 6 s: rollback {} frames, correction {:.0} px",
                    deepest_rollback(monitor),
                    largest_correction(monitor) * pixels_per_meter
                ),
            ]);
        }
        self.label.set_text(&lines.join("\n"));
        self.label.set_anchors_and_offsets_preset_ex(LayoutPreset::BOTTOM_LEFT).margin(8).done();
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        if self.layer.is_instance_valid() {
            self.layer.queue_free();
        }
    }
}
