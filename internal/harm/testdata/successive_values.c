volatile unsigned char duty = 9, out;
void isr(void) { out = duty; }
void main(void) {
    for (int i = 0; i < 3; i++) {
#if BROKEN == 1 /* a value that is not meant to be seen */
        duty = 0;
#endif
        duty = i + 1;
    }
}
