volatile char line[4], out;
volatile unsigned char length, complete;
char receive(void);
void isr(void) {
    char c = receive();
    if (complete) return;
    if (c == '\n' || length == 3) complete = 1;
    else line[length++] = c;
}
static void print(void) {
    for (unsigned char i = 0; i < length; i++) out = line[i];
    length = 0;
}
void main(void) {
    for (;;) {
#if BROKEN == 1 /* both sides go ahead on the same value */
        if (!complete) {
#else
        if (complete) {
#endif
            print();
            complete = 0;
        }
#if BROKEN == 2 /* another caller does not test */
        print();
#endif
    }
}
