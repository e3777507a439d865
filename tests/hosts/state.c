/* The rules of the ABI, snapshots and the timeline. */

#include "check.h"

static size_t count;
static uint8_t bytes[4096];
static char text[4096];

static uint64_t checksum(tb_world *world) {
    uint64_t sum;
    OK(tb_world_checksum(world, &sum));
    return sum;
}

static tb_body_id spawn_ball(tb_world *world) {
    tb_body_def def = body_at(TB_BODY_KIND_DYNAMIC, 0, 0);
    def.velocity = vec2(60, 0);
    return spawn(world, def, circle(0.5));
}

static void mistakes_give_a_code_and_a_message(tb_world *world) {
    tb_body_def body = body_at(TB_BODY_KIND_DYNAMIC, 0, 0);
    tb_shape_def shapes[2] = {circle(1), circle(640)};
    tb_body_id gone = spawn_ball(world);
    tb_fx value = 0;
    OK(tb_world_despawn(world, gone));
    uint64_t before = checksum(world);

    FAILS(tb_world_step(NULL), TB_ERROR_NULL, "tb_world is null");
    FAILS(tb_world_spawn(world, &body, NULL, NULL), TB_ERROR_NULL, "tb_shape_def is null");
    FAILS(tb_body_wake(world, gone), TB_ERROR_STALE_ID, "removed");
    FAILS(tb_world_spawn_compound(world, &body, shapes, 2, NULL), TB_ERROR_OUT_OF_RANGE, "not pixels");
    FAILS(tb_world_spawn_compound(world, &body, shapes, (size_t)-1, NULL), TB_ERROR_OUT_OF_RANGE, "negative");
    FAILS(tb_fx_from_double(NAN, &value), TB_ERROR_INVALID, "NaN");
    FAILS(tb_fx_from_double(-INFINITY, &value), TB_ERROR_OUT_OF_RANGE, "inf");
    FAILS(tb_fx_parse("1,5", &value), TB_ERROR_INVALID, "decimal");
    FAILS(tb_fx_parse("\xFF", &value), TB_ERROR_INVALID, "UTF-8");
    FAILS(tb_fx_format(TB_FX(1.25), text, 3, &count), TB_ERROR_TOO_SMALL, "needs 5");
    EXPECT(!strcmp(text, "1.") && count == 5 && value == 0);
    body.kind = 9;
    FAILS(tb_world_spawn(world, &body, shapes, NULL), TB_ERROR_INVALID, "9 is not a tb_body_kind");
    memset(&body, 0, sizeof body);
    FAILS(tb_world_spawn(world, &body, shapes, NULL), TB_ERROR_INVALID, "_init");
    EXPECT(checksum(world) == before);

    EXPECT(tb_version() == TB_VERSION && tb_simulation_revision() >= 1);
    OK(tb_check_version(TB_VERSION));
    FAILS(tb_check_version(TB_VERSION + 1), TB_ERROR_VERSION, "built for version 1.");
    FAILS(tb_check_version(0), TB_ERROR_VERSION, "0.0");
    OK(tb_world_free(NULL));
}

/* The blocks are exactly as long as each header's struct, so valgrind sees any byte touched past them. */
static void hosts_with_older_and_newer_headers_are_served(tb_world *world) {
    size_t older = offsetof(tb_body_def, gravity_scale), newer = sizeof(tb_body_def) + 8;
    tb_body_def *old_def = (tb_body_def *)tb_alloc(older), *new_def = (tb_body_def *)tb_alloc(newer);
    tb_shape_def shape = circle(1);
    tb_body_id body;

    OK(tb_body_def_init(old_def, older));
    old_def->position = vec2(3, 4);
    OK(tb_world_spawn(world, old_def, &shape, &body));
    EXPECT(body_info(world, body).gravity_scale == TB_FX(1));
    tb_body_info *old_info = (tb_body_info *)tb_alloc(sizeof(tb_vec2));
    OK(tb_body_get_info(world, body, old_info, sizeof(tb_vec2)));
    EXPECT(old_info->position.y == TB_FX(4));

    FAILS(tb_body_def_init(new_def, sizeof new_def), TB_ERROR_INVALID, "not a struct's size");
    memset(new_def, 0xFF, newer);
    OK(tb_body_def_init(new_def, newer));
    OK(tb_world_spawn(world, new_def, &shape, NULL));
    ((uint8_t *)new_def)[newer - 1] = 1;
    FAILS(tb_world_spawn(world, new_def, &shape, NULL), TB_ERROR_VERSION, "too old");

    tb_free(old_def, older);
    tb_free(new_def, newer);
    tb_free(old_info, sizeof(tb_vec2));
}

