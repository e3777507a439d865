/* Peers, servers and replays of a game written in C, on manual transports with simulated time and loss.
 * Its argument is a path that ends in ".replay". It writes there, and under names that start alike.
 */

#include "check.h"
#include "tickback_net.h"

enum { SEATS = 3, MACHINES = 4, TAP = 1 };

typedef struct {
    tb_body_id balls[SEATS];
    uint64_t random;
    uint32_t last_frame, bought, taps[SEATS], seen;
} State;

/* What the callbacks are given as `user`. A sound game would read none of it. */
typedef struct {
    tb_session *session;
    tb_transport *transport;
    tb_tick *kept;
    tb_world *lent;
    uint32_t strays_at, fails_at, confirmed_taps, notices;
} Machine;

static Machine machines[MACHINES];
static const char *path;
static char text[4096];
static size_t count;

static tb_result start(void *user, tb_tick *tick, tb_world *world, void *bytes, const void *setup, size_t length) {
    State *state = (State *)bytes;
    EXPECT(user);
    if (length != sizeof state->last_frame) {
        return TB_ERROR_CALLBACK;
    }
    memcpy(&state->last_frame, setup, length);
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        state->balls[seat] = spawn(world, body_at(TB_BODY_KIND_DYNAMIC, 0, seat * 3), circle(0.5));
        OK(tb_tick_set_owner(tick, state->balls[seat], seat));
    }
    DEFINE(tb_projectile_def, shot);
    shot.position = vec2(0, -50);
    OK(tb_world_fire(world, &shot, NULL));
    return tb_tick_rng_next_u64(tick, &state->random);
}

static tb_result play(void *user, tb_tick *tick, tb_world *world, void *bytes) {
    Machine *machine = (Machine *)user;
    State *state = (State *)bytes;
    uint32_t frame;
    tb_bytes given;
    OK(tb_tick_frame(tick, &frame));
    for (uint32_t seat = 0; seat < SEATS; seat++) {
        if (tb_tick_command(tick, seat, &given) == TB_OK) {
            state->bought += given.length * given.bytes[0];
        }
        if (tb_tick_input(tick, seat, &given) == TB_OK) {
            state->seen |= 1u << seat;
            OK(tb_body_set_velocity(world, state->balls[seat], vec2((int8_t)given.bytes[0], 0)));
            if (given.bytes[1] & TAP) {
                state->taps[seat]++;
                OK(tb_tick_emit(tick, seat, &seat, sizeof seat));
            }
        }
    }
    if (machine->session && frame == 1) {
        FAILS(tb_session_update(machine->session, 0), TB_ERROR_BUSY, "callback");
        FAILS(tb_session_free(machine->session), TB_ERROR_BUSY, "callback");
        FAILS(tb_world_free(world), TB_ERROR_INVALID, "belongs to a match");
    }
    if (machine->lent) {
        FAILS(tb_world_bodies(machine->lent, NULL, 0, &count), TB_ERROR_BUSY, "");
    }
    machine->kept = tick;
    state->bought += frame && frame == machine->strays_at;
    if (frame + 1 == state->last_frame) {
        OK(tb_tick_finish(tick));
    }
    return frame && frame == machine->fails_at ? tb_body_wake(world, 0) : tb_world_step(world);
}

static tb_game *new_game(int index, const char *name, const char *build, uint32_t last_frame) {
    tb_game *game;
    DEFINE(tb_game_def, def);
    DEFINE(tb_capacity, capacity);
    DEFINE(tb_settings, settings);
    def.seats = SEATS;
    def.input_bytes = 2;
    def.taps[1] = TAP;
    def.state_bytes = sizeof(State);
    capacity.bodies = capacity.projectiles = 4;
    settings.gravity = vec2(0, 0);
    OK(tb_game_new(name, build, &def, &capacity, &settings, start, play, &machines[index], &game));
    OK(tb_game_set_setup(game, &last_frame, sizeof last_frame, (uint64_t)index));
    return game;
}

static tb_transport *plug_in(int index) {
    DEFINE(tb_link_conditions, conditions);
    conditions.round_trip = 0.1;
    conditions.loss = 0.05;
    conditions.seed = (uint32_t)index;
    OK(tb_transport_manual(&machines[index].transport));
    OK(tb_transport_set_conditions(machines[index].transport, &conditions));
    return machines[index].transport;
}

