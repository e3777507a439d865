/* Kill-cams and taking over a replay, against the checksums of the live match.
 * Its argument is the path of a replay to write.
 */

#include "check.h"
#include "tickback_net.h"

enum { SEATS = 2, RATE = 30, LAST = 150, KILL = 100 };

typedef struct {
    tb_body_id runners[SEATS];
    int32_t sums[SEATS];
    uint32_t orders, frames;
} State;

static uint64_t live_sums[LAST + 1];
static size_t count;

static tb_result start(void *user, tb_tick *tick, tb_world *world, void *bytes, const void *setup, size_t length) {
    (void)user, (void)tick, (void)setup, (void)length;
    for (int seat = 0; seat < SEATS; seat++) {
        ((State *)bytes)->runners[seat] = spawn(world, body_at(TB_BODY_KIND_KINEMATIC, 0, seat * 5), circle(1));
    }
    /* The first runner covers a metre on each frame. */
    return tb_body_set_velocity(world, ((State *)bytes)->runners[0], vec2(RATE, 0));
}

static tb_result play(void *user, tb_tick *tick, tb_world *world, void *bytes) {
    State *state = (State *)bytes;
    tb_bytes given;
    (void)user;
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        state->sums[seat] += tb_tick_input(tick, seat, &given) == TB_OK ? given.bytes[0] : 0;
        state->orders += tb_tick_command(tick, seat, &given) == TB_OK;
    }
    if (state->frames++ == KILL) {
        OK(tb_tick_emit(tick, 7, "k", 1));
    }
    return tb_world_step(world);
}

/* A host chooses its settings from whatever it has loaded, before it makes the game. */
static tb_game *new_game(uint32_t tick_rate) {
    tb_game *game;
    DEFINE(tb_game_def, def);
    DEFINE(tb_settings, settings);
    def.state_bytes = sizeof(State);
    settings.tick_rate = tick_rate;
    OK(tb_game_new("runners", "1", &def, NULL, &settings, start, play, NULL, &game));
    return game;
}

static tb_session_info status_of(const tb_session *session) {
    tb_session_info now;
    OK(tb_session_get_info(session, &now, sizeof now));
    return now;
}

static uint64_t sum_of(const tb_session *session) {
    uint64_t sum;
    OK(tb_session_checksum(session, &sum));
    return sum;
}

/* Plays a kill-cam to its end at a quarter of the speed, and gives the frame of the event that it showed. */
static uint32_t watch(tb_session *cam, uint32_t first, uint32_t last) {
    tb_event_report report;
    tb_pose poses[SEATS];
    uint32_t event_frame = 0;
    for (int picture = 1; !status_of(cam).is_over; picture++) {
        OK(tb_session_update(cam, 0.25 / RATE));
        EXPECT(sum_of(cam) == live_sums[status_of(cam).frame]);
        OK(tb_session_poses(cam, poses, SEATS, &count));
        EXPECT(fabs(poses[0].x - fmin(first + picture * 0.25, last)) < 0.001);
        while (tb_session_poll_event(cam, &report) == TB_OK) {
            event_frame = report.frame;
        }
    }
    EXPECT(status_of(cam).frame == last);
    return event_frame;
}

