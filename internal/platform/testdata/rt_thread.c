//! target = "cortex-m3"
#include "probe.h"
void *rt_thread_create(), *rt_mutex_create(), *rt_mq_create(), *rt_timer_create(), *rt_thread_self();
static void *mutex, *queue;
static long box, event;

static void expired(void *unused) { HIT(2); }

static void urgent(void *unused)
{
    unsigned long value;
    char text[4];
    rt_mb_recv(&box, &value, -1);
    assert(value == 9 && rt_mutex_take(mutex, 0) == -2);
    assert(rt_mq_recv(queue, text, 2, -1) == 0 && text[1] == 'b');
    assert(rt_event_recv(&event, 6, 2 | 4, -1, &value) == 0 && value == 4);
    rt_thread_suspend(rt_thread_self());
    HIT(3);
    rt_schedule();
    HIT(1);
}

int main(void)
{
    void *thread = rt_thread_create("", urgent, 0, 512, 3, 5);
    mutex = rt_mutex_create("", 0);
    queue = rt_mq_create("", 4, 2, 0);
    rt_mb_init(&box, "", 0, 2, 0);
    rt_event_init(&event, "", 0);
    rt_mutex_take(mutex, -1);
    rt_mb_send(&box, 9);
    rt_thread_startup(thread);
    rt_mq_send(queue, "ab", 2);
    rt_event_send(&event, 5);
    assert(hits[3] && !hits[1]);
    rt_enter_critical();
    rt_thread_resume(thread);
    rt_timer_start(rt_timer_create("", expired, 0, 10, 0));
    PROBE(2); /* want assertion */
    assert(!hits[1]);
    rt_exit_critical();
    assert(hits[1]);
    long level = rt_hw_interrupt_disable();
    PROBE(2);
    rt_hw_interrupt_enable(level);
}
