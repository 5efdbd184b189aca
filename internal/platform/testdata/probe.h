#include <assert.h>

/* Fails if and only if a handler or task that calls HIT(n) can run at this point. */
#define PROBE(n) do { hits[n] = 0; assert(!hits[n]); } while (0)
#define HIT(n) (hits[n] = 1)
#define REACHED() assert(!reached)

static volatile unsigned char hits[4], reached = 1;
