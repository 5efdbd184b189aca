unsigned __LDREXW(volatile unsigned *), __STREXW(unsigned, volatile unsigned *);
volatile unsigned bits;
void SysTick_Handler(void) { bits |= 3; }
void main(void) {
    *(volatile unsigned *)0xe000e010 = 7;
    for (;;) {
#if BROKEN == 1 /* a plain store ignores the monitor */
        bits = __LDREXW(&bits) & ~1u;
#else
        while (__STREXW(__LDREXW(&bits) & ~1u, &bits)) {}
#endif
    }
}