/* Machine n has the peer id n, and of the first `seats` seats, seat n. It frees the game. */
static tb_session *add_peer(int index, tb_game *game, int seats) {
    tb_player players[SEATS];
    for (int seat = 0; seat < SEATS; seat++) {
        tb_player player = {seat == index ? TB_PLAYER_KIND_LOCAL : TB_PLAYER_KIND_REMOTE, 0, (tb_peer_id)seat};
        player.kind = seat < seats ? player.kind : TB_PLAYER_KIND_EMPTY;
        players[seat] = player;
    }
    DEFINE(tb_session_settings, settings);
    OK(tb_session_new(game, plug_in(index), players, SEATS, &settings, &machines[index].session));
    OK(tb_game_free(game));
    return machines[index].session;
}

static tb_session *add_client(int index, const tb_client_settings *settings) {
    tb_game *game = new_game(index, "test", "1", 0);
    OK(tb_session_connect(game, plug_in(index), 0, settings, &machines[index].session));
    OK(tb_game_free(game));
    return machines[index].session;
}

static tb_session_info info(const tb_session *session) {
    tb_session_info result;
    OK(tb_session_get_info(session, &result, sizeof result));
    return result;
}

static State state_of(const tb_session *session) {
    State state;
    OK(tb_session_state(session, &state, sizeof state, &count));
    return state;
}

static uint64_t checksum(const tb_session *session) {
    uint64_t sum;
    OK(tb_session_checksum(session, &sum));
    return sum;
}

static const char *reason(const tb_session *session) {
    OK(tb_session_reason(session, text, sizeof text, &count));
    return text;
}

static void poll(Machine *machine) {
    tb_event_report report;
    tb_notice notice;
    while (tb_session_poll_event(machine->session, &report) == TB_OK) {
        machine->confirmed_taps += report.status == TB_EVENT_STATUS_CONFIRMED && report.bytes[0] == report.key;
    }
    while (tb_session_poll_notice(machine->session, &notice) == TB_OK) {
        machine->notices |= 1u << notice.kind;
    }
}

/* Each player turns about three times a second, so that predictions fail. */
static void run(int updates) {
    static int now;
    for (; updates > 0; updates--, now++) {
        for (int index = 0; index < MACHINES; index++) {
            Machine *machine = &machines[index];
            int8_t input[2] = {(now + index * 7) / 20 % 2 ? 6 : -6, 0};
            tb_datagram datagram;
            if (!machine->session) {
                continue;
            }
            if (info(machine->session).seat != TB_NO_SEAT) {
                OK(tb_session_set_input(machine->session, info(machine->session).seat, input, 2));
            }
            OK(tb_session_update(machine->session, 1 / 60.0));
            poll(machine);
            while (machine->transport && tb_transport_poll(machine->transport, &datagram) == TB_OK) {
                tb_transport *to = machines[datagram.to].transport;
                EXPECT(!to || tb_transport_deliver(to, (tb_peer_id)index, datagram.bytes, datagram.length) == TB_OK);
            }
        }
    }
}

static void unplug(int first, int last) {
    for (; first <= last; first++) {
        OK(tb_session_free(machines[first].session));
        OK(tb_transport_free(machines[first].transport));
        memset(&machines[first], 0, sizeof(Machine));
    }
}

/* The recording at `path` must end like the match. */
static void check_replay(uint32_t last_frame, uint64_t sum, uint32_t taps) {
    tb_game *game = new_game(0, "test", "1", 0), *later = new_game(0, "test", "2", 0);
    tb_game *other = new_game(0, "go", "1", 0);
    tb_session *replay;
    tb_replay_info held;
    uint64_t verified;
    OK(tb_game_verify(game, path, &verified));
    FAILS(tb_game_verify(later, path, NULL), TB_ERROR_VERSION, "another build");
    FAILS(tb_session_replay(other, path, &replay), TB_ERROR_INVALID, "\"test\", not \"go\"");
    FAILS(tb_session_replay(game, "no/such/file", &replay), TB_ERROR_IO, "no/such/file");
    OK(tb_session_replay(game, path, &replay));
    OK(tb_session_get_replay_info(replay, &held, sizeof held));
    EXPECT(verified == sum && held.first_frame == 0 && held.last_frame == last_frame && held.complete);

    machines[0].session = replay;
    run(60);
    EXPECT(info(replay).frame >= 59 && info(replay).frame <= 60);
    OK(tb_session_update(replay, 1e9));
    poll(&machines[0]);
    EXPECT(info(replay).status == TB_STATUS_FINISHED && checksum(replay) == sum && machines[0].confirmed_taps == taps);
    OK(tb_session_seek(replay, 10));
    EXPECT(info(replay).frame == 10 && !info(replay).is_over);
    unplug(0, 0);

    machines[0].strays_at = 100;
    FAILS(tb_game_verify(game, path, NULL), TB_ERROR_DESYNC, "game.state[36]");
    machines[0].strays_at = 0;
    OK(tb_game_free(game));
    OK(tb_game_free(later));
    OK(tb_game_free(other));
}

