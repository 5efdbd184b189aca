#if BROKEN == 1 || BROKEN == 2 /* the compiler reads it once */
char arrived;
#else
volatile char arrived;
#endif
char polled;
void handle(void);
void isr(void) { arrived = polled = 1; }
void main(void) {
#if BROKEN == 2 /* the main loop is such a wait while there is nothing to do */
    for (;;) if (arrived) { arrived = 0; handle(); }
#else
    while (!arrived) {}
    for (polled = 0; !polled;) handle();
#endif
}
