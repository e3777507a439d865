/* A timeline's bytes and a replay that the first release stored must open. Its argument is the folder that has them.
 * With a second argument, `write`, it makes the files that are missing. The game here must never change.
 */

#include "check.h"
#include "tickback_net.h"

enum { FRAMES = 90 };

typedef struct {
    tb_body_id ball;
    uint32_t held, bought;
} State;

static char bytes[1 << 16], timeline_path[4096], replay_path[4096];
static size_t count;

static tb_result start(void *user, tb_tick *tick, tb_world *world, void *state, const void *setup, size_t length) {
    EXPECT(!user && length == 4 && !memcmp(setup, "yard", 4));
    ((State *)state)->ball = spawn(world, body_at(TB_BODY_KIND_DYNAMIC, 3, 0), circle(0.5));
    return tb_tick_set_owner(tick, ((State *)state)->ball, 0);
}

static tb_result play(void *user, tb_tick *tick, tb_world *world, void *block) {
    State *state = (State *)block;
    tb_bytes given;
    EXPECT(!user);
    if (tb_tick_input(tick, 0, &given) == TB_OK && given.bytes[0]) {
        state->held = given.bytes[0];
    }
    if (tb_tick_command(tick, 0, &given) == TB_OK) {
        state->bought += given.bytes[1];
    }
    return tb_world_step(world);
}

static tb_game *new_game(uint32_t bodies) {
    tb_game *game;
    DEFINE(tb_game_def, def);
    DEFINE(tb_capacity, capacity);
    def.seats = 1;
    def.state_bytes = sizeof(State);
    capacity.bodies = bodies;
    OK(tb_game_new("stored", "1", &def, &capacity, NULL, start, play, NULL, &game));
    OK(tb_game_set_setup(game, "yard", 4, 7));
    return game;
}

static void write_replay(void) {
    tb_game *game = new_game(4);
    tb_transport *transport;
    tb_session *session;
    tb_session_info info;
    tb_player player = {TB_PLAYER_KIND_LOCAL, 0, 0};
    DEFINE(tb_session_settings, settings);
    settings.end_at = FRAMES;
    OK(tb_transport_manual(&transport));
    OK(tb_session_new(game, transport, &player, 1, &settings, &session));
    OK(tb_session_record(session, replay_path));
    for (int update = 0; update < 2 * FRAMES; update++) {
        OK(tb_session_set_input(session, 0, "\5", 1));
        EXPECT(update != 30 || tb_session_send_command(session, 0, "\1\52", 2) == TB_OK);
        OK(tb_session_update(session, 1 / 60.0));
    }
    OK(tb_session_get_info(session, &info, sizeof info));
    EXPECT(info.status == TB_STATUS_FINISHED);
    OK(tb_session_free(session));
    OK(tb_transport_free(transport));
    OK(tb_game_free(game));
}

/* A game whose capacity has changed since is another build, and still plays it. */
static void the_replay_plays(uint32_t bodies) {
    tb_game *game = new_game(bodies);
    tb_session *session;
    tb_world *world;
    tb_replay_info held;
    State state;
    OK(tb_session_replay(game, replay_path, &session));
    OK(tb_session_get_replay_info(session, &held, sizeof held));
    EXPECT(held.complete && held.first_frame == 0 && held.last_frame == FRAMES && (bodies == 4 || held.other_build));
    OK(tb_session_seek(session, 60));
    OK(tb_session_state(session, &state, sizeof state, &count));
    OK(tb_session_world(session, &world));
    EXPECT(state.held == 5 && state.bought == 42);
    /* A second's fall at 10 m/s^2. */
    NEAR(body_info(world, state.ball).position.y, -5, 0.1);
    OK(tb_session_free(session));
    OK(tb_game_free(game));
}

static void write_timeline(void) {
    tb_world *world = new_space();
    tb_timeline *timeline;
    FILE *file = fopen(timeline_path, "wb");
    spawn(world, body_at(TB_BODY_KIND_DYNAMIC, 3, 4), circle(0.5));
    OK(tb_timeline_new(world, NULL, "", 0, &timeline));
    step(world, 1);
    OK(tb_timeline_advance(timeline, "kept", 5));
    OK(tb_timeline_write_bytes(timeline, 1, bytes, sizeof bytes, &count));
    EXPECT(file && fwrite(bytes, 1, count, file) == count && !fclose(file));
    OK(tb_timeline_free(timeline));
    OK(tb_world_free(world));
}

static void the_timeline_loads(void) {
    tb_world *world = new_space();
    tb_timeline *timeline;
    tb_pose pose;
    FILE *file = fopen(timeline_path, "rb");
    EXPECT(file);
    OK(tb_timeline_new(world, NULL, "", 0, &timeline));
    OK(tb_timeline_replace(timeline, bytes, fread(bytes, 1, sizeof bytes, file)));
    OK(tb_timeline_state(timeline, 1, bytes, sizeof bytes, &count));
    EXPECT(count == 5 && !strcmp(bytes, "kept") && !fclose(file));
    OK(tb_world_poses(world, &pose, 1, &count));
    EXPECT(count == 1 && pose.x == 3 && pose.y == 4);
    OK(tb_timeline_free(timeline));
    OK(tb_world_free(world));
}

static int is_missing(const char *path) {
    FILE *file = fopen(path, "rb");
    return !file || fclose(file);
}

int main(int argument_count, char **arguments) {
    int writes = argument_count == 3 && !strcmp(arguments[2], "write");
    EXPECT(argument_count == 2 || writes);
    snprintf(timeline_path, sizeof timeline_path, "%s/1-timeline.bin", arguments[1]);
    snprintf(replay_path, sizeof replay_path, "%s/1-hosted.replay", arguments[1]);
    if (writes && is_missing(timeline_path)) {
        write_timeline();
    }
    if (writes && is_missing(replay_path)) {
        write_replay();
    }
    the_timeline_loads();
    the_replay_plays(4);
    the_replay_plays(9);
    return 0;
}