static void peers_a_late_joiner_and_a_spectator_agree(void) {
    tb_session *host = add_peer(0, new_game(0, "test", "1", 480), 2);
    tb_session *guest = add_peer(1, new_game(1, "test", "1", 9), 2);
    OK(tb_session_record(guest, path));
    FAILS(tb_session_set_peer_key(host, 1, "short", 5), TB_ERROR_OUT_OF_RANGE, "key length 5");
    OK(tb_session_set_peer_key(host, 1, "sixteen bytes...", 16));
    run(60);
    EXPECT(info(guest).status == TB_STATUS_CONNECTING);
    OK(tb_session_set_peer_key(guest, 0, "sixteen bytes...", 16));
    FAILS(tb_session_state(guest, NULL, 0, &count), TB_ERROR_BUSY, "not begun");
    run(120);
    EXPECT(info(guest).status == TB_STATUS_PLAYING && state_of(guest).last_frame == 480);

    /* Each tap is overwritten before the tick, and must still count once. */
    for (int taps = 0; taps < 5; taps++) {
        OK(tb_session_set_input(guest, 1, "\0\1", 2));
        OK(tb_session_send_command(guest, 1, "\7..", 3));
        run(10);
    }
    FAILS(tb_session_set_input(guest, 0, "\0\1", 2), TB_ERROR_INVALID, "not played on this machine");
    FAILS(tb_session_set_input(guest, 1, "\0", 1), TB_ERROR_OUT_OF_RANGE, "input length 1");
    FAILS(tb_session_update(guest, NAN), TB_ERROR_INVALID, "NaN");
    FAILS(tb_session_start(guest), TB_ERROR_INVALID, "only for a server");
    FAILS(tb_tick_finish(machines[1].kept), TB_ERROR_INVALID, "only while its callback runs");
    OK(tb_session_set_input_delay(guest, 4));
    OK(tb_session_invite(host, 2, 2));
    OK(tb_session_invite(guest, 2, 2));
    OK(tb_session_add_spectator(host, 3));
    add_peer(2, new_game(2, "test", "1", 9), 3);
    add_peer(3, new_game(3, "test", "1", 9), 3);
    run(600);

    State state = state_of(host);
    uint64_t sum = checksum(host);
    for (int index = 0; index < MACHINES; index++) {
        EXPECT(info(machines[index].session).status == TB_STATUS_FINISHED && checksum(machines[index].session) == sum);
    }
    /* The host's seed is zero, for which this is SplitMix64's first output. */
    EXPECT(state.random == 0xE220A8397B1DCDAFu && state.seen == 7 && state.taps[1] == 5 && state.bought == 5 * 21);
    EXPECT(machines[0].confirmed_taps == 5 && machines[0].notices & 1 << TB_NOTICE_KIND_SEAT_TAKEN);
    EXPECT(info(host).rollbacks > 10 && info(host).lost > 0 && info(guest).input_delay == 4);
    OK(tb_session_stop_recording(guest));

    uint32_t last_frame = 600;
    tb_player player;
    unplug(3, 3);
    for (int index = 0; index < SEATS; index++) {
        OK(tb_session_rematch(machines[index].session, &last_frame, sizeof last_frame, 1));
    }
    run(120);
    OK(tb_session_leave(guest));
    run(120);
    OK(tb_session_player(host, 1, &player));
    EXPECT(state_of(machines[2].session).last_frame == 600 && info(host).status == TB_STATUS_PLAYING);
    EXPECT(info(guest).status == TB_STATUS_LEFT && player.kind == TB_PLAYER_KIND_EMPTY);
    unplug(0, 2);
    check_replay(480, sum, 5);
}

