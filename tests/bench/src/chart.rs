//! The ratios as a bar chart.

use crate::report::Ratios;

const LEFT: f64 = 100.0;
/// The length of the longest bar, or of a ratio of one if that is longer.
const WIDTH: f64 = 470.0;
const TOP: usize = 44;
const BAR: usize = 12;
const ROW: usize = 32;
const TICK_COLOUR: &str = "#8fb4dc";
const ROLLBACK_COLOUR: &str = "#1f5490";

/// An SVG picture with two bars for each scene: its tick and its rollback frame.
pub fn svg(scenes: &[(&str, Ratios)]) -> String {
    let longest = scenes.iter().flat_map(|(_, ratios)| [ratios.tick, ratios.rollback_frame]).fold(1.0, f64::max);
    let (bottom, peer) = (TOP + ROW * scenes.len(), LEFT + WIDTH / longest);
    let bar = |y: usize, ratio: f64, colour: &str| {
        let (length, digits) = (WIDTH * ratio / longest, if ratio < 0.1 { 3 } else { 2 });
        let (figure_x, text_y) = (LEFT + length + 6.0, y + BAR - 2);
        format!(
            r#"<rect x="{LEFT}" y="{y}" width="{length:.1}" height="{BAR}" fill="{colour}"/>
<text x="{figure_x:.1}" y="{text_y}" font-size="11">{ratio:.digits$}x</text>
"#
        )
    };
    let row = |(row, (scene, ratios)): (usize, &(&str, Ratios))| {
        let y = TOP + ROW * row;
        let name = format!(r#"<text x="{}" y="{}" text-anchor="end">{scene}</text>"#, LEFT - 10.0, y + BAR + 5);
        name + &bar(y, ratios.tick, TICK_COLOUR) + &bar(y + BAR, ratios.rollback_frame, ROLLBACK_COLOUR)
    };
    let rows: String = scenes.iter().enumerate().map(row).collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" font-family="sans-serif" font-size="14">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{LEFT}" y="26" font-weight="bold">Time; shorter is better</text>
<rect x="320" y="15" width="{BAR}" height="{BAR}" fill="{TICK_COLOUR}"/><text x="338" y="26">a tick</text>
<rect x="400" y="15" width="{BAR}" height="{BAR}" fill="{ROLLBACK_COLOUR}"/><text x="418" y="26">a rollback frame</text>
<path d="M{peer:.1} 36V{bottom}" stroke="#c53030" stroke-width="2"/>
{rows}<text x="{peer:.1}" y="{label}" text-anchor="end" fill="#c53030">the faster of Box2D and Rapier</text>
</svg>
"##,
        height = bottom + 28,
        label = bottom + 18,
    )
}
