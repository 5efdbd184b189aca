volatile unsigned char count, out;
void isr(void) {
#if BROKEN == 1 /* the work can also go away */
    count = count ? 0 : 1;
#else
    count++;
#endif
}
void main(void) {
    for (;;) {
#if BROKEN == 2 /* an upper limit does not last */
        if (count > 3) continue;
#elif BROKEN == 3 /* nor does room */
        if (4 - count <= 0) continue;
#else
        if (count == 0) continue;
#endif
        disable_isr(-1);
        out = count;
        count = 0;
        enable_isr(-1);
    }
}
