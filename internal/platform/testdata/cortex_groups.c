//! target = "cortex-m4"
#include "cortex.h"
static volatile int grouped;

void USB_IRQHandler(void) { HIT(1); assert(__get_IPSR() == 83); }

void TIM_IRQHandler(void)
{
    if (grouped)
        PROBE(1);
    else
        PROBE(1); /* want assertion */
    assert(__get_IPSR() == 19);
}

int main(void)
{
    NVIC_SetPriority(USB_IRQn, 4);
    NVIC_SetPriority(TIM_IRQn, 5);
    NVIC_EnableIRQ(USB_IRQn);
    NVIC_EnableIRQ(TIM_IRQn);
    assert(__get_IPSR() == 0);
    REGISTER(0xE000ED0C) = 0x05FA0400;
    grouped = 1;
}
