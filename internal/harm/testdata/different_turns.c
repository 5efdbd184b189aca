volatile char level, out, text[] = "ab";
void isr(void) { level ^= 1; text[0] = 'c'; }
void main(void) {
#if BROKEN == 1 /* the stale value is written back in the next turn */
    for (char seen = 0;; seen = level) level = seen;
#elif BROKEN == 2 /* a counted loop waits for nothing */
    for (int i = 0; i < 4; i++) out += level;
#elif BROKEN == 3 /* both reads in one turn */
    for (;;) out = level - level;
#elif BROKEN == 4 /* nor does a walk along a string */
    for (int i = 0; text[i]; i++) out += level;
#else
    for (;;) out = level;
#endif
}
