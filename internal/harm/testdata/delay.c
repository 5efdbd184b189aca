void __WFI(void), SysTick_Config(unsigned);
volatile unsigned ticks;
void SysTick_Handler(void) { ticks++; }
void main(void) {
    SysTick_Config(1000);
    for (;;) {
        unsigned start = ticks;
#if BROKEN == 1 /* this waits for an event, not for an interval */
        while (ticks == start) __WFI();
#else
        while (ticks - start < 2) __WFI();
#endif
    }
}
