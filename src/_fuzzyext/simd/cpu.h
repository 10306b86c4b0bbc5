/* Which of our instruction sets this CPU and its operating system can run. */
#ifndef FUZZYEXT_CPU_H
#define FUZZYEXT_CPU_H

#if defined(__aarch64__) || defined(_M_ARM64)
#define cpu_has_neon() 1
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0

#elif defined(_MSC_VER)
#include <intrin.h>
static int cpu_has(unsigned saved_state, unsigned ebx, unsigned ecx) {
    int id[4];
    __cpuid(id, 1);
    int has_xgetbv = id[2] >> 27 & 1, has_fma = id[2] >> 12 & 1;
    if (!has_xgetbv || !has_fma || (_xgetbv(0) & saved_state) != saved_state) return 0;
    __cpuidex(id, 7, 0);
    return (id[1] & ebx) == ebx && (id[2] & ecx) == ecx;
}
#define cpu_has_neon() 0
#define cpu_has_avx2() cpu_has(0x06, 1u << 5, 0)
#define cpu_has_avx512() cpu_has(0xe6, 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31, 1u << 11)

#else
#define cpu_has_neon() 0
#define cpu_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define cpu_has_avx512()                                                          \
    (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&  \
     __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && \
     __builtin_cpu_supports("avx512vnni"))
#endif

#endif
