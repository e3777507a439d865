/* Each call of the physics, with expected values from geometry and mechanics. */

#include "check.h"

#define PI 3.14159265358979
#define DYNAMIC(x, y) body_at(TB_BODY_KIND_DYNAMIC, x, y)
#define STATIC(x, y) body_at(TB_BODY_KIND_STATIC, x, y)

static size_t count;

static void maths_agrees_with_floats(void) {
    tb_angle thirty = tb_angle_from_degrees(TB_FX(30));
    EXPECT(tb_fx_add(TB_FX(1.5), TB_FX(2)) == TB_FX(3.5) && tb_fx_sub(TB_FX(1.5), TB_FX(2)) == TB_FX(-0.5));
    EXPECT(tb_fx_mul(TB_FX(1.5), TB_FX(-2)) == TB_FX(-3) && tb_fx_div(TB_FX(3), TB_FX(4)) == tb_fx_from_ratio(3, 4));
    EXPECT(tb_fx_sqrt(TB_FX(6.25)) == TB_FX(2.5) && tb_fx_div(TB_FX(1), 0) == INT64_MAX);
    NEAR(tb_angle_sin(thirty), 0.5, 1e-8);
    NEAR(tb_angle_cos(thirty), sqrt(0.75), 1e-8);
    NEAR(tb_angle_direction(thirty).y, 0.5, 1e-8);
    NEAR(tb_angle_to_radians(tb_angle_lerp(0, thirty, TB_FX(0.5))), PI / 12, 1e-8);
    NEAR(tb_angle_to_degrees(tb_angle_from_radians(TB_FX(1))), 180 / PI, 1e-6);
    NEAR(tb_angle_to_degrees(tb_angle_atan2(TB_FX(1), TB_FX(-1))), 135, 1e-6);
    EXPECT(tb_vec2_dot(vec2(1, 2), vec2(3, 4)) == TB_FX(11) && tb_vec2_cross(vec2(1, 2), vec2(3, 4)) == TB_FX(-2));
    EXPECT(tb_vec2_length(vec2(3, 4)) == TB_FX(5));
    NEAR(tb_vec2_normalize(vec2(3, 4)).x, 0.6, 1e-8);
    NEAR(tb_vec2_clamp_length(vec2(6, 8), TB_FX(5)).y, 4, 1e-8);
    NEAR(tb_vec2_rotate(vec2(2, 0), thirty).y, 1, 1e-7);

    tb_fx parsed, converted;
    char text[16];
    OK(tb_fx_parse(" -9.81\r\n", &parsed));
    OK(tb_fx_from_double(-9.81, &converted));
    OK(tb_fx_format(parsed, text, sizeof text, &count));
    EXPECT(parsed == TB_FX(-9.81) && converted == parsed && !strcmp(text, "-9.81") && count == 6);

    /* SplitMix64's first output for a seed of zero is 0xE220A8397B1DCDAF, which is 0.883 of the range. */
    tb_rng a = {0}, b = {0}, c = {0};
    uint64_t bits;
    uint32_t whole;
    OK(tb_rng_next_u64(&a, &bits));
    OK(tb_rng_below(&b, 1000, &whole));
    OK(tb_rng_range(&c, TB_FX(2), TB_FX(3), &parsed));
    EXPECT(bits == 0xE220A8397B1DCDAFu && whole == 883 && a.state == 0x9E3779B97F4A7C15u);
    NEAR(parsed, 2 + 0xE220A839 / 4294967296.0, 1e-9);
}

