volatile int valid, angle;
int measure(void);
void steer(int);
void isr(void) { if (valid) { steer(angle); valid = 0; } }
void main(void) {
    for (;;) {
        if (valid) continue;
#if BROKEN == 1 /* the flag is set before the data */
        valid = 1;
        angle = measure();
#else
        angle = measure();
        valid = 1;
#endif
    }
}