/* The furthest that the guest's ball is drawn to move between two of the host's pictures. */
static double largest_jump(tb_session *host, double half_life) {
    tb_pose poses[SEATS];
    double largest = 0;
    DEFINE(tb_feel, feel);
    feel.half_life = half_life;
    OK(tb_session_set_feel(host, &feel));
    run(1);
    OK(tb_session_poses(host, poses, SEATS, &count));
    for (int picture = 0; picture < 120; picture++) {
        double before = poses[1].x;
        run(1);
        OK(tb_session_poses(host, poses, SEATS, &count));
        largest = fmax(largest, fabs(poses[1].x - before));
    }
    return largest;
}

static void one_of_two_that_is_left_alone_finishes_only_in_the_lower_seat(void) {
    for (int survivor = 0; survivor < 2; survivor++) {
        for (int index = 0; index < 2; index++) {
            add_peer(index, new_game(index, "test", "1", 200), 2);
        }
        run(120);
        unplug(1 - survivor, 1 - survivor);
        run(1200);
        tb_session *session = machines[survivor].session;
        EXPECT(info(session).is_over);
        EXPECT(info(session).status == (survivor ? TB_STATUS_UNCONFIRMED : TB_STATUS_FINISHED));
        EXPECT(!survivor || strstr(reason(session), "seat 0"));
        unplug(survivor, survivor);
    }
}

static void smoothing_hides_corrections_and_the_world_is_only_lent(void) {
    tb_session *host = add_peer(0, new_game(0, "test", "1", 0), 2);
    tb_world *world;
    tb_timeline *timeline;
    tb_projectile_pose shot;
    add_peer(1, new_game(1, "test", "1", 0), 2);
    OK(tb_session_world(host, &world));
    FAILS(tb_world_poses(world, NULL, 0, &count), TB_ERROR_BUSY, "not begun");
    machines[0].lent = world;
    run(120);
    /* A ball goes 0.1 m a tick, and a turn that is heard of three ticks late moves it by 0.6 m. */
    EXPECT(largest_jump(host, 0) > 0.5);
    EXPECT(largest_jump(host, 0.2) < 0.25);
    OK(tb_session_projectile_poses(host, &shot, 1, &count));
    EXPECT(count == 1 && shot.y == -50);

    double present, late;
    DEFINE(tb_feel, feel);
    feel.confirmed_seats = 2;
    feel.hide_input_delay = 1;
    OK(tb_session_set_feel(host, &feel));
    run(60);
    OK(tb_session_view_time(host, TB_NO_SEAT, &present));
    OK(tb_session_view_time(host, 1, &late));
    EXPECT(late <= info(host).confirmed && present >= info(host).frame - 1);

    EXPECT(body_info(world, state_of(host).balls[2]).position.y == TB_FX(6));
    FAILS(tb_world_step(world), TB_ERROR_READ_ONLY, "start and tick");
    FAILS(tb_timeline_new(world, NULL, NULL, 0, &timeline), TB_ERROR_INVALID, "belongs to a match");
    unplug(0, 1);
}

