volatile unsigned ticks;
void beep(void);
void isr(void) { ticks++; }
void main(void) {
    for (;;) {
        unsigned start = ticks;
#if BROKEN == 1 /* two ticks between two reads */
        while (ticks != start + 20) {}
#else
        while (ticks - start < 20) {}
#endif
        beep();
    }
}
