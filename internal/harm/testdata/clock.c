volatile unsigned char ticks, out, table[256];
void isr(void) { ticks++; }
static unsigned char now(void) { return ticks; }
void main(void) {
    for (;;) {
#if BROKEN == 1 /* the counter is an index */
        if (now() < 4) table[now()] = 1;
#else
        unsigned char start = now();
        out++;
        out = now() - start;
#endif
    }
}
