volatile char divisor, out;
void isr(void) {
    char d = divisor;
#if BROKEN != 1 /* used as it is */
    if (d)
#endif
        out = 100 / d;
}
void main(void) { divisor = 5; }
