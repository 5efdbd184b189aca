//! isr = ["low:1:1", "high:2:2"]
//! mask-fn = ["lock=2", "lock_all"]
//! unmask-fn = ["unlock=2", "unlock_all"]
#include "probe.h"
static void lock(void) { __asm__("not modelled"); }
void unlock(void), lock_all(void), unlock_all(void);

void low(void) { HIT(1); PROBE(2); /* want assertion */ }
void high(void) { HIT(2); }

int main(void)
{
    lock_all();
    PROBE(1);
    unlock_all();
    lock();
    PROBE(1); /* want assertion */
    lock();
    unlock();
    unlock(); /* want lock */
}