static void forces_move_a_body_as_mechanics_says(tb_world *world) {
    /* A disc of 2 kg and radius 1 has an inertia of 1. */
    tb_body_id disc = spawn(world, DYNAMIC(0, 0), circle(1));
    OK(tb_body_set_mass(world, disc, TB_FX(2)));
    OK(tb_body_apply_impulse(world, disc, vec2(2, 0)));
    OK(tb_body_apply_impulse_at(world, disc, vec2(0, 4), vec2(1, 0)));
    OK(tb_body_apply_angular_impulse(world, disc, TB_FX(-1)));
    tb_vec2 vector;
    OK(tb_body_velocity_at(world, disc, vec2(1, 0), &vector));
    NEAR(vector.x, 1, 1e-3);
    NEAR(vector.y, 2 + 3, 1e-3);

    OK(tb_body_set_velocity(world, disc, vec2(0, 0)));
    OK(tb_body_set_spin(world, disc, 0));
    OK(tb_body_apply_force(world, disc, vec2(120, 0)));
    OK(tb_body_apply_force_at(world, disc, vec2(0, 240), vec2(1, 0)));
    OK(tb_body_apply_torque(world, disc, TB_FX(60)));
    step(world, 1);
    OK(tb_body_velocity(world, disc, &vector));
    NEAR(vector.x, 1, 1e-3);
    NEAR(vector.y, 2, 1e-3);
    NEAR(body_info(world, disc).spin, 5, 1e-2);

    OK(tb_body_set_damping(world, disc, TB_FX(1), TB_FX(2)));
    step(world, 60);
    NEAR(body_info(world, disc).velocity.x, exp(-1), 1e-2);
    NEAR(body_info(world, disc).spin, 5 * exp(-2), 2e-2);

    OK(tb_body_teleport(world, disc, vec2(10, 20), tb_angle_from_degrees(TB_FX(90))));
    OK(tb_body_to_world(world, disc, vec2(1, 0), &vector));
    NEAR(vector.y, 21, 1e-6);
    OK(tb_body_to_local(world, disc, vec2(9, 20), &vector));
    NEAR(vector.y, 1, 1e-6);
    OK(tb_body_position(world, disc, &vector));
    EXPECT(vector.x == TB_FX(10));

    OK(tb_body_set_tag(world, disc, 77));
    tb_pose pose;
    OK(tb_world_poses(world, &pose, 1, &count));
    EXPECT(pose.body == disc && pose.tag == 77 && pose.x == 10 && pose.y == 20 && fabs(pose.radians - PI / 2) < 1e-8);
    tb_figure figures[4];
    OK(tb_world_draw(world, figures, 4, &count));
    EXPECT(figures[0].radius == 1 && figures[0].y == 20 && figures[0].ink == TB_INK_AWAKE);

    OK(tb_body_set_gravity_scale(world, disc, TB_FX(3)));
    OK(tb_body_set_rotation_locked(world, disc, 1));
    OK(tb_body_set_fast(world, disc, 2));
    OK(tb_body_set_frozen(world, disc, 1));
    tb_body_info info = body_info(world, disc);
    EXPECT(info.gravity_scale == TB_FX(3) && info.lock_rotation && info.fast == 1 && info.frozen && !info.asleep);
    EXPECT(info.teleports == 1 && info.mass == TB_FX(2) && info.angular_damping == TB_FX(2));
    NEAR(info.gyration_radius, sqrt(0.5), 1e-4);
    OK(tb_body_set_kind(world, disc, TB_BODY_KIND_KINEMATIC));
    EXPECT(body_info(world, disc).kind == TB_BODY_KIND_KINEMATIC);
}