static void a_server_and_its_clients_agree(void) {
    tb_game *game = new_game(0, "test", "1", 480);
    tb_public_key key;
    tb_ticket ticket;
    tb_peer_stats links[3];
    DEFINE(tb_server_settings, rules);
    DEFINE(tb_client_settings, settings);
    rules.wait_for = 3;
    rules.key[0] = 1;
    OK(tb_session_serve(game, plug_in(0), &rules, &machines[0].session));
    tb_session *server = machines[0].session, *second, *stranger = add_client(3, &settings);
    FAILS(tb_session_serve(game, machines[0].transport, NULL, &second), TB_ERROR_BUSY, "already serves");
    OK(tb_game_free(game));
    OK(tb_session_record(server, path));
    OK(tb_session_public_key(server, &key));
    memcpy(settings.server_key, key.bytes, sizeof key.bytes);
    settings.key[0] = 1;
    tb_session *first = add_client(1, &settings);
    settings.seat = 2;
    second = add_client(2, &settings);
    run(90);
    EXPECT(info(stranger).status == TB_STATUS_DISMISSED && strstr(reason(stranger), "another key"));
    EXPECT(info(server).status == TB_STATUS_CONNECTING && info(first).seat == 0 && info(second).seat == 2);
    OK(tb_session_start(server));
    run(120);
    FAILS(tb_session_rematch(server, "?", 1, 0), TB_ERROR_CALLBACK, "start failed");
    OK(tb_session_send_command(first, 0, "\5", 1));
    OK(tb_session_peers(server, links, 3, &count));
    EXPECT(count == 2 && links[0].playing && fabs(links[0].round_trip - 0.1) < 0.05);

    OK(tb_session_ticket(second, &ticket));
    memcpy(settings.ticket, ticket.bytes, sizeof ticket.bytes);
    unplug(2, 3);
    second = add_client(3, &settings);
    run(480);
    uint64_t sum = checksum(server);
    EXPECT(info(first).status == TB_STATUS_FINISHED && checksum(first) == sum && checksum(second) == sum);
    EXPECT(info(second).seat == 2 && state_of(second).bought == 5 && state_of(second).seen == 5);
    OK(tb_session_stop_recording(server));

    uint32_t last_frame = 900;
    OK(tb_session_rematch(server, &last_frame, sizeof last_frame, 1));
    EXPECT(!info(first).has_next_match);
    run(60);
    EXPECT(info(first).has_next_match);
    OK(tb_session_rematch(first, NULL, 0, 0));
    run(60);
    EXPECT(state_of(first).last_frame == 900);
    OK(tb_session_remove_peer(server, 1));
    run(60);
    EXPECT(info(first).status == TB_STATUS_DISMISSED && strstr(reason(first), "removed"));
    unplug(0, 3);
    check_replay(480, sum, 0);
}

static void a_client_that_leaves_between_matches_frees_its_seat(void) {
    tb_game *game = new_game(0, "test", "1", 30);
    tb_peer_stats link;
    OK(tb_session_serve(game, plug_in(0), NULL, &machines[0].session));
    OK(tb_game_free(game));
    tb_session *client = add_client(1, NULL);
    run(150);
    OK(tb_session_peers(machines[0].session, &link, 1, &count));
    EXPECT(info(client).status == TB_STATUS_FINISHED && count == 1);
    OK(tb_session_rematch(client, NULL, 0, 0));
    /* Simulated delay passes only while a session runs, and this one stops at once. */
    DEFINE(tb_link_conditions, perfect);
    OK(tb_transport_set_conditions(machines[1].transport, &perfect));
    OK(tb_session_leave(client));
    run(30);
    OK(tb_session_peers(machines[0].session, &link, 1, &count));
    EXPECT(count == 0);
    unplug(0, 1);
}

static tb_replay_info replay_info(const char *name) {
    tb_game *game = new_game(0, "test", "1", 0);
    tb_session *replay;
    tb_replay_info held;
    OK(tb_session_replay(game, name, &replay));
    OK(tb_session_get_replay_info(replay, &held, sizeof held));
    OK(tb_session_free(replay));
    OK(tb_game_free(game));
    return held;
}

static void a_recording_never_costs_a_file_that_was_there(void) {
    static char name[4096], aside[4096], notes[4096];
    tb_session *alone = add_peer(0, new_game(0, "test", "1", 0), 1);
    snprintf(name, sizeof name, "%s-twice.replay", path);
    snprintf(aside, sizeof aside, "%s-twice.1.replay", path);
    snprintf(notes, sizeof notes, "%s-notes.replay", path);
    remove(name);
    remove(aside);
    FILE *file = fopen(notes, "w");
    EXPECT(file && fputs("keep me", file) >= 0 && !fclose(file));

    OK(tb_session_record(alone, name));
    run(300);
    FAILS(tb_session_record(alone, notes), TB_ERROR_IO, "not a replay");
    FAILS(tb_session_write_evidence(alone, notes), TB_ERROR_IO, "not a replay");
    run(300);
    OK(tb_session_record(alone, name));
    run(5);
    unplug(0, 0);
    tb_replay_info first = replay_info(aside), second = replay_info(name);
    EXPECT(first.complete && first.first_frame == 0 && first.last_frame > 500);
    EXPECT(second.complete && second.first_frame > 500);
    file = fopen(notes, "r");
    EXPECT(file && fgets(text, sizeof text, file) && !strcmp(text, "keep me") && !fclose(file));
}

