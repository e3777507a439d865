//! The rollback frame's ratios as a bar chart.

const LEFT: f64 = 90.0;
/// The length of a bar whose ratio is one.
const WIDTH: f64 = 440.0;
const TOP: usize = 44;
const ROW: usize = 28;

/// An SVG picture with a bar for each scene and its ratio.
pub fn svg(ratios: &[(&str, f64)]) -> String {
    let (bottom, peer) = (TOP + ROW * ratios.len(), LEFT + WIDTH);
    let bar = |(row, (scene, ratio)): (usize, &(&str, f64))| {
        let (y, length) = (TOP + ROW * row, WIDTH * ratio);
        let (name_x, figure_x, text_y, digits) =
            (LEFT - 10.0, LEFT + length + 8.0, y + 15, if *ratio < 0.1 { 3 } else { 2 });
        format!(
            r##"<text x="{name_x}" y="{text_y}" text-anchor="end">{scene}</text>
<rect x="{LEFT}" y="{y}" width="{length:.1}" height="20" fill="#2b6cb0"/>
<text x="{figure_x:.1}" y="{text_y}">{ratio:.digits$}x</text>
"##
        )
    };
    let bars: String = ratios.iter().enumerate().map(bar).collect();
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" font-family="sans-serif" font-size="14">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{LEFT}" y="26" font-weight="bold">Time to roll back 8 frames; shorter is better</text>
{bars}<path d="M{peer} 36V{bottom}" stroke="#c53030" stroke-width="2"/>
<text x="{peer}" y="{label}" text-anchor="middle" fill="#c53030">the faster of Box2D and Rapier</text>
</svg>
"##,
        height = bottom + 28,
        label = bottom + 18,
    )
}