static void a_ball_falls_through_a_sensor_onto_a_ledge_and_sleeps(tb_world *world) {
    DEFINE(tb_settings, settings);
    settings.tick_rate = 120;
    OK(tb_world_set_settings(world, &settings));
    OK(tb_world_set_gravity(world, vec2(0, -5)));
    OK(tb_world_reuse_steps(world, 4));
    tb_shape_def parts[2] = {rect(5, 0.5), rect(1, 1)};
    parts[0].one_way = parts[1].sensor = 1;
    parts[1].offset = vec2(0, 1);
    parts[1].tag = 9;
    tb_body_def def = STATIC(0, -0.5);
    tb_body_id ledge, ball = spawn(world, DYNAMIC(0, 10.5), circle(0.5));
    OK(tb_world_spawn_compound(world, &def, parts, 2, &ledge));

    int hits = 0, entries = 0;
    for (int steps = 0; steps < 400; steps++) {
        tb_event events[8];
        step(world, 1);
        OK(tb_world_events(world, events, 8, &count));
        for (size_t index = 0; index < count; index++) {
            tb_event event = events[index];
            entries += event.kind == TB_EVENT_KIND_ENTER && event.a.shape_tag == 9 && event.b.body == ball;
            if (event.kind == TB_EVENT_KIND_HIT) {
                hits++;
                EXPECT(event.a.body == ball && event.b.body == ledge && abs(steps - 240) <= 1);
                NEAR(event.speed, sqrt(2 * 5 * 10), 0.1);
                NEAR(event.normal.y, -1, 1e-6);
            }
        }
    }
    tb_shape_id shapes[2], inside;
    tb_body_id owner;
    OK(tb_body_shapes(world, ledge, shapes, 2, &count));
    OK(tb_world_visitors(world, shapes[1], &inside, 1, &count));
    OK(tb_shape_body(world, inside, &owner));
    EXPECT(hits == 1 && entries == 1 && owner == ball && body_info(world, ball).asleep);
    OK(tb_body_wake(world, ball));
    EXPECT(!body_info(world, ball).asleep);
    OK(tb_body_drop_through(world, ball));
    step(world, 120);
    NEAR(body_info(world, ball).position.y, 0.5 - 2.5, 0.1);

    tb_world_info info;
    OK(tb_world_get_info(world, &info, sizeof info));
    EXPECT(info.steps == 520 && info.tick_rate == 120 && info.body_count == 2 && info.gravity.y == TB_FX(-5));
}

static void shapes_and_outlines_weigh_what_their_areas_say(tb_world *world) {
    tb_vec2 ell[6] = {vec2(0, 0), vec2(2, 0), vec2(2, 1), vec2(1, 1), vec2(1, 2), vec2(0, 2)};
    tb_body_def moving = DYNAMIC(0, 0), still = STATIC(9, 0);
    tb_shape_def def = circle(1);
    tb_body_id body, chain, both[2];
    tb_shape_id shape;
    def.density = TB_FX(2);
    OK(tb_world_spawn_outline(world, &moving, &def, ell, 6, &body));
    NEAR(body_info(world, body).mass, 6, 1e-3);

    def.geometry = TB_GEOMETRY_POLYGON;
    memcpy(def.points, ell, sizeof ell);
    def.point_count = 3;
    OK(tb_world_add_shape(world, body, &def, &shape));
    NEAR(body_info(world, body).mass, 8, 1e-3);
    OK(tb_shape_get_def(world, shape, &def, sizeof def));
    EXPECT(def.geometry == TB_GEOMETRY_POLYGON && def.point_count == 3 && def.density == TB_FX(2));
    def.density = TB_FX(5);
    OK(tb_world_set_shape(world, shape, &def));
    NEAR(body_info(world, body).mass, 11, 1e-3);
    OK(tb_world_remove_shape(world, shape));
    NEAR(body_info(world, body).mass, 6, 1e-3);

    tb_vec2 frame[7] = {vec2(0, 0), vec2(4, 0), vec2(4, 4), vec2(0, 4), vec2(1, 1), vec2(3, 1), vec2(1, 3)};
    uint32_t hole_start = 4;
    OK(tb_world_spawn_outline_with_holes(world, &moving, NULL, frame, 7, &hole_start, 1, &chain));
    NEAR(body_info(world, chain).mass, 14, 1e-3);
    OK(tb_world_despawn(world, chain));
    hole_start = 8;
    EXPECT(tb_world_spawn_outline_with_holes(world, &moving, NULL, frame, 7, &hole_start, 1, &chain) == TB_ERROR_INVALID);

    for (tb_bool closed = 0; closed < 2; closed++) {
        OK(tb_world_spawn_chain(world, &still, NULL, ell, 6, closed, &chain));
        EXPECT(tb_body_shapes(world, chain, NULL, 0, &count) == TB_ERROR_TOO_SMALL && count == 5 + closed);
        OK(tb_world_bodies(world, both, 2, &count));
        EXPECT(both[0] == body && both[1] == chain);
        OK(tb_world_despawn(world, chain));
    }
}

