volatile char active, again;
int asked(void);
void begin(void);
void isr(void) {
    if (!active) return;
    if (again) { again = 0; begin(); } else active = 0;
}
void main(void) {
    for (;;) {
        if (!asked()) continue;
#if BROKEN != 1 /* the request is left for a handler that has finished */
        disable_isr(1);
#endif
        if (active) again = 1; else { active = 1; begin(); }
        enable_isr(1);
    }
}
