volatile struct { char word, check; } box;
volatile char full, out, next;
void isr(void) {
#if BROKEN != 1 /* the writer does not wait for its turn */
    if (full) return;
#endif
    box.word = ++next;
    box.check = -next;
    full = 1;
}
void main(void) {
    for (;;) {
        while (!full) {}
#if BROKEN == 2 /* handed back too early */
        char word = box.word;
        full = 0;
        out = word + box.check;
#else
        out = box.word + box.check;
        full = 0;
#endif
    }
}
