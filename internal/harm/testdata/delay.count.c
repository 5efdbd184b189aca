void __WFI(void), __disable_irq(void), __enable_irq(void), NVIC_EnableIRQ(int), ask(void);
enum { SPI_IRQn = 2 };
volatile unsigned words;
void SPI_IRQHandler(void) { words++; }
void main(void) {
    NVIC_EnableIRQ(SPI_IRQn);
    for (;;) {
        unsigned before = words;
        ask();
#if BROKEN == 1 /* nothing comes after the last word */
        while (words - before < 3) __WFI();
#else
        for (__disable_irq(); words - before < 3; __disable_irq()) { __WFI(); __enable_irq(); }
        __enable_irq();
#endif
    }
}
