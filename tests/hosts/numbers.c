/* Functions of numbers, against the C library's and against geometry, and the generator's shuffles and picks. */

#include "check.h"

#define PI 3.14159265358979323846

static int is_at(tb_vec2 vector, double x, double y) {
    return vector.x == TB_FX(x) && vector.y == TB_FX(y);
}

static void functions_match_the_c_library(void) {
    for (int sixteenths = -80; sixteenths <= 80; sixteenths++) {
        double x = sixteenths / 16.0;
        tb_fx value = TB_FX(x);
        NEAR(tb_fx_floor(value), floor(x), 0);
        NEAR(tb_fx_ceil(value), ceil(x), 0);
        NEAR(tb_fx_fract(value), fmod(x, 1), 0);
        NEAR(tb_fx_rem(value, TB_FX(1.5)), fmod(x, 1.5), 0);
        NEAR(tb_fx_rem_euclid(value, TB_FX(1.5)), fmod(x + 6, 1.5), 0);
        NEAR(tb_fx_exp(value), exp(x), 1.2e-10);
        NEAR(tb_fx_ln(value + TB_FX(6)), log(x + 6), 1.2e-10);
        NEAR(tb_fx_pow(TB_FX(2.5), value), pow(2.5, x), 1.2e-10);
        NEAR(tb_angle_tan((tb_angle)(value / 32)), tan(x * PI / 16), 1.4e-10);
        NEAR(tb_angle_to_radians(tb_fx_asin(value / 8)), asin(x / 8), 1e-9);
        NEAR(tb_angle_to_radians(tb_fx_acos(value / 8)), acos(x / 8), 1e-9);
    }
    EXPECT(tb_fx_ln(0) == -INT64_MAX && tb_fx_exp(INT64_MAX) == INT64_MAX && tb_fx_rem(INT64_MIN, -1) == 0);
}

static void things_move_and_bounce(void) {
    EXPECT(tb_fx_move_towards(TB_FX(1), TB_FX(-9), TB_FX(3)) == TB_FX(-2));
    NEAR(tb_angle_to_radians(tb_angle_move_towards(0, tb_angle_from_degrees(TB_FX(270)), TB_FX(1))), -1, 1e-9);
    EXPECT(is_at(tb_vec2_move_towards(vec2(1, 1), vec2(7, 9), TB_FX(5)), 4, 5));
    EXPECT(is_at(tb_vec2_project(vec2(3, -4), vec2(0, 2)), 0, -4));
    EXPECT(is_at(tb_vec2_reflect(vec2(3, -4), vec2(0, 2)), 3, 4));
}

/* A quarter of the way along, each curve has a value of its own, so a constant that names the wrong one shows. */
static void each_ease_is_the_one_named(void) {
    const double back = 1.70158, wide_back = back * 1.525;
    const double expected[] = {
        0.25, 5 / 32.0,
        pow(0.25, 2), 1 - pow(0.75, 2), pow(0.5, 2) / 2,
        pow(0.25, 3), 1 - pow(0.75, 3), pow(0.5, 3) / 2,
        pow(0.25, 4), 1 - pow(0.75, 4), pow(0.5, 4) / 2,
        pow(0.25, 5), 1 - pow(0.75, 5), pow(0.5, 5) / 2,
        1 - cos(PI / 8), sin(PI / 8), (1 - cos(PI / 4)) / 2,
        pow(2, -7.5), 1 - pow(2, -2.5), pow(2, -5) / 2,
        1 - sqrt(15) / 4, sqrt(7) / 4, (1 - sqrt(3) / 2) / 2,
        (1 - 3 * back) / 64, 1 - 9 * (3 - back) / 64, (1 - wide_back) / 16,
        -pow(2, -7.5), 1 - pow(2, -2.5) / 2, pow(2, -5) * cos(2 * PI / 9) / 2,
        7 / 256.0, 121 / 256.0, 15 / 128.0,
    };
    tb_fx value;
    for (tb_ease ease = TB_EASE_LINEAR; ease <= TB_EASE_BOUNCE_IN_OUT; ease++) {
        OK(tb_fx_ease(TB_FX(0.25), ease, &value));
        NEAR(value, expected[ease], 1e-8);
    }
    FAILS(tb_fx_ease(0, 999, &value), TB_ERROR_INVALID, "tb_ease");
    EXPECT(tb_fx_smoothstep(TB_FX(2), TB_FX(1), TB_FX(5)) == TB_FX(5 / 32.0));
}

/* SplitMix64's published output for this seed is 0.350, 0.174, 0.532, 0.249 and 0.890 of 2^64. */
static void shuffles_and_picks_follow_the_published_sequence(void) {
    tb_rng rng = {1234567};
    char words[5][3] = {"aA", "bB", "cC", "dD", "eE"};
    const tb_fx weights[] = {TB_FX(8), TB_FX(-3), TB_FX(1), TB_FX(1)};
    uint32_t index;

    /* None of these draws. */
    FAILS(tb_rng_shuffle(&rng, words, sizeof words, 4), TB_ERROR_INVALID, "whole number of items");
    FAILS(tb_rng_shuffle(&rng, words, sizeof words, 0), TB_ERROR_INVALID, "whole number of items");
    FAILS(tb_rng_shuffle(&rng, NULL, 4, 1), TB_ERROR_NULL, "array");
    FAILS(tb_rng_pick_weighted(&rng, weights, 4, NULL), TB_ERROR_NULL, "result");
    OK(tb_rng_shuffle(&rng, NULL, 0, 1));
    EXPECT(tb_rng_pick_weighted(&rng, weights + 1, 1, &index) == TB_NONE);

    /* Places 4, 3, 2 and 1 swap with 1, 0, 1 and 0. Then 0.890 falls in the share from 0.8 to 0.9. */
    OK(tb_rng_shuffle(&rng, words, sizeof words, sizeof words[0]));
    EXPECT(memcmp(words, "cC\0dD\0eE\0aA\0bB", sizeof words) == 0);
    OK(tb_rng_pick_weighted(&rng, weights, 4, &index));
    EXPECT(index == 2);
}

int main(void) {
    functions_match_the_c_library();
    things_move_and_bounce();
    each_ease_is_the_one_named();
    shuffles_and_picks_follow_the_published_sequence();
    return 0;
}
