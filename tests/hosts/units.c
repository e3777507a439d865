/* Ways, units and sight in a yard of 12 by 8 cells of 1 m, against plane geometry. A wall fills column 6 but for its top two. */

#include "check.h"

static tb_world *new_yard(void) {
    tb_world *world;
    uint8_t costs[96];
    tb_cell foot = {6, 0}, top = {6, 5};
    DEFINE(tb_grid_def, grid);
    grid.width = 12;
    grid.height = 8;
    grid.corner = vec2(-6, 0);
    memset(costs, 1, sizeof costs);
    OK(tb_world_new(NULL, NULL, &world));
    FAILS(tb_world_set_costs(world, foot, top, 0), TB_ERROR_INVALID, "no grid");
    FAILS(tb_world_set_grid(world, &grid, costs, 84), TB_ERROR_OUT_OF_RANGE, "costs 84");
    OK(tb_world_set_grid(world, &grid, costs, sizeof costs));
    FAILS(tb_world_set_costs(world, foot, top, 256), TB_ERROR_OUT_OF_RANGE, "0 to 255, not 256");
    OK(tb_world_set_costs(world, foot, top, 0));
    OK(tb_world_spawn_walls(world, 1, NULL));
    return world;
}

static void the_grid_reads_back(tb_world *world) {
    tb_grid_def grid;
    uint8_t costs[96];
    tb_cell cell;
    tb_vec2 center;
    size_t count;
    OK(tb_world_get_grid(world, &grid, sizeof grid));
    EXPECT(grid.width == 12 && grid.height == 8 && grid.corner.x == TB_FX(-6) && !grid.without_diagonals);
    OK(tb_world_cell_at(world, vec2(0.2, 5.9), &cell));
    OK(tb_world_cell_center(world, cell, &center));
    EXPECT(cell.x == 6 && cell.y == 5 && center.x == TB_FX(0.5) && center.y == TB_FX(5.5));
    OK(tb_world_costs(world, costs, sizeof costs, &count));
    EXPECT(count == 96 && costs[5 * 12 + 6] == 0 && costs[6 * 12 + 6] == 1);
}

static void only_a_narrow_disc_fits_the_gap_until_it_is_built_over(tb_world *world) {
    tb_vec2 from = vec2(-3.5, 2.5), goal = vec2(3.5, 2.5), corners[16];
    tb_flow flow;
    size_t count;
    OK(tb_world_flow(world, from, vec2(-1.5, 2.5), TB_FX(0.4), &flow));
    NEAR(flow.direction.x, 1, 0.01);
    NEAR(flow.cost, 2, 0.01);
    OK(tb_world_smooth_path(world, from, goal, TB_FX(0.4), corners, 16, &count));
    EXPECT(count > 1 && corners[0].y > TB_FX(6) && corners[count - 1].x == goal.x && corners[count - 1].y == goal.y);
    EXPECT(tb_world_smooth_path(world, from, goal, TB_FX(1.2), corners, 16, &count) == TB_NONE && count == 0);
    OK(tb_world_set_costs_under(world, spawn(world, body_at(TB_BODY_KIND_STATIC, 0.5, 7), rect(0.5, 1)), 0));
    EXPECT(tb_world_flow(world, from, goal, TB_FX(0.4), &flow) == TB_NONE);
}

static tb_sight sight(const tb_world *world, uint32_t team, double x, double y) {
    tb_sight seen;
    OK(tb_world_sight(world, team, vec2(x, y), &seen));
    return seen;
}

static void a_unit_walks_round_the_wall_and_sees_behind_it(tb_world *world) {
    tb_body_id body = spawn(world, body_at(TB_BODY_KIND_DYNAMIC, -2.5, 2.5), circle(0.4));
    tb_unit_state state;
    uint8_t fog[96];
    size_t count;
    DEFINE(tb_unit_def, unit);
    unit.radius = TB_FX(0.4);
    unit.speed = TB_FX(6);
    unit.sight = TB_FX(7);
    unit.team = 256;
    FAILS(tb_world_set_unit(world, body, &unit), TB_ERROR_OUT_OF_RANGE, "0 to 15, not 256");
    unit.team = 3;
    OK(tb_world_set_unit(world, body, &unit));
    step(world, 1);
    EXPECT(sight(world, 3, -4.5, 2.5) == TB_SIGHT_NOW && sight(world, 0, -4.5, 2.5) == TB_SIGHT_NEVER);
    EXPECT(sight(world, 3, 2.5, 2.5) == TB_SIGHT_NEVER);

    /* The way over the wall is about 11 m, so 3 s is enough. */
    OK(tb_world_send_unit(world, body, vec2(3.5, 2.5)));
    step(world, 180);
    OK(tb_world_unit(world, body, &state));
    EXPECT(state.progress == TB_PROGRESS_ARRIVED && state.goal.x == TB_FX(3.5) && state.speed == TB_FX(6));
    NEAR(body_info(world, body).position.x, 3.5, 0.4);
    NEAR(body_info(world, body).position.y, 2.5, 0.4);
    OK(tb_world_sight_map(world, 3, fog, sizeof fog, &count));
    EXPECT(count == 96 && fog[2 * 12 + 3] == TB_SIGHT_BEFORE && fog[2 * 12 + 8] == TB_SIGHT_NOW);

    OK(tb_world_stop_unit(world, body));
    OK(tb_world_unit(world, body, &state));
    EXPECT(state.progress == TB_PROGRESS_IDLE);
    OK(tb_world_remove_unit(world, body));
    EXPECT(tb_world_unit(world, body, &state) == TB_NONE);
}

int main(void) {
    tb_world *world = new_yard();
    the_grid_reads_back(world);
    a_unit_walks_round_the_wall_and_sees_behind_it(world);
    only_a_narrow_disc_fits_the_gap_until_it_is_built_over(world);
    OK(tb_world_free(world));
    puts("C units: ok");
    return 0;
}
