/* A handler counts the steps of a motor, and the main loop takes off a whole turn at a time. */
#include <8051.h>

#define STEPS_PER_TURN 200

static volatile unsigned int steps = STEPS_PER_TURN;
static unsigned char turns;

void step_isr(void) __interrupt(0)
{
    steps++;
}

void main(void)
{
    EX0 = 1;
    EA = 1;
    for (;;) {
        if (steps >= STEPS_PER_TURN) {
            steps -= STEPS_PER_TURN;
            turns++;
        }
        P1 = turns;
    }
}
