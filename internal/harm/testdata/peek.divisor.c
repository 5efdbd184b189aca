volatile unsigned char pulses = 255;
void show(int);
void isr(void) { pulses++; }
void main(void) {
    for (;;) {
        unsigned char n = pulses;
#if BROKEN == 1 /* error: it wraps to zero after the test */
        if (n > 0) show(600 / pulses);
#else
        if (n > 0) show(600 / n);
#endif
    }
}
