//! target = "cortex-m3"
#include "probe.h"
#define NVIC_USART1_IRQ 37

void usart1_isr(void) { HIT(0); }
void helper_isr(void) { REACHED(); }

int main(void)
{
    PROBE(0);
    nvic_enable_irq(NVIC_USART1_IRQ);
    PROBE(0); /* want assertion */
    nvic_disable_irq(NVIC_USART1_IRQ);
    PROBE(0);
}
