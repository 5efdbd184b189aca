void (*volatile hook)(void);
volatile char setting;
static void act(void) {}
void isr(void) {
    void (*f)(void) = hook;
#if BROKEN != 1 /* used without a test */
    if (f)
#endif
        f();
}
void main(void) {
    for (;;) {
        hook = 0;
        setting++;
        hook = act;
    }
}
