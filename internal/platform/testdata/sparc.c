//! target = "sparc"
//! isr = ["low:4", "top:15"]
#include "probe.h"

void low(void) { HIT(1); }
void top(void) { HIT(2); }

int main(void)
{
    unsigned psr;
    int old = bcc_set_pil(3);
    PROBE(1); /* want assertion */
    bcc_set_pil(4);
    PROBE(1);
    __asm__ volatile("rd %%psr, %0" : "=r"(psr));
    __asm__ volatile("wr %0, %%psr; nop; nop; nop" : : "r"(psr | 0xF00));
    PROBE(2); /* want assertion */
    bcc_int_enable(old);
    PROBE(1); /* want assertion */
}
