volatile unsigned char events, out;
void isr(void) { events |= 2; }
void main(void) {
    for (;;) {
        if (events & 1) { disable_isr(-1); events &= ~1; enable_isr(-1); }
#if BROKEN == 1 /* error: clearing one bit rewrites the other */
        events &= ~4;
#endif
        if (events & 2) { disable_isr(-1); events &= ~2; enable_isr(-1); out++; }
    }
}
