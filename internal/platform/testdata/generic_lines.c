//! isr = ["one:1:1", "two:2:7", "other"]
//! irqs-at-start = "off"
#include "probe.h"
void enable_isr(int), disable_isr(int);
volatile int line = 7;

void one(void) { HIT(1); }
void two(void) { HIT(2); }
void other(void) { HIT(3); }

int main(void)
{
    PROBE(1);
    enable_isr(1);
    PROBE(1); /* want assertion */
    PROBE(2);
    PROBE(3);
    enable_isr(line);
    PROBE(2); /* want assertion */
    disable_isr(line);
    PROBE(2);
    enable_isr(40);
    disable_isr(40);
    PROBE(3); /* want assertion */
    disable_isr(-1);
    PROBE(1);
    PROBE(3);
    enable_isr(-1);
    PROBE(2); /* want assertion */
}
