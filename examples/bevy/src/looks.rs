//! Everything that needs a window: shapes for the entities, bursts, the score, and the keyboard.

use bevy::camera::ScalingMode;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tickback::{EventStatus, Fx, Stick};
use tickback_net::Status;

use crate::mirror::{self, Mirrors};
use crate::online::{self, Controls, Match, News};
use crate::rules::{BALL_RADIUS, CANNON_RADIUS, HALF_CRATE, HALF_FIELD, Pad, Piece};

const SEATS: [(&str, Color); 2] = [("Red", Color::srgb_u8(230, 75, 80)), ("Blue", Color::srgb_u8(66, 135, 245))];
const BACKGROUND: Color = Color::srgb_u8(22, 26, 43);
const FIELD: Color = Color::srgb_u8(40, 47, 76);
const WOOD: Color = Color::srgb_u8(190, 135, 75);
const BURST_SECONDS: f32 = 0.4;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(BACKGROUND)).add_systems(Startup, set_stage).add_systems(
        Update,
        (
            read_keys.before(online::advance),
            (dress, aim_barrels, hear_news, fade_bursts, show_score, show_status).chain().after(mirror::follow_bodies),
        ),
    );
}

/// Turns with a seat's aim.
#[derive(Component)]
struct Barrel(usize);

/// Grows with a seat's score.
#[derive(Component)]
struct ScoreBar(usize);

/// A ring that spreads from a broken crate.
#[derive(Component)]
struct Ring {
    event: u64,
    seconds: f32,
}

#[derive(SystemParam)]
struct Paint<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<ColorMaterial>>,
}

impl Paint<'_> {
    fn fill(&mut self, shape: impl Into<Mesh>, colour: Color) -> impl Bundle {
        (Mesh2d(self.meshes.add(shape)), MeshMaterial2d(self.materials.add(colour)))
    }
}

fn set_stage(mut commands: Commands) {
    let field = Vec2::from(HALF_FIELD.to_f32()) * 2.0;
    let scaling_mode = ScalingMode::AutoMin { min_width: field.x + 1.0, min_height: field.y + 1.6 };
    let projection = OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::from(projection)));
    commands.spawn((Sprite::from_color(FIELD, field), Transform::from_xyz(0.0, 0.0, -2.0)));
    for (seat, (_, colour)) in SEATS.into_iter().enumerate() {
        commands.spawn((ScoreBar(seat), Sprite::from_color(colour, Vec2::new(1.0, 0.25))));
    }
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut controls: ResMut<Controls>) {
    use KeyCode::*;
    let held = |codes: [KeyCode; 2]| Fx::from_int(keys.any_pressed(codes).into());
    let x = held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]);
    let y = held([ArrowUp, KeyW]) - held([ArrowDown, KeyS]);
    let fire = keys.pressed(Space) || keys.just_pressed(Space);
    controls.0 = Pad { stick: Stick::from_vec2(tickback::Vec2::new(x, y)), fire };
}

/// An entity that a rollback brings back is a new one, so its looks come from its tag alone.
fn dress(mut commands: Commands, bare: Query<(Entity, &Mirrors), Added<Mirrors>>, mut paint: Paint) {
    for (entity, &Mirrors(tag)) in &bare {
        let mut entity = commands.entity(entity);
        match Piece::from_tag(tag) {
            Piece::Wall => continue,
            Piece::Crate { .. } => entity.insert(Sprite::from_color(WOOD, Vec2::splat(2.0 * HALF_CRATE.to_f32()))),
            Piece::Ball { seat, .. } => {
                entity.insert(paint.fill(Circle::new(BALL_RADIUS.to_f32()), SEATS[seat].1.lighter(0.2)))
            }
            Piece::Cannon { seat } => {
                let barrel = Mesh::from(Rectangle::new(0.7, 0.26)).translated_by(Vec3::X * 0.35);
                let barrel = (Barrel(seat), paint.fill(barrel, Color::WHITE), Transform::from_xyz(0.0, 0.0, 1.0));
                entity.insert(paint.fill(Circle::new(CANNON_RADIUS.to_f32()), SEATS[seat].1)).with_child(barrel)
            }
        };
    }
}

fn aim_barrels(online: NonSend<Match>, mut barrels: Query<(&Barrel, &mut Transform)>) {
    for (&Barrel(seat), mut transform) in &mut barrels {
        if let Some(aim) = online.view().angle(seat) {
            transform.rotation = Quat::from_rotation_z(aim.to_radians().to_f32());
        }
    }
}

/// A ring starts as soon as its burst is predicted, and is cut short if a rollback takes the burst back.
fn hear_news(mut commands: Commands, mut news: MessageReader<News>, mut rings: Query<&mut Ring>, mut paint: Paint) {
    for News(report) in news.read() {
        match report.status {
            EventStatus::Predicted => {
                let [x, y] = report.event.at.to_f32();
                let ring = paint.fill(Annulus::new(0.9, 1.0), SEATS[report.event.seat].1);
                commands.spawn((Ring { event: report.id, seconds: 0.0 }, ring, Transform::from_xyz(x, y, -1.0)));
            }
            EventStatus::Cancelled => {
                rings.iter_mut().filter(|ring| ring.event == report.id).for_each(|mut it| it.seconds = BURST_SECONDS);
            }
            EventStatus::Confirmed => {}
        }
    }
}

fn fade_bursts(mut commands: Commands, time: Res<Time>, mut rings: Query<(Entity, &mut Ring, &mut Transform)>) {
    for (entity, mut ring, mut transform) in &mut rings {
        transform.scale = Vec3::splat(0.4 + 0.8 * ring.seconds / BURST_SECONDS);
        if ring.seconds >= BURST_SECONDS {
            commands.entity(entity).despawn();
        }
        ring.seconds += time.delta_secs();
    }
}

/// The bars grow from the top corners, and the first to reach the middle wins.
fn show_score(online: NonSend<Match>, mut bars: Query<(&ScoreBar, &mut Transform)>) {
    let (game, [half_width, half_height]) = (online.view().game(), HALF_FIELD.to_f32());
    for (&ScoreBar(seat), mut transform) in &mut bars {
        let length = half_width * f32::from(game.seats[seat].score) / f32::from(game.goal);
        let x = (half_width - length / 2.0) * [-1.0, 1.0][seat];
        *transform = Transform::from_xyz(x, half_height + 0.35, 0.0).with_scale(Vec3::new(length, 1.0, 1.0));
    }
}

fn show_status(online: NonSend<Match>, mut window: Single<&mut Window>) {
    let (session, game) = (&online.session, online.view().game());
    let state = match (session.status(), game.winner(), session.refusal()) {
        (Status::Playing, ..) => format!("{} rollbacks", session.stats().rollbacks),
        (Status::Finished, Some(seat), _) => format!("{} wins", SEATS[seat].0),
        (Status::Refused { .. }, _, Some(refusal)) => refusal.to_string(),
        (status, ..) => format!("{status:?}"),
    };
    let [red, blue] = game.seats.each_ref().map(|cannon| cannon.score);
    let title = format!("Cannons: you are {}. {red} to {blue}. {state}", SEATS[online.seat].0);
    if window.title != title {
        window.title = title;
    }
}
