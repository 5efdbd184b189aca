void NVIC_EnableIRQ(int), NVIC_SetPriority(int, unsigned), __disable_irq(void), __enable_irq(void);
enum { SysTick_IRQn = -1, I2C_IRQn = 5 };
#define __NVIC_PRIO_BITS 4
#define IDLE (*(volatile unsigned *)0x40005400 & 1)
volatile unsigned ticks;
void SysTick_Handler(void) { ticks++; }
static void await(void) { for (unsigned start = ticks; !IDLE && ticks - start < 5;) {} }
static unsigned now(void) { unsigned t; do t = ticks; while (t != ticks); return t; }
unsigned stamp;
void I2C_IRQHandler(void) { await(); }
void main(void) {
#if BROKEN == 1 /* the clock stands still in the handler */
    NVIC_SetPriority(SysTick_IRQn, 3);
#else
    NVIC_SetPriority(SysTick_IRQn, 1);
#endif
    NVIC_SetPriority(I2C_IRQn, 2);
    *(volatile unsigned *)0xe000e010 = 7;
    NVIC_EnableIRQ(I2C_IRQn);
    for (;;) {
#if BROKEN == 2 /* and under a mask */
        __disable_irq();
#endif
        await();
        __disable_irq();
        stamp = now();
        __enable_irq();
    }
}
