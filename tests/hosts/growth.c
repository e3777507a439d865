/* With no stated capacity everything grows, and no list is cut. Its argument is a path for a replay. */

#include "check.h"
#include "tickback_net.h"

enum { CROWD = 1500, SPAWNS = 20 };

static const char *path;
static size_t count;
static tb_hit hits[CROWD];
static tb_party parties[CROWD];

static tb_world *new_world(const tb_capacity *capacity) {
    tb_world *world;
    DEFINE(tb_settings, settings);
    settings.gravity = vec2(0, 0);
    OK(tb_world_new(capacity, &settings, &world));
    return world;
}

/* Rewindable discs at each whole x from 0, tagged with it. */
static void spawn_row(tb_world *world) {
    for (int x = 0; x < CROWD; x++) {
        tb_body_def def = body_at(TB_BODY_KIND_KINEMATIC, x, 0);
        def.tag = (uint64_t)x;
        def.rewindable = 1;
        spawn(world, def, circle(0.25));
    }
}

static tb_world_info world_info(const tb_world *world) {
    tb_world_info info;
    OK(tb_world_get_info(world, &info, sizeof info));
    return info;
}

static uint64_t checksum(tb_world *world) {
    uint64_t sum;
    OK(tb_world_checksum(world, &sum));
    return sum;
}

static int hit_the_whole_row(tb_result result) {
    int whole = result == TB_OK && count == CROWD;
    for (size_t x = 0; x < CROWD; x++) {
        whole &= hits[x].target.body_tag == x;
    }
    memset(hits, 0, sizeof hits);
    return whole;
}

static void a_query_gives_every_result_or_says_how_many_there_are(void) {
    tb_world *world = new_world(NULL);
    tb_shape_def probe = circle(1), bar = rect(CROWD, 1);
    tb_vec2 from = vec2(-5, 0), travel = vec2(2 * CROWD, 0);
    tb_moment moment = {1, 0};
    spawn_row(world);
    step(world, 2);
    EXPECT(hit_the_whole_row(tb_world_cast_ray_all(world, from, travel, NULL, hits, CROWD, &count)));
    EXPECT(hit_the_whole_row(tb_world_cast_shape_all(world, &probe, from, travel, NULL, hits, CROWD, &count)));
    EXPECT(hit_the_whole_row(tb_past_cast_ray_all(world, moment, from, travel, NULL, hits, CROWD, &count)));
    EXPECT(hit_the_whole_row(tb_past_cast_shape_all(world, moment, &probe, from, travel, NULL, hits, CROWD, &count)));
    OK(tb_world_overlap_shape(world, &bar, from, NULL, parties, CROWD, &count));
    EXPECT(count == CROWD - 4 && parties[count - 1].body_tag == CROWD - 5);
    FAILS(tb_world_overlap_box(world, from, travel, NULL, parties, TB_MAX_FOUND, &count), TB_ERROR_TOO_SMALL, "1500");
    EXPECT(count == CROWD);
    for (int heaped = 0; heaped < CROWD; heaped++) {
        spawn(world, body_at(TB_BODY_KIND_STATIC, 0, 9), probe);
    }
    OK(tb_world_overlap_point(world, vec2(0, 9), NULL, parties, CROWD, &count));
    EXPECT(count == CROWD);
    OK(tb_world_free(world));
}

static void a_stated_limit_refuses_spawns_and_cuts_nothing_else(void) {
    DEFINE(tb_capacity, capacity);
    DEFINE(tb_projectile_def, shot);
    capacity.bodies = 40;
    capacity.overlaps = capacity.events = 1;
    tb_world *world = new_world(&capacity);
    tb_body_def body = body_at(TB_BODY_KIND_DYNAMIC, 0, 0);
    tb_shape_def shapes[2] = {circle(0.25), circle(45)};
    shapes[1].sensor = 1;
    for (int x = 0; x < 40; x++) {
        body.position = vec2(x, 0);
        OK(tb_world_spawn_compound(world, &body, shapes, 2, NULL));
    }
    FAILS(tb_world_spawn(world, &body, shapes, NULL), TB_ERROR_FULL, "only 40 bodies");
    FAILS(tb_world_fire(world, &shot, NULL), TB_ERROR_FULL, "only 0 projectiles");
    step(world, 1);
    /* Each sensor holds every other body. */
    EXPECT(world_info(world).event_count == 40 * 39);
    OK(tb_world_check_room(world));
    OK(tb_world_free(world));
}

