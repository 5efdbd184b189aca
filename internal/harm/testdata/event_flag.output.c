volatile char fresh, key;
void type(char);
void isr(void) { key++; fresh = 1; }
void main(void) {
    for (;;) {
        if (!fresh) continue;
#if BROKEN != 1 /* a key is typed twice */
        disable_isr(1);
#endif
        fresh = 0;
        char c = key;
        enable_isr(1);
        type(c);
    }
}
