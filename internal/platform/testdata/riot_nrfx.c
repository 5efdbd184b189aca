//! target = "cortex-m4"
#include "probe.h"
enum { RNG_IRQn = 13 };

void RNG_IRQHandler(void) { assert(irq_is_in()); HIT(1); }

int main(void)
{
    PROBE(1);
    NRFX_IRQ_ENABLE(RNG_IRQn);
    unsigned state = irq_disable();
    NRFX_CRITICAL_SECTION_ENTER();
    NRFX_CRITICAL_SECTION_EXIT();
    PROBE(1);
    irq_restore(state);
    PROBE(1); /* want assertion */
    NRFX_CRITICAL_SECTION_ENTER();
    PROBE(1);
    NRFX_CRITICAL_SECTION_EXIT();
    PROBE(1); /* want assertion */
}
