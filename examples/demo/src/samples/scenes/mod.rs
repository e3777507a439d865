//! The samples. To add one, write its file, name it in both lists here, and link it from the manual.

mod body_kinds;
mod bouncing;
mod breaking;
mod chains;
mod characters;
mod conveyors;
mod distance;
mod events;
mod fast_bodies;
mod forces;
mod freezing;
mod friction;
mod heavy_loads;
mod hit_boxes;
mod lag_compensation;
mod layers;
mod motors;
mod one_way;
mod outlines;
mod overlaps;
mod paths;
mod prefabs;
mod prismatic;
mod projectiles;
mod ray_casts;
mod revolute;
mod rope;
mod seams;
mod sensors;
mod shape_casts;
mod shapes;
mod sleep;
mod stacking;
mod weld;
mod wheel;

use super::catalogue::Sample;

/// Names each sample after its file.
macro_rules! samples {
    ($($file:ident::$scene:ident),* $(,)?) => { &[$(Sample::of::<$file::$scene>(stringify!($file))),*] };
}

/// The columns of the list, each with its heading.
pub(super) static GROUPS: &[(&str, &[Sample])] = &[
    (
        "Bodies",
        samples![
            shapes::Shapes,
            body_kinds::BodyKinds,
            forces::Forces,
            stacking::Stacking,
            fast_bodies::FastBodies,
            sleep::Sleep,
            freezing::Freezing
        ],
    ),
    (
        "Contacts",
        samples![
            friction::Friction,
            bouncing::Bouncing,
            events::Events,
            sensors::Sensors,
            layers::Layers,
            one_way::OneWay,
            conveyors::Conveyors,
            seams::Seams
        ],
    ),
    (
        "Joints",
        samples![
            revolute::Revolute,
            prismatic::Prismatic,
            distance::Distance,
            rope::Rope,
            weld::Weld,
            wheel::Wheel,
            motors::Motors,
            breaking::Breaking,
            heavy_loads::HeavyLoads
        ],
    ),
    (
        "Queries",
        samples![
            ray_casts::RayCasts,
            shape_casts::ShapeCasts,
            overlaps::Overlaps,
            hit_boxes::HitBoxes,
            lag_compensation::LagCompensation,
            paths::Paths
        ],
    ),
    (
        "Games",
        samples![
            characters::Characters,
            projectiles::Projectiles,
            outlines::Outlines,
            chains::Chains,
            prefabs::Prefabs
        ],
    ),
];
