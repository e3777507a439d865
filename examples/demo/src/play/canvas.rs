//! Drawing that every game shares: a camera in metres, a few smooth shapes, and text.

use macroquad::prelude::*;

pub(crate) const BACKGROUND: Color = Color::from_hex(0x161a2b);
pub(crate) const INK: Color = Color::from_hex(0xf4efe6);
pub(crate) const FAINT_INK: Color = Color::from_hex(0x9aa1bd);
pub(crate) const PANEL: Color = Color::from_hex(0x232943);

/// The height of the window that the sizes of text and panels are given for. They scale with the real one.
const LAYOUT_HEIGHT: f32 = 720.0;

/// A seat's colour and what to call it.
pub(crate) fn seat_colour(seat: usize) -> (Color, &'static str) {
    const SEATS: [(u32, &str); 8] = [
        (0xe5484d, "Red"),
        (0x3e8bff, "Blue"),
        (0x2fb36b, "Green"),
        (0xa163f0, "Violet"),
        (0xff8a24, "Orange"),
        (0x14b8c4, "Teal"),
        (0xf06cb4, "Pink"),
        (0x77819c, "Slate"),
    ];
    let (hex, name) = SEATS[seat % SEATS.len()];
    (Color::from_hex(hex), name)
}

pub(crate) fn floats(vector: tickback::Vec2) -> Vec2 {
    vec2(vector.x.to_f32(), vector.y.to_f32())
}

pub(crate) fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share))
}

/// A camera with y up that fits a disc round the origin into the window.
pub(crate) fn camera_fitting(radius: f32) -> Camera2D {
    let window = vec2(screen_width(), screen_height()).max(Vec2::ONE);
    let zoom = window.min_element() / window / radius;
    Camera2D { zoom: vec2(zoom.x, -zoom.y), ..Camera2D::default() }
}

/// Switches to layout units, with y down, and gives the window's size in them.
pub(crate) fn use_layout() -> Vec2 {
    let size = vec2(screen_width(), screen_height()) / layout_scale();
    set_camera(&Camera2D { zoom: 2.0 / size, target: size / 2.0, ..Camera2D::default() });
    size
}

fn layout_scale() -> f32 {
    (screen_height() / LAYOUT_HEIGHT).min(screen_width() / 1100.0).max(0.1)
}

pub(crate) fn disc(at: Vec2, radius: f32, colour: Color) {
    draw_poly(at.x, at.y, if radius > 2.0 { 120 } else { 36 }, radius, 0.0, colour);
}

pub(crate) fn line(from: Vec2, to: Vec2, width: f32, colour: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, colour);
}

/// A band centred on a circle, running anticlockwise over a range of turns.
pub(crate) fn arc(at: Vec2, radius: f32, width: f32, turns: std::ops::Range<f32>, colour: Color) {
    let steps = ((turns.end - turns.start) * 96.0).ceil().max(1.0);
    let edge = |step: f32| {
        let outward = Vec2::from_angle(turns.start.lerp(turns.end, step / steps) * std::f32::consts::TAU);
        [-0.5, 0.5].map(|side| at + outward * (radius + side * width))
    };
    for step in 0..steps as u32 {
        let ([a, b], [c, d]) = (edge(step as f32), edge(step as f32 + 1.0));
        draw_triangle(a, b, c, colour);
        draw_triangle(b, c, d, colour);
    }
}

pub(crate) fn square(at: Vec2, half: f32, radians: f32, color: Color) {
    let params = DrawRectangleParams { offset: Vec2::splat(0.5), rotation: radians, color };
    draw_rectangle_ex(at.x, at.y, 2.0 * half, 2.0 * half, params);
}

/// Which point of a line of text is put at the given place.
#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Centre,
    Right,
}

/// Writes a line in layout units, with its baseline at `at.y`.
pub(crate) fn write(text: &str, at: Vec2, size: f32, align: Align, color: Color) {
    // Glyphs are rendered at the size they will have on the screen, so they stay sharp.
    let font_size = (size * layout_scale()).round().max(1.0);
    let font_scale = size / font_size;
    let width = measure_text(text, None, font_size as u16, font_scale).width;
    let left = at.x - width * f32::from(align as u8) / 2.0;
    let params = TextParams { font_size: font_size as u16, font_scale, color, ..TextParams::default() };
    // The font is a light one; a second pass a little to the right gives it weight.
    for nudge in [0.0, size / 40.0] {
        draw_text_ex(text, left + nudge, at.y, params.clone());
    }
}

/// A headline and a smaller line on a panel in the middle of the window.
pub(crate) fn banner(headline: &str, colour: Color, detail: &str) {
    let middle = use_layout() / 2.0;
    draw_rectangle(middle.x - 310.0, middle.y - 66.0, 620.0, 132.0, PANEL.with_alpha(0.92));
    write(headline, middle + vec2(0.0, 4.0), 52.0, Align::Centre, colour);
    write(detail, middle + vec2(0.0, 42.0), 20.0, Align::Centre, INK);
}

pub(crate) fn load_font() {
    set_default_font(load_ttf_font_from_bytes(epaint_default_fonts::UBUNTU_LIGHT).expect("the built-in font is valid"));
}