static void a_recording_that_fails_raises_a_notice(void) {
    tb_session *alone = add_peer(0, new_game(0, "test", "1", 0), 1);
    OK(tb_session_record(alone, "/dev/full"));
    run(120);
    EXPECT(machines[0].notices >> TB_NOTICE_KIND_RECORDING_FAILED & 1);
    FAILS(tb_session_stop_recording(alone), TB_ERROR_IO, "space");
    unplug(0, 0);
}

static void a_desync_is_traced_to_its_frame_and_byte(void) {
    tb_game *game = new_game(0, "test", "1", 0);
    tb_session *host = add_peer(0, new_game(0, "test", "1", 0), 2);
    add_peer(1, new_game(1, "test", "1", 0), 2);
    machines[1].strays_at = 55;
    run(300);
    EXPECT(info(host).status == TB_STATUS_DESYNCED && strstr(reason(host), "peer 1 differs"));
    OK(tb_session_write_evidence(host, path));
    unplug(0, 1);
    OK(tb_game_explain(game, path, text, sizeof text, &count));
    EXPECT(offsetof(State, bought) == 36 && strstr(text, "frame 56: game.state[36]: 0 vs 1"));
    OK(tb_game_sync_test(game, 40, 3));
    OK(tb_game_free(game));
}

static void another_game_or_build_is_refused_by_name(void) {
    const char *names[2] = {"go", "test"}, *reasons[2] = {"\"test\", not \"go\"", "another build"};
    for (int round = 0; round < 2; round++) {
        add_peer(0, new_game(0, "test", "1", 0), 2);
        tb_session *guest = add_peer(1, new_game(1, names[round], "2", 0), 2);
        run(180);
        EXPECT(info(guest).status == TB_STATUS_REFUSED && strstr(reason(guest), reasons[round]));
        unplug(0, 1);
    }
}

static void a_callback_that_fails_stops_its_session(void) {
    tb_session *alone = add_peer(0, new_game(0, "test", "1", 0), 1);
    tb_result result = TB_OK;
    machines[0].fails_at = 5;
    remove(path);
    OK(tb_session_record(alone, path));
    for (int update = 0; update < 120 && result == TB_OK; update++) {
        result = tb_session_update(alone, 4 / 60.0);
    }
    FAILS(result, TB_ERROR_CALLBACK, "tick failed on frame 5: no body has the id");
    FAILS(tb_session_update(alone, 1), TB_ERROR_CALLBACK, "frame 5");
    unplug(0, 0);
    /* The recording holds the tick that failed, and none after it. */
    EXPECT(replay_info(path).last_frame == 6);
}

static void a_client_reaches_a_server_over_udp(void) {
    tb_game *game = new_game(0, "test", "1", 0);
    tb_transport *listener, *socket;
    tb_session *server, *client;
    tb_peer_id peer;
    FAILS(tb_transport_udp("7000", &socket), TB_ERROR_IO, "7000: ");
    OK(tb_transport_udp_listener("127.0.0.1:0", &listener));
    OK(tb_transport_udp(" 127.0.0.1:0\n", &socket));
    OK(tb_transport_local_address(listener, text, sizeof text, &count));
    OK(tb_transport_add_peer(socket, text, &peer));
    OK(tb_session_serve(game, listener, NULL, &server));
    OK(tb_session_connect(game, socket, peer, NULL, &client));
    OK(tb_transport_free(listener));
    OK(tb_transport_free(socket));
    OK(tb_game_free(game));
    for (int update = 0; update < 500 && info(client).confirmed < 30; update++) {
        OK(tb_session_update(server, 1 / 60.0));
        OK(tb_session_update(client, 1 / 60.0));
    }
    EXPECT(info(client).confirmed >= 30);
    OK(tb_session_free(server));
    OK(tb_session_free(client));
}

int main(int argument_count, char **arguments) {
    EXPECT(argument_count == 2);
    path = arguments[1];
    peers_a_late_joiner_and_a_spectator_agree();
    one_of_two_that_is_left_alone_finishes_only_in_the_lower_seat();
    smoothing_hides_corrections_and_the_world_is_only_lent();
    a_server_and_its_clients_agree();
    a_client_that_leaves_between_matches_frees_its_seat();
    a_recording_never_costs_a_file_that_was_there();
    a_recording_that_fails_raises_a_notice();
    a_desync_is_traced_to_its_frame_and_byte();
    another_game_or_build_is_refused_by_name();
    a_callback_that_fails_stops_its_session();
    a_client_reaches_a_server_over_udp();
    return 0;
}