static tb_joint_info joint_info(const tb_world *world, tb_joint_id joint) {
    tb_joint_info info;
    OK(tb_joint_get_info(world, joint, &info, sizeof info));
    return info;
}

static void a_slider_obeys_its_motor_limits_and_spring_until_it_breaks(tb_world *world) {
    tb_body_id post = spawn(world, STATIC(0, 0), circle(0.1)), car = spawn(world, DYNAMIC(0, 0), rect(0.5, 0.5));
    tb_joint_id joint, listed;
    DEFINE(tb_joint_def, def);
    def.kind = TB_JOINT_KIND_PRISMATIC;
    def.axis = vec2(1, 0);
    def.motor_speed = TB_FX(2);
    def.max_force = TB_FX(1000);
    def.tag = 5;
    OK(tb_world_add_joint(world, post, car, &def, &joint));
    step(world, 60);
    NEAR(joint_info(world, joint).value, 2, 0.02);
    OK(tb_joint_set_limits(world, joint, 1, TB_FX(-1), TB_FX(3)));
    OK(tb_joint_set_motor(world, joint, TB_FX(2), TB_FX(10)));
    step(world, 60);
    NEAR(joint_info(world, joint).anchor_b.x, 3, 0.02);
    OK(tb_joint_set_motor(world, joint, 0, 0));
    OK(tb_joint_set_spring(world, joint, TB_FX(2), TB_FX(1)));
    OK(tb_joint_set_rest(world, joint, TB_FX(1)));
    OK(tb_world_set_gravity(world, vec2(0, -10)));
    step(world, 90);
    NEAR(joint_info(world, joint).value, 1, 0.02);
    NEAR(joint_info(world, joint).force.y, 10, 0.1);

    tb_event event;
    OK(tb_joint_set_break_torque(world, joint, TB_FX(100)));
    step(world, 1);
    OK(tb_world_joints(world, &listed, 1, &count));
    EXPECT(count == 1 && listed == joint && joint_info(world, joint).kind == TB_JOINT_KIND_PRISMATIC);
    OK(tb_joint_set_break_force(world, joint, TB_FX(9)));
    step(world, 1);
    OK(tb_world_events(world, &event, 1, &count));
    EXPECT(count == 1 && event.kind == TB_EVENT_KIND_BREAK && event.joint == joint && event.joint_tag == 5);

    for (def.kind = TB_JOINT_KIND_REVOLUTE; def.kind <= TB_JOINT_KIND_WHEEL; def.kind++) {
        def.anchor_b = vec2(1, 0);
        def.max_force = 0;
        OK(tb_world_add_joint(world, post, car, &def, &joint));
        EXPECT(joint_info(world, joint).kind == def.kind && joint_info(world, joint).b == car);
        OK(tb_world_remove_joint(world, joint));
    }
}

static void queries_find_two_discs_on_a_line(tb_world *world) {
    tb_body_id first = spawn(world, STATIC(5, 0), circle(1)), second = spawn(world, STATIC(9, 0), circle(1));
    tb_shape_def probe = circle(0.5), wall = rect(1, 1);
    tb_vec2 origin = vec2(0, 0), travel = vec2(10, 0);
    tb_hit hits[2];
    tb_party parties[2];
    DEFINE(tb_filter, filter);
    filter.excluding = first;
    OK(tb_world_cast_ray(world, origin, travel, &filter, hits));
    EXPECT(hits[0].target.body == second);
    NEAR(hits[0].fraction, 0.8, 1e-5);
    EXPECT(tb_world_cast_ray(world, origin, vec2(0, 10), NULL, hits) == TB_NONE);
    OK(tb_world_cast_ray_all(world, origin, travel, NULL, hits, 2, &count));
    NEAR(hits[0].point.x, 4, 1e-4);
    NEAR(hits[1].distance, 8, 1e-4);
    OK(tb_world_cast_shape(world, &probe, origin, travel, NULL, hits));
    NEAR(hits[0].distance, 3.5, 1e-4);
    OK(tb_world_cast_shape_all(world, &probe, origin, travel, NULL, hits, 2, &count));
    NEAR(hits[1].distance, 7.5, 1e-4);
    OK(tb_world_nearest(world, vec2(9, 4), TB_FX(5), NULL, hits));
    NEAR(hits[0].distance, 3, 1e-4);
    OK(tb_world_overlap_point(world, vec2(9, 0.5), NULL, parties, 2, &count));
    EXPECT(count == 1 && parties[0].body == second);
    OK(tb_world_overlap_box(world, vec2(5.5, -1), vec2(8.5, 1), NULL, parties, 2, &count));
    EXPECT(count == 2);
    OK(tb_world_overlap_shape(world, &probe, vec2(6.4, 0), NULL, parties, 2, &count));
    EXPECT(count == 1 && parties[0].body == first);

    tb_gap gap;
    OK(tb_shape_def_gap(&probe, origin, &wall, vec2(4, 0), &gap));
    NEAR(gap.distance, 2.5, 1e-4);
    OK(tb_shape_def_cast(&probe, origin, travel, &wall, vec2(5, 0), &gap));
    NEAR(gap.distance, 3.5, 1e-4);
}

