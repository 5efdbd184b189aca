volatile char event, data, out;
void isr(void) {
    data++;
    event = 1;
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
