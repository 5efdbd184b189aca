//! isr = ["tick"]
//! save-fn = ["enter"]
//! restore-fn = ["leave"]
#include "probe.h"
void enter(void), leave(void);

void tick(void) { HIT(1); }

int main(void)
{
    enter();
    enter();
    leave();
    PROBE(1);
    leave();
    PROBE(1); /* want assertion */
}
