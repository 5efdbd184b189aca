volatile unsigned char timer, out;
int pressed(void);
void isr(void) { if (timer) timer--; }
void main(void) {
    for (;;) {
        if (pressed()) timer = 200;
#if BROKEN == 1 /* it may be zero by the time that it divides */
        if (timer) out = 200 / timer;
#else
        if (timer) out = 1;
#endif
    }
}
