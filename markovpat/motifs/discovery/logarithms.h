/* Logarithms of many floats, in a loop that every compiler vectorises; libm's logf is a call. */
#ifndef MARKOVPAT_LOGARITHMS_H
#define MARKOVPAT_LOGARITHMS_H

#include <stdint.h>
#include <string.h>

/* Replace each positive, normal value by its natural logarithm, good to 2e-6. */
static inline void take_logarithms(float *values, int64_t count) {
    const int32_t root_half = 0x3f3504f3;
    for (int64_t index = 0; index < count; index++) {
        int32_t bits;
        float near_one;
        memcpy(&bits, values + index, 4);
        int32_t exponent = (int32_t)((uint32_t)(bits + (0x3f800000 - root_half)) >> 23) - 127;
        bits -= exponent * (1 << 23);
        memcpy(&near_one, &bits, 4);
        float ratio = (near_one - 1) / (near_one + 1), square = ratio * ratio;
        values[index] =
            (float)exponent * 0.69314718f + ratio * (2 + square * (0.6666f + square * 0.4106f));
    }
}

#endif
