//! The samples. To add one, write its file, name it in both lists here, and link it from the manual.

mod axis_locks;
mod body_kinds;
mod bouncing;
mod breaking;
mod chains;
mod characters;
mod contacts;
mod conveyors;
mod crushing;
mod disabling;
mod distance;
mod easings;
mod entities;
mod events;
mod explosions;
mod fast_bodies;
mod forces;
mod freezing;
mod friction;
mod functions;
mod grabbing;
mod groups;
mod heavy_loads;
mod hit_boxes;
mod kill_cam;
mod kinematic_targets;
mod lag_compensation;
mod layers;
mod maps;
mod mass;
mod mixing;
mod motors;
mod one_way;
mod outlines;
mod overlaps;
mod paths;
mod prefabs;
mod prismatic;
mod projectiles;
mod random;
mod ray_casts;
mod revolute;
mod rolling_resistance;
mod rope;
mod rounded;
mod seams;
mod sensors;
mod shape_casts;
mod shapes;
mod sleep;
mod stacking;
mod take_over;
mod terrain;
mod throwing;
mod top_down_friction;
mod water;
mod weld;
mod wheel;
mod wind;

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
            rounded::Rounded,
            body_kinds::BodyKinds,
            forces::Forces,
            mass::Mass,
            axis_locks::AxisLocks,
            kinematic_targets::KinematicTargets,
            stacking::Stacking,
            fast_bodies::FastBodies,
            sleep::Sleep,
            freezing::Freezing,
            disabling::Disabling
        ],
    ),
    (
        "Contacts",
        samples![
            contacts::Contacts,
            crushing::Crushing,
            events::Events,
            sensors::Sensors,
            layers::Layers,
            groups::Groups,
            throwing::Throwing,
            one_way::OneWay,
            seams::Seams
        ],
    ),
    (
        "Materials, fluids",
        samples![
            friction::Friction,
            bouncing::Bouncing,
            mixing::Mixing,
            rolling_resistance::RollingResistance,
            conveyors::Conveyors,
            water::Water,
            wind::Wind,
            explosions::Explosions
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
            heavy_loads::HeavyLoads,
            grabbing::Grabbing,
            top_down_friction::TopDownFriction
        ],
    ),
    (
        "Queries, levels",
        samples![
            ray_casts::RayCasts,
            shape_casts::ShapeCasts,
            overlaps::Overlaps,
            hit_boxes::HitBoxes,
            lag_compensation::LagCompensation,
            paths::Paths,
            outlines::Outlines,
            chains::Chains,
            prefabs::Prefabs,
            maps::Maps
        ],
    ),
    (
        "Games",
        samples![
            characters::Characters,
            terrain::Digging,
            projectiles::Projectiles,
            entities::Entities,
            kill_cam::Tower,
            take_over::TakeOver,
            easings::Easings,
            functions::Functions,
            random::Random
        ],
    ),
];
