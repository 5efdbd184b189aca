volatile unsigned char pending, out;
void isr(void) {
#if BROKEN == 1 /* a second consumer makes the test stale */
    if (pending) pending--; else pending = pending + 1;
#else
    pending++;
#endif
}
void main(void) {
    for (;;) {
        if (!pending) continue;
        out++;
#if BROKEN != 2 /* the update itself is open */
        disable_isr(-1);
#endif
        pending--;
        enable_isr(-1);
    }
}
