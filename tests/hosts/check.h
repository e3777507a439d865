/* What the C tests share. They are C99, and compile as C++ too. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tickback.h"

#define EXPECT(condition) expect(!!(condition), #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == TB_OK)
#define FAILS(call, code, words) EXPECT((call) == (code) && strstr(tb_last_error(), words))
#define NEAR(value, expected, tolerance) EXPECT(fabs(tb_fx_to_double(value) - (expected)) <= (tolerance))
#define DEFINE(type, name) \
    type name;             \
    OK(type##_init(&name, sizeof name))

static inline void expect(int holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\nthe last error was: %s\n", file, line, text, tb_last_error());
        exit(1);
    }
}

static inline tb_vec2 vec2(double x, double y) {
    tb_vec2 vector = {TB_FX(x), TB_FX(y)};
    return vector;
}

static inline tb_shape_def circle(double radius) {
    DEFINE(tb_shape_def, def);
    def.radius = TB_FX(radius);
    return def;
}

static inline tb_shape_def rect(double half_width, double half_height) {
    DEFINE(tb_shape_def, def);
    def.geometry = TB_GEOMETRY_RECT;
    def.half = vec2(half_width, half_height);
    return def;
}

static inline tb_body_def body_at(tb_body_kind kind, double x, double y) {
    DEFINE(tb_body_def, def);
    def.kind = kind;
    def.position = vec2(x, y);
    return def;
}

static inline tb_body_id spawn(tb_world *world, tb_body_def def, tb_shape_def shape) {
    tb_body_id body;
    OK(tb_world_spawn(world, &def, &shape, &body));
    return body;
}

static inline tb_body_info body_info(const tb_world *world, tb_body_id body) {
    tb_body_info info;
    OK(tb_body_get_info(world, body, &info, sizeof info));
    return info;
}

static inline void step(tb_world *world, int steps) {
    while (steps-- > 0) {
        OK(tb_world_step(world));
    }
}

/* An empty world with no gravity, and room for a little of everything. */
static inline tb_world *new_space(void) {
    tb_world *world;
    DEFINE(tb_capacity, capacity);
    DEFINE(tb_settings, settings);
    capacity.bodies = 16;
    capacity.projectiles = 8;
    capacity.rewindable = 2;
    capacity.rewind_steps = 30;
    settings.gravity = vec2(0, 0);
    OK(tb_world_new(&capacity, &settings, &world));
    return world;
}
