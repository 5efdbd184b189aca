void (*volatile action)(int);
volatile int operand;
void left(int), right(int);
static void turn_left(int n) { left(n); }
static void turn_right(int n) { right(n); }
void isr(void) { if (action) action(operand); }
static void plan(void (*f)(int), int n) {
#if BROKEN != 1 /* the new action gets the old operand */
    disable_isr(1);
#endif
    action = f;
    operand = n;
    enable_isr(1);
}
void main(void) { for (;;) { plan(turn_left, 5); plan(turn_right, 90); } }
