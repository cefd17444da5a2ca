/* The sieve of _search.pyx in AVX2 and NEON, where one byte shuffle makes 32 or 16 look-ups. */
#ifndef MARKOVPAT_SIEVE_H
#define MARKOVPAT_SIEVE_H

#include "cpu.h"

#if MARKOVPAT_X86
#define sieve_has_vectors() markovpat_has_avx2()

MARKOVPAT_AVX2 static inline __m256i sieve_load(const uint8_t *bytes) {
    return _mm256_loadu_si256((const __m256i *)bytes);
}

MARKOVPAT_AVX2 static inline __m256i sieve_add(__m256i sums, __m256i table, const uint8_t *symbols) {
    return _mm256_adds_epu8(sums, _mm256_shuffle_epi8(table, sieve_load(symbols)));
}

/* A bit for each byte that has reached 255. */
MARKOVPAT_AVX2 static inline uint64_t sieve_saturated(__m256i sums) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(sums, _mm256_set1_epi8(-1)));
}

static inline int sieve_list(uint64_t rejected, int first, int32_t *survivors, int found) {
    for (uint64_t kept = ~rejected; kept; kept &= kept - 1)
        survivors[found++] = first + markovpat_lowest_bit(kept);
    return found;
}

/* As `sieve_plainly`. Windows are taken 128 at a time, so the arrays must be padded to that. */
MARKOVPAT_AVX2 static int sieve_in_vectors(
    const uint8_t *symbols, const uint8_t *breaks, int windows,
    const uint8_t *tables, int steps, int stride, int32_t *survivors
) {
    int found = 0;
    for (int first = 0; first < windows; first += 128) {
        const uint8_t *next = symbols + first;
        /* Four sums share each load of a table. */
        __m256i a = sieve_load(breaks + first), b = sieve_load(breaks + first + 32);
        __m256i c = sieve_load(breaks + first + 64), d = sieve_load(breaks + first + 96);
        for (int step = 0; step < steps; step++, next += stride) {
            __m128i half = _mm_loadu_si128((const __m128i *)(tables + 16 * step));
            __m256i table = _mm256_broadcastsi128_si256(half);
            a = sieve_add(a, table, next);
            b = sieve_add(b, table, next + 32);
            c = sieve_add(c, table, next + 64);
            d = sieve_add(d, table, next + 96);
        }
        __m256i least = _mm256_min_epu8(_mm256_min_epu8(a, b), _mm256_min_epu8(c, d));
        if (sieve_saturated(least) == 0xFFFFFFFFu) continue;
        found = sieve_list(sieve_saturated(a) | sieve_saturated(b) << 32, first, survivors, found);
        found = sieve_list(sieve_saturated(c) | sieve_saturated(d) << 32, first + 64, survivors, found);
    }
    return found;
}

#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define sieve_has_vectors() 1

static int sieve_in_vectors(
    const uint8_t *symbols, const uint8_t *breaks, int windows,
    const uint8_t *tables, int steps, int stride, int32_t *survivors
) {
    int found = 0;
    for (int first = 0; first < windows; first += 64) {
        const uint8_t *next = symbols + first;
        uint8x16_t a = vld1q_u8(breaks + first), b = vld1q_u8(breaks + first + 16);
        uint8x16_t c = vld1q_u8(breaks + first + 32), d = vld1q_u8(breaks + first + 48);
        for (int step = 0; step < steps; step++, next += stride) {
            uint8x16_t table = vld1q_u8(tables + 16 * step);
            a = vqaddq_u8(a, vqtbl1q_u8(table, vld1q_u8(next)));
            b = vqaddq_u8(b, vqtbl1q_u8(table, vld1q_u8(next + 16)));
            c = vqaddq_u8(c, vqtbl1q_u8(table, vld1q_u8(next + 32)));
            d = vqaddq_u8(d, vqtbl1q_u8(table, vld1q_u8(next + 48)));
        }
        if (vminvq_u8(vminq_u8(vminq_u8(a, b), vminq_u8(c, d))) == 255) continue;
        uint8_t sums[64];
        vst1q_u8(sums, a), vst1q_u8(sums + 16, b), vst1q_u8(sums + 32, c), vst1q_u8(sums + 48, d);
        for (int index = 0; index < 64; index++)
            if (sums[index] < 255) survivors[found++] = first + index;
    }
    return found;
}

#else
#define sieve_has_vectors() 0
#define sieve_in_vectors(symbols, breaks, windows, tables, steps, stride, survivors) 0
#endif

#endif
