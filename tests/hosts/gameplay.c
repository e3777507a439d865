/* Contacts, filters, materials, body controls, target joints, explosions and fluids, against mechanics. */

#include "check.h"

static tb_world *new_yard(tb_body_id *floor_body) {
    tb_world *world;
    OK(tb_world_new(NULL, NULL, &world));
    *floor_body = spawn(world, body_at(TB_BODY_KIND_STATIC, 0, -1), rect(50, 1));
    return world;
}

static tb_body_id crate_at(tb_world *world, double x, double y) {
    return spawn(world, body_at(TB_BODY_KIND_DYNAMIC, x, y), rect(0.5, 0.5));
}

static void contacts_and_filters(void) {
    tb_body_id floor_body;
    tb_world *world = new_yard(&floor_body);
    tb_body_id low = crate_at(world, 0, 0.5), high = crate_at(world, 0, 1.5), grouped[2];
    tb_shape_def limb = rect(0.5, 0.5);
    tb_contact contacts[2];
    size_t count;
    tb_fx force;
    tb_bool is_off;
    limb.group = 9;
    grouped[0] = spawn(world, body_at(TB_BODY_KIND_DYNAMIC, 5, 0.5), limb);
    grouped[1] = spawn(world, body_at(TB_BODY_KIND_DYNAMIC, 5, 1.5), limb);
    limb.group = 65536;
    FAILS(tb_world_add_shape(world, low, &limb, NULL), TB_ERROR_OUT_OF_RANGE, "group");
    step(world, 60);
    NEAR(body_info(world, grouped[1]).position.y, 0.5, 0.01);

    OK(tb_body_contacts(world, low, contacts, 2, &count));
    EXPECT(count == 2 && contacts[0].other.body == floor_body && contacts[1].other.body == high);
    OK(tb_body_ground(world, low, contacts));
    EXPECT(contacts[0].own.body == low && contacts[0].point_count == 2);
    NEAR(contacts[0].impulse.y * 60, 20, 0.1);
    NEAR(contacts[0].second.impulse * 60, 10, 0.1);
    NEAR(contacts[0].first.position.x + contacts[0].second.position.x, 0, 0.001);
    EXPECT(tb_body_ground_toward(world, low, vec2(1, 0), 1u << 29, contacts) == TB_NONE);
    OK(tb_body_crush_force(world, low, &force));
    NEAR(force, 10, 0.1);

    OK(tb_world_set_collision(world, low, high, 0));
    OK(tb_world_is_collision_off(world, high, low, &is_off));
    step(world, 60);
    EXPECT(is_off);
    NEAR(body_info(world, high).position.y, 0.5, 0.01);
    OK(tb_world_free(world));
}

static void materials(void) {
    tb_body_id floor_body, ball, slider;
    tb_world *world = new_yard(&floor_body);
    tb_body_def def = body_at(TB_BODY_KIND_DYNAMIC, 10, 0.5);
    tb_shape_def shape = circle(0.5), read_back;
    tb_shape_id id;
    size_t count;
    def.velocity = vec2(2, 0);
    def.spin = TB_FX(-4);
    shape.rolling_resistance = TB_FX(0.2);
    ball = spawn(world, def, shape);

    def = body_at(TB_BODY_KIND_DYNAMIC, 0, 0.2);
    def.velocity = vec2(2, 0);
    shape = rect(1, 0.2);
    shape.corner_radius = TB_FX(0.1);
    shape.friction = TB_FX(0.2);
    shape.friction_mix = TB_MIX_MIN;
    shape.restitution_mix = TB_MIX_MULTIPLY;
    slider = spawn(world, def, shape);
    step(world, 120);
    NEAR(body_info(world, ball).position.x, 11.5, 0.02);
    NEAR(body_info(world, slider).position.x, 1, 0.02);
    NEAR(body_info(world, slider).mass, 0.8 - (4 - 3.14159265) * 0.01, 1e-6);

    OK(tb_body_shapes(world, slider, &id, 1, &count));
    OK(tb_shape_get_def(world, id, &read_back, sizeof read_back));
    EXPECT(read_back.geometry == TB_GEOMETRY_POLYGON && read_back.corner_radius == shape.corner_radius);
    EXPECT(read_back.friction_mix == TB_MIX_MIN && read_back.restitution_mix == TB_MIX_MULTIPLY);
    OK(tb_world_set_shape(world, id, &read_back));
    NEAR(body_info(world, slider).mass, 0.8 - (4 - 3.14159265) * 0.01, 1e-6);
    OK(tb_world_free(world));
}

