//! target = "cortex-m3"
#include "cortex.h"
static volatile uint32_t count, arrivals;

void TIM_IRQHandler(void) { count++, arrivals++; }

int main(void)
{
    uint32_t value, failed;
    NVIC_EnableIRQ(TIM_IRQn);
    do {
        __asm__ volatile("ldrex %0, %1" : "=r"(value) : "Q"(count));
        __asm__ volatile("strex %0, %2, %1" : "=&r"(failed), "=Q"(count) : "r"(value + 1));
        assert(!failed); /* want assertion */
    } while (failed);
    NVIC_DisableIRQ(TIM_IRQn);
    assert(count == arrivals + 1);
    __asm__("rbit %0, %1" : "=r"(value) : "r"(0x12345678));
    assert(value == 0x1E6A2C48);
    __asm__ volatile("svc 0"); /* want unsupported */
}
