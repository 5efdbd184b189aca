//! target = "cortex-m3"
#include "cortex.h"

typedef struct { uint8_t line, NVIC_IRQChannelPreemptionPriority, sub; enum { DISABLE, ENABLE } command; } request;

void TIM_IRQHandler(void) { HIT(0); PROBE(1); /* want assertion */ }
void USB_IRQHandler(void) { HIT(1); PROBE(0); }

int main(void)
{
    REGISTER(0xE000ED0C) = 0x05FA0500;
    NVIC_Init(&(request){TIM_IRQn, 2, 1, ENABLE});
    NVIC_Init(&(request){USB_IRQn, 1, 3, ENABLE});
    assert(NVIC_GetPriority(TIM_IRQn) == 9);
    NVIC_Init(&(request){TIM_IRQn, 0, 0, DISABLE});
    PROBE(0);
}