static void snapshots_and_bytes_bring_a_state_back(tb_world *world) {
    tb_world *other = new_space();
    tb_snapshot *snapshot;
    tb_body_id ball = spawn_ball(world);
    uint64_t saved = checksum(world), sum;
    OK(tb_snapshot_new(world, &snapshot));
    FAILS(tb_world_restore(world, snapshot), TB_ERROR_INVALID, "nothing has been saved");
    OK(tb_world_save(world, snapshot));
    step(world, 5);
    OK(tb_snapshot_checksum(snapshot, &sum));
    EXPECT(sum == saved && checksum(world) != saved);

    OK(tb_world_write_bytes(world, bytes, sizeof bytes, &count));
    FAILS(tb_world_load_bytes(other, bytes, count - 1), TB_ERROR_DAMAGED, "damaged");
    OK(tb_world_load_bytes(other, bytes, count));
    EXPECT(checksum(other) == checksum(world));
    OK(tb_world_restore(world, snapshot));
    OK(tb_snapshot_write_bytes(snapshot, bytes, sizeof bytes, &count));
    OK(tb_world_load_bytes(other, bytes, count));
    EXPECT(checksum(world) == saved && checksum(other) == saved);

    OK(tb_world_diff(world, world, text, sizeof text, &count));
    EXPECT(count == 1);
    OK(tb_body_set_tag(other, ball, 12));
    OK(tb_world_diff(world, other, text, sizeof text, &count));
    EXPECT(strstr(text, "tag: 0 vs 12\n") && strchr(text, '\n')[1] == 0);
    OK(tb_snapshot_free(snapshot));
    OK(tb_world_free(other));
}

static void play(tb_world *world, tb_timeline *timeline, const char *state, const char *event) {
    step(world, 1);
    if (event) {
        OK(tb_timeline_emit(timeline, (uint64_t)event[0], event, strlen(event)));
    }
    OK(tb_timeline_advance(timeline, state, strlen(state)));
}

static int next_report_is(tb_timeline *timeline, tb_event_status status, const char *event) {
    tb_event_report report;
    OK(tb_timeline_poll_event(timeline, &report));
    return report.status == status && report.length == strlen(event) && !memcmp(report.bytes, event, report.length);
}

