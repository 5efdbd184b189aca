void __WFI(void), __disable_irq(void), __enable_irq(void);
volatile char work, out;
void SysTick_Handler(void) { work = 1; }
void main(void) {
    *(volatile unsigned *)0xe000e010 = 7;
    for (;;) {
#if BROKEN != 1 /* the event may come between the test and the sleep */
        __disable_irq();
#endif
        if (!work) __WFI();
        __enable_irq();
        if (work) {
            work = 0;
            out++;
        }
    }
}
