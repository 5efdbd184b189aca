//! target = "cortex-m3"
#include "cortex.h"

void USB_IRQHandler(void) { HIT(1); }
void SysTick_Handler(void) { HIT(2); }
void PendSV_Handler(void) { HIT(3); }
void HardFault_Handler(void) { REACHED(); }
void SVC_Handler(void) { REACHED(); }

int main(void)
{
    PROBE(1);
    REGISTER(0xE000E108) = 1 << 3;
    REGISTER(0xE000E108) = 1 << 4;
    PROBE(1); /* want assertion */
    __asm__ volatile("cpsid i");
    PROBE(1);
    __enable_irq();
    __disable_fault_irq();
    PROBE(1);
    __enable_fault_irq();
    NVIC_SetPriority(USB_IRQn, 5);
    __set_BASEPRI(0x60);
    PROBE(1); /* want assertion */
    __set_BASEPRI_MAX(0x50);
    __set_BASEPRI_MAX(0x70);
    PROBE(1);
    PROBE(2);
    SysTick_Config(100);
    PROBE(2);
    __set_BASEPRI(0);
    PROBE(2); /* want assertion */
    REGISTER(0xE000E188) = 1 << 3;
    PROBE(1);
    PROBE(3);
    hits[3] = 0;
    REGISTER(0xE000ED04) = 1 << 28;
    assert(!hits[3]); /* want assertion */
}
