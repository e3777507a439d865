/* A rollback loop. A remote player's inputs arrive five frames late, so the game guesses them, and plays frames again
 * when a guess was wrong. It prints the final checksum, which is the one that Rust gets with no guessing at all.
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tickback.h"

enum { FRAMES = 240, LAG = 5 };

/* All of the game that is not in the world. The timeline saves it as bytes. */
typedef struct {
    tb_body_id ground, ball;
    tb_rng rng;
    uint64_t tally;
    tb_character walker;
} State;

static tb_result check(tb_result result) {
    if (result < 0) {
        fprintf(stderr, "tickback: %s\n", tb_last_error());
        exit(1);
    }
    return result;
}

static tb_vec2 vec2(double x, double y) {
    tb_vec2 vector = {TB_FX(x), TB_FX(y)};
    return vector;
}

static tb_shape_def shape(tb_geometry geometry) {
    tb_shape_def def;
    check(tb_shape_def_init(&def, sizeof def));
    def.geometry = geometry;
    return def;
}

static tb_body_id spawn(tb_world *world, tb_body_kind kind, tb_vec2 position, const tb_shape_def *outline) {
    tb_body_def def;
    tb_body_id body;
    check(tb_body_def_init(&def, sizeof def));
    def.kind = kind;
    def.position = position;
    check(tb_world_spawn(world, &def, outline, &body));
    return body;
}

/* A ball, a stack of crates, a pendulum and a character. */
static void start(tb_world *world, State *state) {
    tb_shape_def floor = shape(TB_GEOMETRY_RECT), crate = floor;
    tb_shape_def disc = shape(TB_GEOMETRY_CIRCLE), ball, rod = shape(TB_GEOMETRY_CAPSULE);
    floor.half = vec2(20, 0.5);
    crate.half = vec2(0.5, 0.5);
    disc.radius = TB_FX(0.5);
    ball = disc;
    ball.restitution = TB_FX(0.5);
    rod.b = vec2(-2, 0);
    rod.radius = TB_FX(0.25);

    state->ground = spawn(world, TB_BODY_KIND_STATIC, vec2(0, -0.5), &floor);
    state->ball = spawn(world, TB_BODY_KIND_DYNAMIC, vec2(-4, 2), &ball);
    for (int level = 0; level < 6; level++) {
        spawn(world, TB_BODY_KIND_DYNAMIC, vec2(2, 0.5 + level), &crate);
    }
    tb_joint_def hinge;
    check(tb_joint_def_init(&hinge, sizeof hinge));
    hinge.anchor = vec2(0, 5);
    check(tb_world_add_joint(world, state->ground, spawn(world, TB_BODY_KIND_DYNAMIC, vec2(0, 5), &rod), &hinge, NULL));
    check(tb_character_new(spawn(world, TB_BODY_KIND_KINEMATIC, vec2(5, 0.5), &disc), &state->walker));
    state->rng.state = 7;
    state->tally = 0;
}

/* One frame. It depends on its arguments alone. */
static void tick(tb_world *world, State *state, int frame, int input) {
    check(tb_body_apply_force(world, state->ball, vec2(input * 12 + 2, 0)));
    if (frame % 20 == 0) {
        tb_projectile_def shot;
        check(tb_projectile_def_init(&shot, sizeof shot));
        check(tb_body_position(world, state->ball, &shot.position));
        check(tb_rng_range(&state->rng, TB_FX(0), TB_FX(8), &shot.velocity.y));
        shot.velocity.x = TB_FX(20);
        shot.owner = state->ball;
        check(tb_world_fire(world, &shot, NULL));
    }
    check(tb_world_step(world));

    tb_movement movement;
    check(tb_character_advance(&state->walker, world, NULL, vec2(input * 3 - 1, -2), &movement, sizeof movement));

    tb_event events[64];
    tb_projectile_event impacts[16];
    size_t event_count, impact_count;
    check(tb_world_events(world, events, 64, &event_count));
    check(tb_world_projectile_events(world, impacts, 16, &impact_count));
    state->tally += event_count + impact_count;

    tb_hit hit;
    if (check(tb_world_cast_ray(world, vec2(2, 10), vec2(0, -20), NULL, &hit)) == TB_OK) {
        state->tally += (uint64_t)hit.distance;
    }
}

/* Stands in for the network: what the remote player really did on a frame. */
static int true_input(int frame) {
    return (frame / 7 + frame / 11) % 3 - 1;
}

int main(void) {
    check(tb_check_version(TB_VERSION));

    tb_world *world;
    tb_timeline *timeline;
    State state;
    check(tb_world_new(NULL, NULL, &world));
    check(tb_world_reuse_steps(world, 8)); /* Optional: faster rollbacks, with the same results. */
    start(world, &state);
    check(tb_timeline_new(world, NULL, &state, sizeof state, &timeline));

    int frame = 0, guess = 0, rollbacks = 0;
    for (int now = 0; now < FRAMES + LAG; now++) {
        int heard = now - LAG;
        if (heard >= 0 && true_input(heard) != guess) {
            size_t length;
            check(tb_timeline_rewind(timeline, (uint32_t)heard));
            check(tb_timeline_state(timeline, (uint32_t)heard, &state, sizeof state, &length));
            frame = heard;
            guess = true_input(heard);
            rollbacks++;
        }
        for (; frame <= now && frame < FRAMES; frame++) {
            tick(world, &state, frame, guess);
            check(tb_timeline_advance(timeline, &state, sizeof state));
        }
        if (heard >= 0) {
            check(tb_timeline_confirm(timeline, (uint32_t)heard + 1));
        }
    }

    /* With the tally in a tag, the world's checksum covers the game's own state too. */
    uint64_t checksum;
    check(tb_body_set_tag(world, state.ground, state.tally));
    check(tb_world_checksum(world, &checksum));
    printf("%016" PRIx64 " after %d rollbacks\n", checksum, rollbacks);

    check(tb_timeline_free(timeline));
    check(tb_world_free(world));
    return 0;
}
