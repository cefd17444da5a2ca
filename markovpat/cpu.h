/* Choosing vector code at run time, so that one wheel runs on every CPU.
 *
 * Put AVX2 functions under `#if MARKOVPAT_X86`, mark each with MARKOVPAT_AVX2, and call them only
 * where markovpat_has_avx2() is true. The test asks the CPU directly, because target_clones and
 * __builtin_cpu_supports need run-time support that musl, macOS or MSVC lack.
 */
#ifndef MARKOVPAT_CPU_H
#define MARKOVPAT_CPU_H

#include <stdint.h>

#if defined(_MSC_VER)
#include <intrin.h>
#endif

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define MARKOVPAT_X86 1
#include <immintrin.h>

#if defined(__GNUC__) || defined(__clang__)
#include <cpuid.h>
#define MARKOVPAT_AVX2 __attribute__((target("avx2")))

static inline void markovpat_cpuid(int leaf, int registers[4]) {
    __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
}

static inline uint32_t markovpat_saved_registers(void) {
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#else
#define MARKOVPAT_AVX2 /* MSVC accepts the intrinsics in any function. */

static inline void markovpat_cpuid(int leaf, int registers[4]) { __cpuidex(registers, leaf, 0); }

static inline uint32_t markovpat_saved_registers(void) { return (uint32_t)_xgetbv(0); }
#endif

/* Virtual machines trap cpuid, which takes microseconds: ask once, when the module loads. */
static inline int markovpat_has_avx2(void) {
    const int osxsave_and_avx = 3 << 27, xmm_and_ymm = 6, avx2 = 1 << 5;
    int registers[4];
    markovpat_cpuid(0, registers);
    if (registers[0] < 7) return 0;
    markovpat_cpuid(1, registers);
    if ((registers[2] & osxsave_and_avx) != osxsave_and_avx) return 0;
    if ((int)(markovpat_saved_registers() & xmm_and_ymm) != xmm_and_ymm) return 0;
    markovpat_cpuid(7, registers);
    return (registers[1] & avx2) != 0;
}

#else
#define MARKOVPAT_X86 0

static inline int markovpat_has_avx2(void) { return 0; }
#endif

/* The index of the lowest set bit of a mask, which must not be 0. */
static inline int markovpat_lowest_bit(uint64_t mask) {
#if defined(_MSC_VER)
    unsigned long index;
    _BitScanForward64(&index, mask);
    return (int)index;
#else
    return __builtin_ctzll(mask);
#endif
}

#endif
