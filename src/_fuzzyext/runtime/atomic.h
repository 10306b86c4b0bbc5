/* Relaxed atomics on 64-bit words. Starting and joining threads orders everything else. */
#ifndef FUZZYEXT_ATOMIC_H
#define FUZZYEXT_ATOMIC_H
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
#define atomic_read(p) (*(volatile const int64_t *)(p))
#define atomic_add(p, amount) _InterlockedExchangeAdd64(p, amount)
#define atomic_replace(p, old, value) (_InterlockedCompareExchange64(p, value, old) == (old))
#else
#define atomic_read(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define atomic_add(p, amount) __atomic_fetch_add(p, amount, __ATOMIC_RELAXED)
#define atomic_replace(p, old, value) __sync_bool_compare_and_swap(p, old, value)
#endif

#endif
