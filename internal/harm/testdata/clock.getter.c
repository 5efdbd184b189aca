volatile unsigned ticks = 59;
void pause(unsigned), display(unsigned, unsigned);
void isr(void) { ticks++; }
static unsigned now(void) { return ticks; }
void main(void) {
    for (;;) {
        unsigned due = now() + 1, time = now();
#if BROKEN == 1 /* error: the time that is left falls below zero */
        if (now() < due) pause(due - now());
#elif BROKEN == 2 /* minutes and seconds of two samples */
        display(now() / 60, now() % 60);
#else
        if (time < due) pause(due - time);
        display(time / 60, time % 60);
#endif
    }
}