static void body_controls(void) {
    tb_world *world = new_space();
    tb_body_def def = body_at(TB_BODY_KIND_DYNAMIC, 0, 0);
    tb_body_id body, lift = spawn(world, body_at(TB_BODY_KIND_KINEMATIC, 9, 0), circle(1));
    def.lock_x = def.disabled = def.has_center_of_mass = 1;
    def.center_of_mass = vec2(0, -0.25);
    def.gyration_radius = TB_FX(2);
    body = spawn(world, def, rect(0.5, 0.5));
    OK(tb_body_apply_impulse_at(world, body, vec2(4, 1), vec2(0, 0.75)));
    step(world, 60);
    EXPECT(body_info(world, body).disabled && body_info(world, body).lock_x && body_info(world, body).position.y == 0);
    OK(tb_body_set_enabled(world, body, 1));
    step(world, 60);
    NEAR(body_info(world, body).center_of_mass.x, 0, 0);
    NEAR(body_info(world, body).center_of_mass.y, 0.75, 1e-5);
    NEAR(body_info(world, body).spin, -1, 1e-4);

    OK(tb_body_set_axes_locked(world, body, 0, 1));
    EXPECT(body_info(world, body).lock_y && body_info(world, body).velocity.y == 0);
    OK(tb_body_set_inertia(world, body, TB_FX(9)));
    NEAR(body_info(world, body).gyration_radius, 3, 1e-6);
    OK(tb_body_set_center_of_mass(world, body, 0, vec2(0, 0)));
    OK(tb_body_set_gyration_radius(world, body, 0));
    NEAR(body_info(world, body).gyration_radius, sqrt(1.0 / 6), 1e-6);

    OK(tb_body_move_to(world, lift, vec2(10, 2), 0));
    step(world, 1);
    NEAR(body_info(world, lift).position.y, 2, 1e-6);
    FAILS(tb_body_move_to(world, lift, vec2(90, 2), 0), TB_ERROR_OUT_OF_RANGE, "teleport");
    OK(tb_world_free(world));
}

static void target_joints(void) {
    tb_world *world = new_space();
    tb_body_id table = spawn(world, body_at(TB_BODY_KIND_STATIC, 0, 50), circle(1));
    tb_body_id held = crate_at(world, 0, 0), puck = crate_at(world, 0, 9);
    tb_joint_id hand;
    DEFINE(tb_joint_def, def);
    def.kind = TB_JOINT_KIND_TARGET;
    def.max_force = TB_FX(2);
    OK(tb_world_add_joint(world, table, held, &def, &hand));
    def.is_friction = 1;
    def.max_torque = TB_FX(1);
    OK(tb_world_add_joint(world, table, puck, &def, NULL));
    OK(tb_body_set_velocity(world, puck, vec2(2, 0)));
    OK(tb_body_set_spin(world, puck, TB_FX(3)));
    OK(tb_joint_set_target(world, hand, vec2(20, 0)));
    step(world, 60);
    NEAR(body_info(world, held).velocity.x, 2, 0.001);
    NEAR(body_info(world, puck).position.x, 1, 0.01);
    NEAR(body_info(world, puck).spin, 0, 0.001);
    OK(tb_joint_set_strength(world, hand, TB_FX(10000), 0));
    step(world, 60);
    NEAR(body_info(world, held).position.x, 20, 0.001);
    OK(tb_world_free(world));
}

static void explosions_and_fluids(void) {
    tb_body_id floor_body, plank, leaf;
    tb_world *world = new_yard(&floor_body);
    tb_body_id above = crate_at(world, 0, 21.5);
    tb_shape_def region = rect(4, 2), read_back;
    tb_shape_id id;
    tb_blast blasts[2];
    size_t count;
    DEFINE(tb_explosion_def, bomb);
    crate_at(world, 0, -5);
    bomb.center = vec2(0, 1);
    bomb.radius = TB_FX(40);
    bomb.impulse = TB_FX(8);
    OK(tb_world_blasts(world, &bomb, NULL, blasts, 2, &count));
    EXPECT(count == 1 && blasts[0].body == above);
    NEAR(blasts[0].strength, 0.5, 0.001);
    OK(tb_world_explode(world, &bomb, NULL));
    NEAR(body_info(world, above).velocity.y, 4, 0.01);

    region.fluid = 1;
    region.density = TB_FX(2);
    region.drag = TB_FX(4);
    spawn(world, body_at(TB_BODY_KIND_STATIC, 20, 2), region);
    plank = spawn(world, body_at(TB_BODY_KIND_DYNAMIC, 20, 4.2), rect(1, 0.25));
    region.density = 0;
    region.flow = vec2(0, 2.5);
    OK(tb_body_shapes(world, spawn(world, body_at(TB_BODY_KIND_STATIC, 40, 9), region), &id, 1, &count));
    leaf = crate_at(world, 40, 9);
    step(world, 360);
    NEAR(body_info(world, plank).position.y, 4, 0.002);
    NEAR(body_info(world, leaf).position.y, 9, 0.002);
    OK(tb_shape_get_def(world, id, &read_back, sizeof read_back));
    EXPECT(read_back.fluid && read_back.density == 0 && read_back.drag == region.drag && read_back.flow.y == region.flow.y);
    OK(tb_world_free(world));
}

int main(void) {
    contacts_and_filters();
    materials();
    body_controls();
    target_joints();
    explosions_and_fluids();
    puts("C gameplay: ok");
    return 0;
}
