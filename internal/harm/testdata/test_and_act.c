volatile char overheated, heater;
void isr(void) { overheated = 1; heater = 0; }
void main(void) {
    for (;;) {
#if BROKEN != 1 /* the heater is switched on after the alarm */
        disable_isr(1);
#endif
        if (!overheated) heater = 1;
        enable_isr(1);
    }
}
