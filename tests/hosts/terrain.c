/* Ground that can be dug, against plane geometry. */

#include "check.h"

static double cross(tb_vec2 a, tb_vec2 b) {
    return tb_fx_to_double(a.x) * tb_fx_to_double(b.y) - tb_fx_to_double(a.y) * tb_fx_to_double(b.x);
}

/* Both the outline and the triangles of all four chunks must enclose `expected` square metres. */
static void expect_drawn(const tb_world *world, const tb_terrain_def *terrain, double expected) {
    static tb_vec2 points[4096];
    double enclosed = 0, covered = 0;
    size_t count, i;
    uint32_t chunk;
    for (chunk = 0; chunk < 4; chunk++) {
        OK(tb_world_terrain_outline(world, terrain, chunk, points, 4096, &count));
        for (i = 0; i < count; i += 2) {
            enclosed += cross(points[i], points[i + 1]) / 2;
        }
        OK(tb_world_terrain_triangles(world, terrain, chunk, points, 4096, &count));
        for (i = 0; i < count; i++) {
            covered += cross(points[i], points[i - i % 3 + (i + 1) % 3]) / 2;
        }
    }
    EXPECT(fabs(enclosed - expected) < 0.03 && fabs(covered - expected) < 0.03);
    FAILS(tb_world_terrain_outline(world, terrain, 4, points, 4096, &count), TB_ERROR_OUT_OF_RANGE, "chunk");
}

int main(void) {
    tb_world *world;
    tb_terrain_tracker *tracker;
    tb_body_def ground = body_at(TB_BODY_KIND_STATIC, 0, 0);
    tb_shape_def crater = circle(1), ice = circle(1);
    tb_vec2 bend[6];
    tb_fx area;
    tb_bool is_solid;
    uint32_t chunks[4];
    size_t count;
    DEFINE(tb_terrain_def, terrain);
    bend[0] = vec2(0, 0), bend[1] = vec2(6, 0), bend[2] = vec2(6, 3);
    bend[3] = vec2(1, 3), bend[4] = vec2(1, 5), bend[5] = vec2(0, 5);
    crater.offset = vec2(4.5, 1.5);
    ice.friction = 0;

    OK(tb_world_new(NULL, NULL, &world));
    OK(tb_world_spawn_compound(world, &ground, NULL, 0, &terrain.body));
    FAILS(tb_world_terrain_area(world, &terrain, &area), TB_ERROR_OUT_OF_RANGE, "terrain width");
    terrain.extent = vec2(6, 6);
    OK(tb_world_fill_outline(world, &terrain, &ice, bend, 6, &area));
    NEAR(area, 20, 0.01);
    OK(tb_terrain_tracker_new(&tracker));
    OK(tb_terrain_tracker_update(tracker, world, &terrain));
    OK(tb_terrain_tracker_changed(tracker, chunks, 4, &count));
    EXPECT(count == 4);

    OK(tb_world_carve(world, &terrain, &ice, &crater, 1, &area));
    NEAR(area, 3.1416, 0.01);
    OK(tb_world_terrain_is_solid(world, &terrain, crater.offset, &is_solid));
    EXPECT(!is_solid);
    OK(tb_terrain_tracker_update(tracker, world, &terrain));
    OK(tb_terrain_tracker_changed(tracker, chunks, 4, &count));
    EXPECT(count == 1 && chunks[0] == 1);
    expect_drawn(world, &terrain, 20 - 3.1416);

    OK(tb_world_fill(world, &terrain, &ice, &crater, 1, NULL));
    OK(tb_world_terrain_is_solid(world, &terrain, crater.offset, &is_solid));
    EXPECT(is_solid);
    OK(tb_world_carve_outline(world, &terrain, NULL, bend, 6, NULL));
    OK(tb_world_terrain_area(world, &terrain, &area));
    EXPECT(area == 0);
    OK(tb_terrain_tracker_free(tracker));
    OK(tb_world_free(world));
    puts("C terrain: ok");
    return 0;
}