static void snapshots_and_timelines_made_while_a_world_was_empty_hold_it_grown(void) {
    static char bytes[1 << 20];
    tb_world *world = new_world(NULL), *restored = new_world(NULL), *joined = new_world(NULL);
    tb_snapshot *snapshot;
    tb_timeline *ours, *theirs;
    DEFINE(tb_projectile_def, shot);
    OK(tb_snapshot_new(world, &snapshot));
    OK(tb_timeline_new(world, NULL, "", 0, &ours));
    OK(tb_timeline_new(joined, NULL, "", 0, &theirs));
    spawn_row(world);
    shot.position = vec2(0, 50);
    OK(tb_world_fire(world, &shot, NULL));
    step(world, 1);
    OK(tb_timeline_advance(ours, "", 0));

    OK(tb_world_save(world, snapshot));
    OK(tb_world_restore(restored, snapshot));
    OK(tb_timeline_write_bytes(ours, 1, bytes, sizeof bytes, &count));
    OK(tb_timeline_replace(theirs, bytes, count));
    EXPECT(world_info(joined).body_count == CROWD);
    EXPECT(checksum(restored) == checksum(world) && checksum(joined) == checksum(world));
    OK(tb_timeline_rewind(ours, 0));
    EXPECT(world_info(world).body_count == 0);

    OK(tb_snapshot_free(snapshot));
    OK(tb_timeline_free(ours));
    OK(tb_timeline_free(theirs));
    OK(tb_world_free(world));
    OK(tb_world_free(restored));
    OK(tb_world_free(joined));
}

/* What the callbacks are given as `user`. */
typedef struct {
    /* A fault: commands are counted here, outside the state. */
    int leaks;
    uint32_t leaked;
    uint32_t spawns, events;
} Rules;

static tb_result start(void *user, tb_tick *tick, tb_world *world, void *state, const void *setup, size_t length) {
    EXPECT(user && tick && world && state && (setup || !length));
    return TB_OK;
}

static tb_result play(void *user, tb_tick *tick, tb_world *world, void *state) {
    Rules *rules = (Rules *)user;
    tb_bytes command;
    uint32_t frame;
    OK(tb_tick_frame(tick, &frame));
    for (uint32_t x = 0; x < rules->spawns; x++) {
        spawn(world, body_at(TB_BODY_KIND_STATIC, x, frame), circle(0.25));
    }
    for (uint32_t key = 0; key < rules->events; key++) {
        OK(tb_tick_emit(tick, key, NULL, 0));
    }
    if (tb_tick_command(tick, 0, &command) == TB_OK) {
        *(uint32_t *)state += rules->leaks ? ++rules->leaked : 1;
    }
    return tb_world_step(world);
}

static tb_game *new_game(Rules *rules) {
    tb_game *game;
    DEFINE(tb_game_def, def);
    def.seats = 1;
    def.state_bytes = sizeof(uint32_t);
    OK(tb_game_new("growth", "1", &def, NULL, NULL, start, play, rules, &game));
    return game;
}

static tb_session *play_alone(tb_game *game, uint32_t frames) {
    tb_transport *transport;
    tb_session *session;
    tb_player player = {TB_PLAYER_KIND_LOCAL, 0, 0};
    DEFINE(tb_session_settings, settings);
    settings.end_at = frames;
    OK(tb_transport_manual(&transport));
    OK(tb_session_new(game, transport, &player, 1, &settings, &session));
    OK(tb_transport_free(transport));
    OK(tb_session_record(session, path));
    for (uint32_t update = 0; update < frames + 30; update++) {
        tb_session_poses(session, NULL, 0, &count);
        OK(tb_session_update(session, 1 / 60.0));
    }
    return session;
}

static void a_game_with_no_capacity_grows_and_is_drawn_whole(void) {
    static tb_pose poses[30 * SPAWNS];
    Rules rules = {0, 0, SPAWNS, 0};
    tb_game *game = new_game(&rules);
    tb_session *session = play_alone(game, 30);
    OK(tb_session_poses(session, poses, 30 * SPAWNS, &count));
    EXPECT(count == 30 * SPAWNS && poses[count - 1].x == SPAWNS - 1 && poses[count - 1].y == 29);
    OK(tb_session_free(session));
    OK(tb_game_verify(game, path, NULL));
    OK(tb_game_sync_test(game, 20, 2));
    OK(tb_game_free(game));
}

static void the_sync_test_finds_a_fault_that_only_a_command_reaches(void) {
    Rules rules = {0, 0, 0, 0};
    tb_game *game = new_game(&rules);
    OK(tb_game_sync_test(game, 60, 1));
    rules.leaks = 1;
    FAILS(tb_game_sync_test(game, 60, 1), TB_ERROR_DESYNC, "state[0]");
    OK(tb_game_free(game));
}

/* Adds up the bytes of seat 0's commands. */
static tb_result listen(void *user, tb_tick *tick, tb_world *world, void *state) {
    static uint8_t line[TB_MAX_LARGE_COMMAND_BYTES];
    tb_bytes brief;
    size_t length = 1;
    tb_result found = tb_tick_command_bytes(tick, 0, line, sizeof line, &length);
    EXPECT(world && (found == TB_OK || (found == TB_NONE && length == 0)) && length <= *(uint32_t *)user);
    EXPECT(tb_tick_command(tick, 0, &brief) == (length > 64 ? TB_ERROR_TOO_SMALL : found));
    for (size_t index = 0; index < length; index++) {
        *(uint32_t *)state += line[index];
    }
    return TB_OK;
}

