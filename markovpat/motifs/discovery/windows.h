/* The loops over all windows of a sequence, in AVX2 and in portable C.
 *
 * Scores come in groups of LANES positions: a group for the forward strand and then, if there are
 * two strands, one for the reverse. Both paths do the same arithmetic in the same order, so a seed
 * gives the same chain on every CPU.
 */
#ifndef MARKOVPAT_WINDOWS_H
#define MARKOVPAT_WINDOWS_H

#include <string.h>

#include "cpu.h"

#define LANES 8
#define NO_WINDOW (-1e30f)
#define COST_UNIT (1.0f / 65536)
#define LOG2_E 1.44269504f
#define LOWEST_POWER (-100.0f) /* Weights below 2^-100 of the best count as 0. */
#define ROUNDER 12582912.0f    /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */

/* The terms of 2^x for x within 1/2 of 0, good to 3e-6. */
static const float POWER_TERMS[5] = {0.0095701f, 0.0559179f, 0.2402474f, 0.6931218f, 0.9999993f};

typedef struct {
    const uint8_t *letters;    /* Readable for LANES + width bytes past the last window. */
    const uint16_t *room;      /* How many usable letters start at each position. */
    const uint32_t *cost_sums; /* Running sums of -log background probability, modulo 2^32. */
    const float *table;        /* Log probabilities, by strand, column and letter. */
    int64_t count;
    int width, size, strands;
} Stretch;

static inline float score_portably(Stretch text, float *scores) {
    float top = NO_WINDOW;
    for (int64_t first = 0; first < text.count; first += LANES) {
        const float *column = text.table;
        for (int strand = 0; strand < text.strands; strand++, scores += LANES) {
            float sums[LANES];
            for (int lane = 0; lane < LANES; lane++) {
                const uint32_t *costs = text.cost_sums + first + lane;
                sums[lane] = (float)(int32_t)(costs[text.width] - costs[0]) * COST_UNIT;
            }
            for (int offset = 0; offset < text.width; offset++, column += text.size)
                for (int lane = 0; lane < LANES; lane++)
                    sums[lane] += column[text.letters[first + offset + lane]];
            for (int lane = 0; lane < LANES; lane++) {
                int fits = first + lane < text.count && text.room[first + lane] >= text.width;
                scores[lane] = fits ? sums[lane] : NO_WINDOW;
                top = scores[lane] > top ? scores[lane] : top;
            }
        }
    }
    return top;
}

static inline void weigh_portably(float *scores, int64_t count, float top, double *totals) {
    for (int lane = 0; lane < LANES; lane++) totals[lane] = 0;
    for (; count > 0; count -= LANES, scores += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            float power = (scores[lane] - top) * LOG2_E, rounded = power + ROUNDER;
            float rest = power - (rounded - ROUNDER), weight = POWER_TERMS[0];
            uint32_t bits, exponent;
            for (int term = 1; term < 5; term++) weight = weight * rest + POWER_TERMS[term];
            memcpy(&bits, &weight, 4);
            memcpy(&exponent, &rounded, 4);
            bits = (bits + (exponent << 23)) & (0u - (power > LOWEST_POWER));
            memcpy(scores + lane, &bits, 4);
            totals[lane] += scores[lane];
        }
}

static inline int64_t select_portably(const float *scores, int64_t count, float least,
                                      int32_t *chosen) {
    int64_t found = 0;
    for (int64_t index = 0; index < count; index++)
        if (scores[index] >= least) chosen[found++] = (int32_t)index;
    return found;
}

#if MARKOVPAT_X86
/* Four letters only: a column of the table fits one permutation. */
MARKOVPAT_AVX2 static inline __m256 look_up(const float *column, __m256i letters) {
    return _mm256_permutevar_ps(_mm256_broadcast_ps((const __m128 *)column), letters);
}

