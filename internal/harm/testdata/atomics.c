#include <stdatomic.h>
atomic_char credits;
volatile char out;
void isr(void) { atomic_store(&credits, 0); }
void main(void) {
#if BROKEN == 1 /* two atomic accesses are not an atomic update */
    atomic_store(&credits, atomic_load(&credits) + 1);
#elif BROKEN == 2 /* the test is stale by the time of the update */
    atomic_store(&credits, 1);
    if (atomic_load(&credits) > 0) atomic_fetch_sub(&credits, 1);
#else
    out = atomic_exchange(&credits, 1);
    atomic_fetch_add(&credits, 3);
#endif
}
