/* A hint that memory is about to be written. Where there is no such hint, nothing is lost but speed. */
#if defined(__GNUC__)
#define markovpat_prefetch(address) __builtin_prefetch(address, 1)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define markovpat_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define markovpat_prefetch(address) ((void)(address))
#endif
