/* Which of our instruction sets this CPU and its operating system can run. */
#ifndef FUZZYEXT_CPU_H
#define FUZZYEXT_CPU_H

#if defined(__aarch64__) || defined(_M_ARM64)
#define cpu_has_neon() 1
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0
#if defined(__APPLE__)
#define cpu_has_dot_product() 1
#elif defined(__linux__)
#include <sys/auxv.h>
#define cpu_has_dot_product() (getauxval(AT_HWCAP) >> 20 & 1) /* HWCAP_ASIMDDP */
#elif defined(_WIN32)
#include <windows.h>
#define cpu_has_dot_product() IsProcessorFeaturePresent(43) /* PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE */
#else
#define cpu_has_dot_product() 0
#endif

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
static int cpu_has_dot_product(void) { /* AVX-VNNI */
    int id[4];
    if (!cpu_has_avx2()) return 0;
    __cpuidex(id, 7, 1);
    return id[0] >> 4 & 1;
}

#else
#include <cpuid.h>
#define cpu_has_neon() 0
#define cpu_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define cpu_has_avx512()                                                          \
    (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&  \
     __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") && \
     __builtin_cpu_supports("avx512vnni"))
static int cpu_has_dot_product(void) { /* AVX-VNNI, which older compilers cannot ask for by name */
    unsigned eax, ebx, ecx, edx;
    return cpu_has_avx2() && __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && eax >> 4 & 1;
}
#endif

#endif