static void a_character_lands_and_walks_up_to_a_wall(tb_world *world) {
    tb_shape_def ledge = rect(10, 0.5);
    ledge.one_way = 1;
    tb_body_id floor = spawn(world, STATIC(0, -0.5), ledge), wall = spawn(world, STATIC(4, 2), rect(1, 2));
    tb_character character;
    tb_character_info info;
    tb_movement movement;
    tb_bool dropped;
    int landings = 0;
    DEFINE(tb_mover, mover);
    OK(tb_character_new(spawn(world, body_at(TB_BODY_KIND_KINEMATIC, 0, 1), circle(0.5)), &character));
    for (int steps = 0; steps < 90; steps++) {
        step(world, 1);
        OK(tb_character_advance(&character, world, &mover, vec2(3, -2), &movement, sizeof movement));
        landings += (int)movement.landed;
    }
    OK(tb_character_get_info(&character, &info, sizeof info));
    EXPECT(landings == 1 && movement.wall.target.body == wall && !movement.ceiling.found);
    EXPECT(info.ground.found && info.ground.one_way && info.ground.target.body == floor);
    NEAR(body_info(world, info.body).position.x, 2.5, 0.03);
    OK(tb_character_drop_through(&character, &dropped));
    OK(tb_character_get_info(&character, &info, sizeof info));
    EXPECT(dropped && !info.ground.found);
}

static void a_bullet_is_steered_into_a_wall_and_another_is_split(tb_world *world) {
    tb_body_id wall = spawn(world, STATIC(6, 11), rect(5, 1));
    tb_projectile_id bullet, ids[4];
    tb_projectile_pose pose;
    tb_projectile_event event;
    uint32_t number;
    DEFINE(tb_projectile_def, def);
    def.velocity = vec2(6, 0);
    def.kind = 3;
    def.word = 44;
    OK(tb_world_fire(world, &def, &bullet));
    step(world, 60);
    OK(tb_world_projectile_poses(world, &pose, 1, &count));
    EXPECT(pose.id == bullet && fabs(pose.x - 6) < 1e-6 && pose.kind == 3 && pose.word == 44 && pose.age == 60);
    OK(tb_projectile_get_def(world, bullet, &def, sizeof def));
    def.velocity = vec2(0, 30);
    OK(tb_world_steer(world, bullet, &def));
    step(world, 19);
    OK(tb_projectile_age(world, bullet, &number));
    OK(tb_world_grazes(world, vec2(6.5, 9.5), TB_FX(1), ids, 4, &count));
    EXPECT(number == 79 && count == 1 && ids[0] == bullet);
    step(world, 1);
    OK(tb_world_projectile_events(world, &event, 1, &count));
    EXPECT(count == 1 && event.has_hit && event.expired && event.hit.target.body == wall && event.word == 44);
    NEAR(event.position.y, 9.95, 1e-3);

    tb_projectile_def children[3] = {def, def, def};
    children[2].mask = 2;
    OK(tb_world_fire(world, &def, &bullet));
    OK(tb_world_split(world, bullet, children, 3));
    OK(tb_world_cancel_within(world, def.position, TB_FX(1), 1, &number));
    OK(tb_world_projectiles(world, ids, 4, &count));
    EXPECT(number == 2 && count == 1);
    OK(tb_world_cancel(world, ids[0]));
    OK(tb_world_projectiles(world, NULL, 0, &count));
}

