volatile char locked, listening = 1;
void transmit(void), deliver(void);
static void listen(void) { if (!locked) listening = 1; }
void isr(void) {
    if (!listening) return;
    listening = 0;
    deliver();
    listen();
}
void main(void) {
    for (;;) {
#if BROKEN != 1 /* error: the handler finds the lock taken, and never listens again */
        disable_isr(1);
#endif
        locked = 1;
        transmit();
        locked = 0;
        enable_isr(1);
    }
}
