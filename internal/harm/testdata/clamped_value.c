volatile int speed;
int wanted(void);
void drive(int);
void isr(void) { drive(speed); }
static void set(int value) { speed = value; }
void main(void) {
    for (;;) {
        int value = wanted();
#if BROKEN == 1 /* the handler sees it before it is clamped */
        set(value);
        if (value > 50) set(50);
#else
        set(value > 50 ? 50 : value);
#endif
    }
}
