volatile char event, data, out;
void isr(void) {
    data++;
#if BROKEN == 2 /* both sides take the flag: a lock that is not atomic */
    event = 0;
    if (data & 1) event = 1;
#else
    event = 1;
#endif
}
void main(void) {
    for (;;) {
        if (!event) continue;
#if BROKEN == 1 /* cleared after the work, so new data is missed */
        out = data;
        event = 0;
#else
        event = 0;
        out = data;
#endif
    }
}
