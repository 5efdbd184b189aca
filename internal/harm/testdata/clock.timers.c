volatile unsigned ticks, out;
void isr(void) { ticks++; }
void main(void) {
    unsigned blinked = 0, sampled = 0;
    for (;;) {
        if (ticks - blinked > 2) { blinked = ticks; out = 1; }
        if (ticks - sampled > 1) { sampled = ticks; out = 2; }
#if BROKEN == 1 /* the time that is left can wrap */
        if (ticks < 2) out = 2 - ticks;
#endif
    }
}
