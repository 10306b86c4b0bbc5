/* Tells AddressSanitizer that padding is out of bounds. It does nothing in other builds. */
#ifndef FUZZYEXT_POISON_H
#define FUZZYEXT_POISON_H

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define poison __asan_poison_memory_region
#else
#define poison(start, size) ((void)0)
#endif

#endif