static uint32_t sum_after_a_second(tb_session *session) {
    uint32_t sum;
    for (int update = 0; update < 60; update++) {
        OK(tb_session_update(session, 1 / 60.0));
    }
    OK(tb_session_state(session, &sum, sizeof sum, &count));
    OK(tb_session_free(session));
    return sum;
}

static void a_game_gets_commands_up_to_the_size_that_it_states_and_no_longer(void) {
    static uint8_t line[TB_MAX_LARGE_COMMAND_BYTES + 1];
    tb_game *game, *terse;
    tb_transport *transport;
    tb_session *session;
    tb_player player = {TB_PLAYER_KIND_LOCAL, 0, 0};
    uint32_t longest = 4094, usual = 31;
    DEFINE(tb_game_def, def);
    def.seats = 1;
    def.state_bytes = sizeof(uint32_t);
    OK(tb_game_new("chat", "1", &def, NULL, NULL, start, listen, &usual, &terse));
    def.command_bytes = longest + 1;
    FAILS(tb_game_new("chat", "1", &def, NULL, NULL, start, listen, &longest, &game), TB_ERROR_OUT_OF_RANGE, "4094");
    def.command_bytes = longest;
    OK(tb_game_new("chat", "1", &def, NULL, NULL, start, listen, &longest, &game));

    OK(tb_transport_manual(&transport));
    OK(tb_session_new(game, transport, &player, 1, NULL, &session));
    OK(tb_transport_free(transport));
    OK(tb_session_record(session, path));
    OK(tb_session_update(session, 1 / 60.0));
    memset(line, 3, sizeof line);
    FAILS(tb_session_send_command(session, 0, line, longest + 1), TB_ERROR_OUT_OF_RANGE, "4094");
    OK(tb_session_send_command(session, 0, line, longest));
    OK(tb_session_send_command(session, 0, line, usual + 1));
    OK(tb_session_send_command(session, 0, line, usual));
    EXPECT(sum_after_a_second(session) == 3 * (4094 + 32 + 31));
    OK(tb_game_verify(game, path, NULL));
    OK(tb_game_sync_test(game, 100, 2));

    /* The game with the default limit counts as another build, and `listen` checks that it meets nothing longer. */
    EXPECT(tb_game_verify(terse, path, NULL) != TB_OK);
    OK(tb_session_replay(terse, path, &session));
    sum_after_a_second(session);
    OK(tb_game_free(game));
    OK(tb_game_free(terse));
}

static size_t confirmed_events(tb_session *session) {
    tb_event_report report;
    size_t confirmed = 0;
    while (tb_session_poll_event(session, &report) == TB_OK) {
        confirmed += report.status == TB_EVENT_STATUS_CONFIRMED;
    }
    return confirmed;
}

static void no_event_is_lost_in_a_session_or_in_its_replay_played_at_once(void) {
    Rules rules = {0, 0, 0, 70000};
    tb_game *game = new_game(&rules);
    tb_session *session = play_alone(game, 2);
    EXPECT(confirmed_events(session) == 140000);
    OK(tb_session_free(session));
    OK(tb_session_replay(game, path, &session));
    OK(tb_session_update(session, 1));
    EXPECT(confirmed_events(session) == 140000);
    OK(tb_session_free(session));
    OK(tb_game_free(game));
}

static void a_timeline_takes_more_events_than_it_reserved_room_for(void) {
    tb_world *world = new_world(NULL);
    tb_timeline *timeline;
    tb_event_report report;
    uint64_t confirmed = 0;
    OK(tb_timeline_new(world, NULL, "", 0, &timeline));
    for (uint64_t key = 0; key < 3000; key++) {
        OK(tb_timeline_emit(timeline, key, NULL, 0));
    }
    OK(tb_timeline_advance(timeline, "", 0));
    OK(tb_timeline_confirm(timeline, 1));
    while (tb_timeline_poll_event(timeline, &report) == TB_OK) {
        confirmed += report.status == TB_EVENT_STATUS_CONFIRMED && report.key == confirmed;
    }
    EXPECT(confirmed == 3000);
    OK(tb_timeline_free(timeline));
    OK(tb_world_free(world));
}

int main(int argument_count, char **arguments) {
    EXPECT(argument_count == 2);
    path = arguments[1];
    a_query_gives_every_result_or_says_how_many_there_are();
    a_stated_limit_refuses_spawns_and_cuts_nothing_else();
    snapshots_and_timelines_made_while_a_world_was_empty_hold_it_grown();
    a_game_with_no_capacity_grows_and_is_drawn_whole();
    the_sync_test_finds_a_fault_that_only_a_command_reaches();
    a_game_gets_commands_up_to_the_size_that_it_states_and_no_longer();
    no_event_is_lost_in_a_session_or_in_its_replay_played_at_once();
    a_timeline_takes_more_events_than_it_reserved_room_for();
    return 0;
}
