void NVIC_EnableIRQ(int), NVIC_SetPriority(int, unsigned);
enum { SysTick_IRQn = -1, TIM2_IRQn = 28 };
#define __NVIC_PRIO_BITS 4
volatile char busy;
volatile unsigned position;
static void step(void) {
    if (busy) return;
    busy = 1;
    position += 2;
    busy = 0;
}
void SysTick_Handler(void) { step(); }
void TIM2_IRQHandler(void) { step(); }
void main(void) {
    NVIC_SetPriority(SysTick_IRQn, 3);
    NVIC_SetPriority(TIM2_IRQn, 2);
    *(volatile unsigned *)0xe000e010 = 7;
    NVIC_EnableIRQ(TIM2_IRQn);
    for (;;) {}
}
