//! target = "cortex-m3"
#include "probe.h"
static long timer, work[4];

static void on_line(void *argument) { assert(argument == &timer); HIT(1); }
static void on_work(void *item) { assert(item == work); HIT(3); }
static void expired(void *which) { HIT(2); k_work_submit(work); }

int main(void)
{
    IRQ_CONNECT(5, 0, on_line, &timer, 0);
    PROBE(1);
    irq_enable(5);
    unsigned outer = irq_lock();
    irq_unlock(irq_lock());
    PROBE(1);
    irq_unlock(outer);
    PROBE(1); /* want assertion */
    irq_disable(5);
    k_work_init(work, on_work);
    k_timer_init(&timer, expired, 0);
    PROBE(2);
    k_timer_start(&timer, 5, 0);
    k_sched_lock();
    PROBE(2); /* want assertion */
    PROBE(3);
    k_sched_unlock();
    PROBE(3); /* want assertion */
    k_timer_stop(&timer);
    PROBE(2);
}
