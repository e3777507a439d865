//! What the local player may see, and the veil over the rest.

use macroquad::prelude::*;
use tickback::{Sight, World};
use tickback_games::skirmish::{Map, Name, Piece};

use super::terrain::draw_over_map;
use crate::play::canvas::BACKGROUND;

/// How much of the way from clear to opaque the veil goes in a second.
const FADE_RATE: f32 = 3.0;

/// One team's sight, or with no team, a spectator's.
#[derive(Clone, Copy)]
pub(super) struct Eyes<'w> {
    pub(super) world: &'w World<'static>,
    pub(super) team: Option<u8>,
}

impl Eyes<'_> {
    pub(super) fn sight(self, at: tickback::Vec2) -> Sight {
        self.team.map_or(Sight::Now, |team| self.world.sight(team, at))
    }

    /// Enemy soldiers and walls show only while they are in sight. Everyone knows where the keeps are.
    pub(super) fn shows(self, name: Name, at: tickback::Vec2) -> bool {
        self.team == Some(name.seat) || name.piece == Piece::Keep || self.sight(at) == Sight::Now
    }
}

/// A texture with a texel for each cell. Filtering softens its edges.
pub(super) struct Fog {
    image: Image,
    texture: Texture2D,
    map: Map,
    is_new: bool,
}

impl Fog {
    pub(super) fn new(map: Map) -> Self {
        let image = Image::gen_image_color(map.side(), map.side(), BACKGROUND);
        Self { texture: Texture2D::from_image(&image), image, map, is_new: true }
    }

    pub(super) fn update(&mut self, eyes: Eyes, seconds: f32) {
        let step = if std::mem::take(&mut self.is_new) { 255 } else { (255.0 * FADE_RATE * seconds).ceil() as u8 };
        let fade = |texel: &mut [u8; 4], sight| {
            let wanted: u8 = match sight {
                Sight::Never => 215,
                Sight::Before => 120,
                Sight::Now => 0,
            };
            texel[3] = wanted.clamp(texel[3].saturating_sub(step), texel[3].saturating_add(step));
        };
        let texels = self.image.get_image_data_mut().iter_mut();
        match eyes.team {
            Some(team) => texels.zip(eyes.world.sight_map(team)).for_each(|(texel, sight)| fade(texel, sight)),
            None => texels.for_each(|texel| fade(texel, Sight::Now)),
        }
        self.texture.update(&self.image);
    }

    pub(super) fn draw(&self) {
        draw_over_map(&self.texture, self.map);
    }
}
