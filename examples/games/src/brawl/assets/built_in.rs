//! The default assets, for builds that read no files. A test holds them equal to `assets/brawl.toml`.

use tickback::{Body, Fx, Mover, Part, Prefab, Vec2, fx, vec2};

use super::{
    Assets, BlastZone, Blow, Bridge, Build, Ground, Hazard, HitBox, ItemKind, Items, Lift, Moves, Stage, Strike,
};

const VALID: &str = "the built-in assets are valid";

impl Default for Assets {
    fn default() -> Self {
        Self {
            gravity: fx!(30),
            countdown_ticks: 120,
            fighter: fighter(),
            moves: moves(),
            items: items(),
            stage: stage(),
        }
    }
}

fn fighter() -> Build {
    Build {
        radius: fx!(0.45),
        trunk: fx!(0.6),
        run_speed: fx!(7.5),
        grip: fx!(60),
        air_grip: fx!(28),
        jump_speed: fx!(13),
        air_jumps: 2,
        fall_speed: fx!(15),
        stun_per_speed: fx!(1.5),
        stun_drag: fx!(1),
        respawn_ticks: 75,
        safe_ticks: 120,
        mover: Mover::new().step_height(fx!(0.35)).snap_distance(fx!(0.35)).mass(fx!(3)),
    }
}

fn blow(damage: u16, angle: i32, speed: i32, growth: i32, stop_ticks: u8) -> Blow {
    Blow { damage, angle: angle.into(), speed: speed.into(), growth: growth.into(), stop_ticks }
}

fn moves() -> Moves {
    let strike = |[startup_ticks, active_ticks, recovery_ticks]: [u16; 3], from, to, radius, blow| Strike {
        startup_ticks,
        active_ticks,
        recovery_ticks,
        hit_box: HitBox { from, to, radius },
        blow,
    };
    Moves {
        jab: strike([4, 3, 9], vec2!(0.3, 0.1), vec2!(0.95, 0.1), fx!(0.3), blow(5, 30, 6, 5, 3)),
        smash: strike([13, 4, 20], vec2!(0.3, 0.05), vec2!(1.3, 0.05), fx!(0.45), blow(15, 35, 9, 19, 8)),
        uppercut: strike([7, 6, 16], vec2!(0.45, 0.3), vec2!(0.2, 1.3), fx!(0.45), blow(10, 80, 12, 15, 6)),
        stomp: strike([9, 6, 16], vec2!(0, -0.4), vec2!(0.35, -0.95), fx!(0.55), blow(12, -65, 9, 12, 7)),
    }
}

fn items() -> Items {
    let prop = |mass, part| Prefab::new(Body::dynamic().mass(mass), [part].into()).expect(VALID);
    let crate_ = ItemKind {
        throw_speed: fx!(17),
        hit_radius: fx!(0.45),
        blow: blow(14, 40, 10, 14, 7),
        prop: prop(fx!(1), Part::rect(fx!(0.32), fx!(0.32))),
    };
    let ball = ItemKind {
        throw_speed: fx!(23),
        hit_radius: fx!(0.35),
        blow: blow(8, 30, 8, 10, 5),
        prop: prop(fx!(0.4), Part::circle(fx!(0.26)).restitution(fx!(0.6))),
    };
    Items { interval_ticks: 300, limit: 3, reach: fx!(1.1), harmless_speed: fx!(6), kinds: [crate_, ball].into() }
}

fn stage() -> Stage {
    let lift = |position, half_width: Fx, travel, period_ticks| {
        let deck = Part::rect(half_width, fx!(0.15)).one_way();
        Lift { travel, period_ticks, prop: Prefab::new(Body::kinematic().at(position), [deck].into()).expect(VALID) }
    };
    let bridge =
        Bridge { ends: [vec2!(-4, -0.1), vec2!(4, -0.1)].into(), sag: fx!(0.5), planks: 12, plank_mass: fx!(1) };
    let hazard = Hazard {
        pivot: vec2!(0, 9.5),
        length: fx!(7.4),
        radius: fx!(0.7),
        swing: fx!(32),
        period_ticks: 240,
        blow: blow(12, 45, 11, 11, 7),
    };
    Stage {
        blast_zone: BlastZone { min: vec2!(-21, -9), max: vec2!(21, 16) },
        spawns: [vec2!(-6, 1.5), vec2!(6, 1.5), vec2!(-8, 4.5), vec2!(8, 4.5)].into(),
        drops: [vec2!(-7.5, 9), vec2!(-5, 9), vec2!(1.5, 9), vec2!(5, 9), vec2!(7.5, 9)].into(),
        ground: ground(),
        lifts: [
            lift(vec2!(-14, -1.5), fx!(1.2), vec2!(0, 5.5), 420),
            lift(vec2!(14, 4), fx!(1.2), vec2!(0, -5.5), 420),
            lift(vec2!(-5, 5.2), fx!(1.4), vec2!(10, 0), 600),
        ]
        .into(),
        bridges: [bridge].into(),
        hazards: [hazard].into(),
    }
}

fn ground() -> Ground {
    let island = [
        vec2!(4, 0),
        vec2!(9, 0),
        vec2!(10.2, 0.6),
        vec2!(11.5, 0.6),
        vec2!(11.5, -0.6),
        vec2!(10.2, -1.6),
        vec2!(9.2, -3.6),
        vec2!(7.4, -4.4),
        vec2!(6, -2.8),
        vec2!(5.2, -1.5),
        vec2!(4, -0.9),
    ];
    let mirrored = island.map(|point| Vec2::new(-point.x, point.y));
    let ledge = |at| Part::rect(fx!(1.6), fx!(0.15)).at(at).one_way();
    let parts =
        [Part::outline(mirrored.into()), Part::outline(island.into()), ledge(vec2!(-8, 2.7)), ledge(vec2!(8, 2.7))];
    Prefab::new(Body::fixed(), parts.into()).expect(VALID)
}