static void a_kill_cam_shows_the_live_match(const char *path) {
    const tb_player players[SEATS] = {{TB_PLAYER_KIND_LOCAL, 0, 0}, {TB_PLAYER_KIND_LOCAL, 0, 0}};
    tb_game *game = new_game(RATE);
    tb_transport *transport;
    tb_session *live, *cam, *none;
    uint32_t first;
    OK(tb_transport_manual(&transport));
    OK(tb_session_new(game, transport, players, SEATS, NULL, &live));
    OK(tb_session_record(live, path));
    FAILS(tb_session_kill_cam(live, 2, &none), TB_ERROR_BUSY, "not begun");
    while (!status_of(live).has_state) {
        OK(tb_session_update(live, 0.01));
    }
    FAILS(tb_session_kill_cam(live, 601, &none), TB_ERROR_OUT_OF_RANGE, "to keep");
    OK(tb_session_kill_cam(live, 2, &cam));
    FAILS(tb_session_kill_cam(cam, 2, &none), TB_ERROR_INVALID, "only for a peer");

    for (uint32_t frame = 0; frame < LAST; frame = status_of(live).confirmed) {
        uint8_t input = (uint8_t)frame;
        live_sums[frame] = sum_of(live);
        OK(tb_session_set_input(live, 0, &input, 1));
        OK(tb_session_set_input(live, 1, "\1", 1));
        OK(tb_session_update(live, 0.4 / RATE));
    }
    live_sums[LAST] = sum_of(live);

    FAILS(tb_session_play_kill_cam(live, KILL, 1, 0, &first), TB_ERROR_INVALID, "only for a kill-cam");
    FAILS(tb_session_play_kill_cam(cam, KILL, 3, 0, &first), TB_ERROR_OUT_OF_RANGE, "before");
    FAILS(tb_session_set_input(cam, 0, "\1", 1), TB_ERROR_INVALID, "only for");
    EXPECT(tb_session_play_kill_cam(cam, 10, 1, 0, &first) == TB_NONE && status_of(cam).is_over);
    OK(tb_session_play_kill_cam(cam, KILL, 1, 0.5, &first));
    EXPECT(first == KILL - RATE && watch(cam, first, KILL + 1 + RATE / 2) == KILL);
    EXPECT(sum_of(live) == live_sums[LAST]);

    OK(tb_session_free(live));
    OK(tb_session_play_kill_cam(cam, KILL, 1, 0, &first));
    EXPECT(status_of(cam).status == TB_STATUS_PLAYING);
    OK(tb_session_stop_kill_cam(cam));
    EXPECT(status_of(cam).status == TB_STATUS_FINISHED);
    OK(tb_session_free(cam));
    OK(tb_transport_free(transport));
    OK(tb_game_free(game));
}

static void a_replay_is_taken_over_and_retried(const char *path) {
    tb_game *game = new_game(RATE);
    tb_session *replay, *cam;
    State before, after;
    uint32_t first;
    OK(tb_session_replay(game, path, &replay));
    OK(tb_session_kill_cam(replay, 1, &cam));
    OK(tb_session_seek(replay, 120));
    OK(tb_session_play_kill_cam(cam, KILL, 0.5, 0, &first));
    EXPECT(watch(cam, first, KILL + 1) == KILL && first == KILL - RATE / 2);
    OK(tb_session_free(cam));

    FAILS(tb_session_retry(replay), TB_ERROR_INVALID, "take over the replay first");
    FAILS(tb_session_take_over(replay, 4), TB_ERROR_OUT_OF_RANGE, "seat to take over 2");
    OK(tb_session_state(replay, &before, sizeof before, &count));
    OK(tb_session_take_over(replay, 2));
    FAILS(tb_session_set_input(replay, 0, "\1", 1), TB_ERROR_INVALID, "seat 0 is not played");

    /* Other inputs change that seat alone, and play goes on past the recording's end. */
    OK(tb_session_set_input(replay, 1, "\5", 1));
    OK(tb_session_send_command(replay, 1, "go", 2));
    OK(tb_session_update(replay, 1e9));
    OK(tb_session_update(replay, 1));
    OK(tb_session_state(replay, &after, sizeof after, &count));
    EXPECT(status_of(replay).frame == 180 && status_of(replay).seat == 1 && !status_of(replay).is_over);
    EXPECT(after.sums[1] == before.sums[1] + 60 * 5 && after.orders == 1);

    /* The recorded inputs give the recorded match. */
    OK(tb_session_retry(replay));
    EXPECT(sum_of(replay) == live_sums[120]);
    OK(tb_session_set_input(replay, 1, "\1", 1));
    OK(tb_session_update(replay, 1));
    OK(tb_session_state(replay, &before, sizeof before, &count));
    EXPECT(sum_of(replay) == live_sums[LAST] && before.sums[0] == after.sums[0]);

    OK(tb_session_seek(replay, 130));
    EXPECT(sum_of(replay) == live_sums[130] && status_of(replay).seat == TB_NO_SEAT);
    OK(tb_session_free(replay));
    OK(tb_game_free(game));
}

int main(int arguments, char **values) {
    EXPECT(arguments == 2);
    a_kill_cam_shows_the_live_match(values[1]);
    a_replay_is_taken_over_and_retried(values[1]);
    return 0;
}
