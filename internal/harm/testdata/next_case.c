enum { IDLE, RUNNING, DONE };
volatile char state, out;
void isr(void) {
    if (state == RUNNING) state = DONE;
}
void main(void) {
    for (;;) {
        if (state == IDLE) state = RUNNING;
        else if (state == DONE) state = IDLE;
    }
}
