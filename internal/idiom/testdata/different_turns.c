volatile char level, out;
void isr(void) { level ^= 1; }
void main(void) {
#if BROKEN == 1 /* the stale value is written back in the next turn */
    for (char seen = 0;; seen = level) level = seen;
#elif BROKEN == 2 /* a counted loop waits for nothing */
    for (int i = 0; i < 4; i++) out += level;
#elif BROKEN == 3 /* both reads in one turn */
    for (;;) out = level - level;
#else
    for (;;) out = level;
#endif
}
