/* Runs the output of irqcheck seqz on random inputs, and prints each defect that happens once. */
#include <stdio.h>

static unsigned long long state = 88172645463325252ull;

unsigned long long __VERIFIER_nondet_ulonglong(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

#define DEFECT(what, happens) do { static int seen; if ((happens) && !seen) { seen = 1; puts(what); } } while (0)
#define main run_once
#include "sequential.c"
#undef main

int main(void)
{
    for (int i = 0; i < 50000; i++)
        run_once();
    return 0;
}
