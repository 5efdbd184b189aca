enum { IDLE, RUNNING, DONE };
volatile char state, out;
void isr(void) {
    if (state == RUNNING) state = DONE;
}
void main(void) {
    for (;;) {
        if (state == IDLE) state = RUNNING;
#if BROKEN == 1 /* the handler may have moved on since the test */
        else if (state == RUNNING) state = IDLE;
#endif
        else if (state == DONE) state = IDLE;
    }
}