static void a_rollback_restores_both_states_and_reports_each_event_once(tb_world *world) {
    tb_body_id ball = spawn_ball(world);
    tb_timeline *timeline;
    tb_timeline_info info;
    tb_event_report report;
    DEFINE(tb_timeline_settings, settings);
    settings.window = 6;
    OK(tb_timeline_new(world, &settings, NULL, 0, &timeline));
    play(world, timeline, "one", NULL);
    play(world, timeline, "second", "bang");
    play(world, timeline, "3", "whiff");
    EXPECT(next_report_is(timeline, TB_EVENT_STATUS_PREDICTED, "bang"));
    EXPECT(next_report_is(timeline, TB_EVENT_STATUS_PREDICTED, "whiff"));

    OK(tb_timeline_rewind(timeline, 1));
    OK(tb_timeline_state(timeline, 1, text, sizeof text, &count));
    EXPECT(count == 3 && !memcmp(text, "one", 3));
    NEAR(body_info(world, ball).position.x, 1, 1e-4);
    for (int frame = 1; frame < 6; frame++) {
        play(world, timeline, "later", frame == 2 ? "boom" : NULL);
    }
    FAILS(tb_timeline_advance(timeline, NULL, 0), TB_ERROR_FULL, "confirm some");
    FAILS(tb_timeline_emit(timeline, 1, bytes, TB_MAX_EVENT_BYTES + 1), TB_ERROR_OUT_OF_RANGE, "event length 65");
    OK(tb_timeline_confirm(timeline, 6));
    FAILS(tb_timeline_rewind(timeline, 5), TB_ERROR_OUT_OF_RANGE, "rewind");
    FAILS(tb_timeline_state(timeline, 7, text, sizeof text, &count), TB_ERROR_OUT_OF_RANGE, "frame 7 is not held");
    EXPECT(next_report_is(timeline, TB_EVENT_STATUS_CANCELLED, "whiff"));
    EXPECT(next_report_is(timeline, TB_EVENT_STATUS_CONFIRMED, "boom"));
    EXPECT(tb_timeline_poll_event(timeline, &report) == TB_NONE);
    OK(tb_timeline_get_info(timeline, &info, sizeof info));
    EXPECT(info.frame == 6 && info.confirmed == 6 && info.oldest == 0 && info.window == 6);
    OK(tb_timeline_free(timeline));
}

static void a_joiner_takes_a_frame_and_a_desync_is_traced_to_a_byte(tb_world *world) {
    tb_world *other = new_space();
    tb_timeline *ours, *theirs;
    uint64_t sums[2];
    spawn_ball(world);
    OK(tb_timeline_new(world, NULL, "", 0, &ours));
    OK(tb_timeline_new(other, NULL, "", 0, &theirs));
    play(world, ours, "abc", NULL);
    OK(tb_timeline_write_bytes(ours, 1, bytes, sizeof bytes, &count));
    for (size_t index = 0; index < count; index++) {
        bytes[index] ^= 1;
        FAILS(tb_timeline_replace(theirs, bytes, count), TB_ERROR_DAMAGED, "altered");
        bytes[index] ^= 1;
    }
    bytes[4]++;
    FAILS(tb_timeline_replace(theirs, bytes, count), TB_ERROR_VERSION, "format version 2");
    bytes[4]--;
    OK(tb_timeline_replace(theirs, bytes, count));
    play(world, ours, "abc", NULL);
    play(other, theirs, "aBc", NULL);
    for (uint32_t frame = 1; frame <= 2; frame++) {
        OK(tb_timeline_checksum(ours, frame, &sums[0]));
        OK(tb_timeline_checksum(theirs, frame, &sums[1]));
        EXPECT((sums[0] == sums[1]) == (frame == 1));
    }
    OK(tb_timeline_write_bytes(theirs, 2, bytes, sizeof bytes, &count));
    OK(tb_timeline_diff(ours, bytes, count, text, sizeof text, &count));
    EXPECT(!strcmp(text, "state[1]: 98 vs 66\n"));

    /* A timeline outlives its world's handle. */
    OK(tb_world_free(other));
    OK(tb_timeline_rewind(theirs, 1));
    OK(tb_timeline_free(theirs));
    OK(tb_timeline_free(ours));
}

int main(void) {
    void (*tests[])(tb_world *) = {
        mistakes_give_a_code_and_a_message,
        hosts_with_older_and_newer_headers_are_served,
        snapshots_and_bytes_bring_a_state_back,
        a_rollback_restores_both_states_and_reports_each_event_once,
        a_joiner_takes_a_frame_and_a_desync_is_traced_to_a_byte,
    };
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        tb_world *world = new_space();
        tests[index](world);
        OK(tb_world_free(world));
    }
    return 0;
}