static void a_shot_in_the_past_hits_where_the_target_was(tb_world *world) {
    tb_body_def def = DYNAMIC(5, 0);
    def.velocity = vec2(0, 60);
    def.rewindable = 1;
    tb_body_id target = spawn(world, def, circle(0.25));
    tb_shape_def probe = circle(0.5);
    tb_moment moment = {10, TB_FX(0.5)};
    tb_vec2 origin = vec2(0, 10.5), travel = vec2(10, 0);
    tb_past_pose pose;
    tb_hit hits[4];
    step(world, 20);
    EXPECT(tb_world_cast_ray(world, origin, travel, NULL, hits) == TB_NONE);
    OK(tb_past_cast_ray(world, moment, origin, travel, NULL, &hits[0]));
    OK(tb_past_cast_ray_all(world, moment, origin, travel, NULL, &hits[1], 1, &count));
    OK(tb_past_cast_shape(world, moment, &probe, origin, travel, NULL, &hits[2]));
    OK(tb_past_cast_shape_all(world, moment, &probe, origin, travel, NULL, &hits[3], 1, &count));
    for (int index = 0; index < 4; index++) {
        NEAR(hits[index].distance, index < 2 ? 4.75 : 4.25, 1e-3);
    }
    tb_moment now = {20, 0}, future = {21, 0};
    OK(tb_body_teleport(world, target, vec2(1, 2), 0));
    OK(tb_world_record_poses(world));
    OK(tb_past_body_pose(world, now, target, &pose));
    NEAR(pose.position.y, 2, 1e-3);
    EXPECT(tb_past_body_pose(world, future, target, &pose) == TB_ERROR_OUT_OF_RANGE);
}

static void a_path_goes_round_a_wall(void) {
    uint8_t costs[6] = {1, 0, 1, 1, 3, 1};
    tb_cell start = {0, 0}, goal, cells[6];
    tb_grid *grid;
    tb_vec2 center;
    tb_fx cost;
    DEFINE(tb_grid_def, def);
    def.width = 3;
    def.height = 2;
    def.corner = vec2(10, 0);
    def.cell_size = TB_FX(2);
    OK(tb_grid_new(&def, &grid));
    OK(tb_grid_cell_at(grid, vec2(15.5, 1), &goal));
    OK(tb_grid_find_path(grid, costs, 6, start, goal, &cost, cells, 6, &count));
    OK(tb_grid_center(grid, cells[1], &center));
    EXPECT(count == 4 && cost == TB_FX(1 + 3 + 1 + 1) && center.x == TB_FX(13) && center.y == TB_FX(3));
    costs[4] = 0;
    EXPECT(tb_grid_find_path(grid, costs, 6, start, goal, &cost, cells, 6, &count) == TB_NONE && count == 0);
    FAILS(tb_grid_find_path(grid, costs, 3, start, goal, &cost, cells, 6, &count), TB_ERROR_OUT_OF_RANGE, "costs 3");
    OK(tb_grid_free(grid));
}

int main(void) {
    void (*tests[])(tb_world *) = {
        forces_move_a_body_as_mechanics_says,
        a_ball_falls_through_a_sensor_onto_a_ledge_and_sleeps,
        shapes_and_outlines_weigh_what_their_areas_say,
        a_slider_obeys_its_motor_limits_and_spring_until_it_breaks,
        queries_find_two_discs_on_a_line,
        a_character_lands_and_walks_up_to_a_wall,
        a_bullet_is_steered_into_a_wall_and_another_is_split,
        a_shot_in_the_past_hits_where_the_target_was,
    };
    maths_agrees_with_floats();
    a_path_goes_round_a_wall();
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        tb_world *world = new_space();
        tests[index](world);
        OK(tb_world_free(world));
    }
    return 0;
}
