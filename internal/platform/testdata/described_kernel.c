//! task = ["urgent:2", "lazy:1"]
//! lock-fn = ["take", "enter"]
//! unlock-fn = ["give", "leave"]
//! delay-fn = ["pause"]
#include "probe.h"
void take(void *), give(void *), pause(int), enter(void), leave(void);
static char mutex;
static void *handle;
static volatile int ready;

static void urgent(void)
{
    assert(ready);
    pause(1);
    take(&mutex);
    HIT(1);
    give(&mutex);
    enter();
    HIT(2);
    leave();
}

static void lazy(void *unknown)
{
    take(&mutex);
    PROBE(1);
    give(&mutex);
    enter();
    PROBE(2);
    leave();
    take(handle);
    PROBE(1); /* want assertion */
    give(handle);
    take(unknown); /* want unsupported */
}

int main(void)
{
    ready = 1;
    for (;;) {}
}
