//! task = ["urgent:2", "lazy:1"]
//! lock-fn = ["take"]
//! unlock-fn = ["give"]
//! delay-fn = ["pause"]
#include "probe.h"
void take(void *), give(void *), pause(int);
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
}

static void lazy(void *unknown)
{
    take(&mutex);
    PROBE(1);
    give(&mutex);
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
