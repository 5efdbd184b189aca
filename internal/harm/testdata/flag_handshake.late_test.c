volatile unsigned short period = 0xff, compare;
volatile char usable;
unsigned short next(void);
void isr(void) {
    unsigned short copy = period;
#if BROKEN != 1 /* error: the torn value is used */
    if (usable)
#endif
        compare = copy;
}
void main(void) { for (;;) { usable = 0; period = next(); usable = 1; } }
