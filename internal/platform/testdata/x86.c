//! target = "x86"
//! isr = ["timer"]
#include "probe.h"

void timer(void) { HIT(1); }

int main(void)
{
    unsigned flags;
    if (!hits[1])
        __asm__ volatile("sti; hlt");
    __asm__ volatile("pushf; pop %0; cli" : "=r"(flags));
    PROBE(1);
    __asm__ volatile("push %0; popf" : : "r"(flags));
    PROBE(1); /* want assertion */
}
