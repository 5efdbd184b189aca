// No execution within the bounds gets to either assertion. Only the first could ever fail.
//! isr = ["tick"]
//= unknown assertion A
#include <assert.h>
volatile unsigned ticks;
unsigned turns;

void tick(void) { ticks++; }

int main(void) {
    for (;;) {
        unsigned now = ticks;
        if (++turns == 1000000000)
            assert(now == 0); //@ A
        if (turns == 2000000000)
            assert(now * now != 2);
    }
}
