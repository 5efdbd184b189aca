volatile unsigned short ticks = 0xff, out;
void isr(void) { ticks++; }
static unsigned short now(void) {
    unsigned short a = ticks, b;
#if BROKEN == 1 /* no second try */
    if ((b = ticks) != a) return b;
#elif BROKEN == 2 /* the value that is used is a third one */
    while ((b = ticks) != a) a = b;
    a = ticks;
#elif BROKEN == 3 /* waits for a change instead */
    while ((b = ticks) == a) {}
    a = b;
#else
    while ((b = ticks) != a) a = b;
#endif
    return a;
}
void main(void) { for (;;) out = now(); }
