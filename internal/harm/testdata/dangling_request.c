volatile char *volatile alarm;
int answered(void);
void isr(void) { if (alarm) { *alarm = 1; alarm = 0; } }
static void await(void) {
    volatile char rung = 0;
    alarm = &rung;
    while (!rung && !answered()) {}
#if BROKEN != 1 /* the pointer outlives the variable */
    alarm = 0;
#endif
}
void main(void) { for (;;) { await(); answered(); } }
