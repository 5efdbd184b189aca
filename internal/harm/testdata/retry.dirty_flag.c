volatile unsigned short level = 0xff;
volatile char changed;
void show(unsigned short);
void isr(void) { level++; changed = 1; }
void main(void) {
    for (unsigned short copy;; show(copy)) {
#if BROKEN == 1 /* error: the flag is cleared too late to tell */
        do { copy = level; changed = 0; } while (changed);
#else
        do { changed = 0; copy = level; } while (changed);
#endif
    }
}
