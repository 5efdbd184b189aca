volatile char busy, byte, sent;
void isr(void) {
    sent = byte;
    busy = 0;
    disable_isr(-1);
}
static void start(void) {
    byte++;
    enable_isr(-1);
}
void main(void) {
    disable_isr(-1);
    for (;;) {
#if BROKEN == 1 /* the handler may finish before the flag is set */
        start();
        busy = 1;
        while (busy) {}
#elif BROKEN == 2 /* the same, within one turn */
        while (busy) {}
        byte++;
        enable_isr(-1);
        busy = 1;
#else
        busy = 1;
        start();
        while (busy) {}
#endif
    }
}