MARKOVPAT_AVX2 static inline float score_avx2(Stretch text, float *scores) {
    const __m256 none = _mm256_set1_ps(NO_WINDOW);
    const float *reverse_table = text.table + 4 * text.width;
    __m256i left = _mm256_sub_epi32(_mm256_set1_epi32((int32_t)text.count),
                                    _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    __m256 top = none;
    for (int64_t first = 0; first < text.count; first += LANES, scores += LANES * text.strands) {
        __m256i costs = _mm256_sub_epi32(
            _mm256_loadu_si256((const __m256i *)(text.cost_sums + first + text.width)),
            _mm256_loadu_si256((const __m256i *)(text.cost_sums + first)));
        __m256 forward = _mm256_mul_ps(_mm256_cvtepi32_ps(costs), _mm256_set1_ps(COST_UNIT));
        __m256 reverse = forward;
        for (int offset = 0; offset < text.width; offset++) {
            __m256i letters = _mm256_cvtepu8_epi32(
                _mm_loadl_epi64((const __m128i *)(text.letters + first + offset)));
            forward = _mm256_add_ps(forward, look_up(text.table + 4 * offset, letters));
            if (text.strands == 2)
                reverse = _mm256_add_ps(reverse, look_up(reverse_table + 4 * offset, letters));
        }
        __m256i room = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)(text.room + first)));
        __m256 fits = _mm256_castsi256_ps(
            _mm256_and_si256(_mm256_cmpgt_epi32(room, _mm256_set1_epi32(text.width - 1)),
                             _mm256_cmpgt_epi32(left, _mm256_setzero_si256())));
        left = _mm256_sub_epi32(left, _mm256_set1_epi32(LANES));
        forward = _mm256_blendv_ps(none, forward, fits);
        _mm256_storeu_ps(scores, forward);
        top = _mm256_max_ps(top, forward);
        if (text.strands == 2) {
            reverse = _mm256_blendv_ps(none, reverse, fits);
            _mm256_storeu_ps(scores + LANES, reverse);
            top = _mm256_max_ps(top, reverse);
        }
    }
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(top), _mm256_extractf128_ps(top, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_shuffle_ps(half, half, 1)));
}

MARKOVPAT_AVX2 static inline void weigh_avx2(float *scores, int64_t count, float top, double *totals) {
    const __m256 rounder = _mm256_set1_ps(ROUNDER);
    __m256d low = _mm256_setzero_pd(), high = low;
    for (; count > 0; count -= LANES, scores += LANES) {
        __m256 power = _mm256_mul_ps(_mm256_sub_ps(_mm256_loadu_ps(scores), _mm256_set1_ps(top)),
                                     _mm256_set1_ps(LOG2_E));
        __m256 rounded = _mm256_add_ps(power, rounder);
        __m256 rest = _mm256_sub_ps(power, _mm256_sub_ps(rounded, rounder));
        __m256 weight = _mm256_set1_ps(POWER_TERMS[0]);
        for (int term = 1; term < 5; term++)
            weight = _mm256_add_ps(_mm256_mul_ps(weight, rest), _mm256_set1_ps(POWER_TERMS[term]));
        __m256i bits = _mm256_add_epi32(_mm256_castps_si256(weight),
                                        _mm256_slli_epi32(_mm256_castps_si256(rounded), 23));
        weight = _mm256_and_ps(_mm256_castsi256_ps(bits),
                               _mm256_cmp_ps(power, _mm256_set1_ps(LOWEST_POWER), _CMP_GT_OQ));
        _mm256_storeu_ps(scores, weight);
        low = _mm256_add_pd(low, _mm256_cvtps_pd(_mm256_castps256_ps128(weight)));
        high = _mm256_add_pd(high, _mm256_cvtps_pd(_mm256_extractf128_ps(weight, 1)));
    }
    _mm256_storeu_pd(totals, low);
    _mm256_storeu_pd(totals + 4, high);
}

MARKOVPAT_AVX2 static inline int64_t select_avx2(const float *scores, int64_t count, float least,
                                          int32_t *chosen) {
    int64_t found = 0;
    for (int64_t first = 0; first < count; first += LANES) {
        uint64_t mask = (uint64_t)_mm256_movemask_ps(
            _mm256_cmp_ps(_mm256_loadu_ps(scores + first), _mm256_set1_ps(least), _CMP_GE_OQ));
        for (; mask; mask &= mask - 1) chosen[found++] = (int32_t)first + markovpat_lowest_bit(mask);
    }
    return found;
}
#else
#define score_avx2 score_portably
#define weigh_avx2 weigh_portably
#define select_avx2 select_portably
#endif

#endif
