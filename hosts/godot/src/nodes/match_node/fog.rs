//! What a match shows of its grid and of each team's sight, for drawing.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use tickback::World;
use tickback_hosting::Fallible;

use super::TickbackMatch;
use super::running::attempt;
use crate::grid;
use crate::stage::with_turn;
use crate::units::Units;

/// How much of a cell the fog hides, by its `SIGHT_` constant.
const ALPHAS: [u8; 3] = [255, 128, 0];

/// A picture may be drawn before the match has a frame, and that gives the default with no error.
fn read<R: Default>(this: &Gd<TickbackMatch>, call: &str, read: impl FnOnce(&World, Units) -> Fallible<R>) -> R {
    attempt(this, call, |driver| {
        match driver.with_mode(|mode| Ok(read(mode.sim().world(), mode.sim().assets().0.rules.units))) {
            Err(_) if with_turn(|turn| turn.is_none()) => Ok(R::default()),
            answer => answer?,
        }
    })
}

#[godot_api(secondary)]
impl TickbackMatch {
    /// What the grid from [method Tickback.set_grid] covers, or an empty rectangle if there is none.
    #[func(gd_self)]
    fn get_grid_rect(this: Gd<Self>) -> Rect2 {
        read(&this, "get_grid_rect", |world, units| {
            Ok(world.grid().map(|grid| grid::region(grid, units)).unwrap_or_default())
        })
    }

    /// The grid's columns and rows.
    #[func(gd_self)]
    fn get_grid_size(this: Gd<Self>) -> Vector2i {
        read(&this, "get_grid_size", |world, _| {
            Ok(world.grid().map(|grid| Vector2i::new(grid.width() as i32, grid.height() as i32)).unwrap_or_default())
        })
    }

    /// What a team knows of a point in this picture, such as [constant Tickback.SIGHT_NOW]. Rules use [method Tickback.get_sight].
    #[func(gd_self)]
    fn get_sight(this: Gd<Self>, team: i64, point: Vector2) -> u8 {
        read(&this, "get_sight", |world, units| {
            Ok(grid::sight_code(world.sight(grid::team(team)?, grid::point(point, "point", units)?)))
        })
    }

    /// As [method get_sight] for every cell, row by row from the top left.
    #[func(gd_self)]
    fn get_fog(this: Gd<Self>, team: i64) -> PackedByteArray {
        read(&this, "get_fog", |world, _| Ok(grid::fog(world, grid::team(team)?).into()))
    }

    /// A team's fog as a black pixel for each cell: opaque if it was never seen, half so if it was seen before, and clear if it
    /// is seen now. Stretch it over [method get_grid_rect]. It is null if there is no grid.
    #[func(gd_self)]
    fn get_fog_image(this: Gd<Self>, team: i64) -> Option<Gd<Image>> {
        read(&this, "get_fog_image", |world, _| {
            let fog = grid::fog(world, grid::team(team)?);
            let pixels: Vec<_> = fog.into_iter().flat_map(|sight| [0, ALPHAS[usize::from(sight)]]).collect();
            Ok(world.grid().and_then(|grid| {
                Image::create_from_data(grid.width() as i32, grid.height() as i32, false, Format::LA8, &pixels.into())
            }))
        })
    }
}
