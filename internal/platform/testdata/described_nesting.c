//! task = ["urgent:2", "lazy:1"]
//! isr = ["tick"]
//! save-fn = ["save"]
//! restore-fn = ["restore"]
//! lock-fn = ["take"]
//! recursive-lock-fn = ["take_again"]
//! unlock-fn = ["give"]
//! delay-fn = ["pause"]
#include "probe.h"
static char plain, recursive;

void tick(void) { HIT(2); }

static void urgent(void)
{
    pause();
    take_again(&recursive);
    HIT(1);
    give(&recursive);
}

static void lazy(void)
{
    take_again(&recursive);
    take_again(&recursive);
    give(&recursive);
    PROBE(1);
    give(&recursive);
    int outer = save();
    restore(save());
    PROBE(2);
    restore(outer);
    PROBE(2); /* want assertion */
    take(&plain);
    take(&plain); /* want lock */
}
