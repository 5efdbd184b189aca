//! target = "cortex-m3"
#include "probe.h"
static long thread, timer;

static void expired(unsigned long input) { HIT(input); }

static void run(unsigned long input)
{
    unsigned posture = tx_interrupt_control(1);
    tx_timer_activate(&timer);
    PROBE(1);
    tx_thread_sleep(1); /* the mask goes with the thread */
    assert(!hits[1]); /* want assertion */
    PROBE(1);
    tx_interrupt_control(posture);
    PROBE(1); /* want assertion */
    tx_timer_deactivate(&timer);
    PROBE(1);
}

void tx_application_define(void *memory)
{
    tx_timer_create(&timer, "", expired, 1, 10, 0, 0);
    tx_thread_create(&thread, "", run, 0, 0, 0, 9, 9, 0, 1);
}

int main(void) { tx_kernel_enter(); }
