# The random numbers of every kernel: xoshiro256++ (Blackman and Vigna, 2021).
# A generator starts from the four words that markovpat.seeds.seed_words gives. Keep it in a local
# variable while looping, so that its state stays in registers.

from libc.stdint cimport uint32_t, uint64_t


cdef struct Random:
    uint64_t first, second, third, fourth


cdef inline Random load_random(const uint64_t* words) noexcept nogil:
    cdef Random random
    random.first, random.second = words[0], words[1]
    random.third, random.fourth = words[2], words[3]
    return random


cdef inline void store_random(const Random* random, uint64_t* words) noexcept nogil:
    """Save the state, so that a later call of the kernel continues the same stream."""
    words[0], words[1] = random.first, random.second
    words[2], words[3] = random.third, random.fourth


cdef inline uint64_t _rotate_left(uint64_t bits, int places) noexcept nogil:
    return bits << places | bits >> (64 - places)


cdef inline uint64_t random_bits(Random* random) noexcept nogil:
    """64 random bits."""
    cdef uint64_t bits = _rotate_left(random.first + random.fourth, 23) + random.first
    cdef uint64_t shifted = random.second << 17
    random.third ^= random.first
    random.fourth ^= random.second
    random.second ^= random.third
    random.first ^= random.fourth
    random.third ^= shifted
    random.fourth = _rotate_left(random.fourth, 45)
    return bits


cdef inline double random_uniform(Random* random) noexcept nogil:
    """A multiple of 2**-53 in [0, 1)."""
    return <double>(random_bits(random) >> 11) * (1.0 / 9007199254740992.0)


cdef inline uint32_t random_below(Random* random, uint32_t bound) noexcept nogil:
    """An integer in [0, bound), each with a chance within 2**-32 of 1 / bound."""
    return <uint32_t>((random_bits(random) >> 32) * bound >> 32)
