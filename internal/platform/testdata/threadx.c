//! target = "cortex-m3"
#include "probe.h"
#define FOREVER 0xFFFFFFFFu
static long urgent, peer, guarded, mutex, tokens, queue, flags;

static void run_urgent(unsigned long input)
{
    unsigned long message[2], actual;
    assert(input == 7);
    tx_semaphore_get(&tokens, FOREVER);
    HIT(1);
    tx_queue_receive(&queue, message, FOREVER);
    assert(message[1] == 5);
    assert(tx_event_flags_get(&flags, 3, 3, &actual, FOREVER) == 0 && actual == 7);
    assert(tx_event_flags_get(&flags, 1, 0, &actual, 0) == 7);
    tx_mutex_get(&mutex, FOREVER);
    HIT(3);
}

static void run_peer(unsigned long input) { tx_thread_sleep(1); HIT(2); }

static void run_guarded(unsigned long input)
{
    unsigned long message[2] = { 4, 5 };
    unsigned old;
    tx_semaphore_put(&tokens);
    assert(!hits[1]); /* the threshold keeps it out */
    assert(tx_semaphore_get(&tokens, 0) == 0); /* want assertion, since the token is handed over */
    tx_thread_preemption_change(&guarded, 9, &old);
    assert(old == 2);
    PROBE(2); /* there is no time slice */
    tx_mutex_get(&mutex, FOREVER);
    tx_mutex_get(&mutex, FOREVER);
    tx_queue_send(&queue, message, 0);
    tx_event_flags_set(&flags, 7, 0);
    tx_mutex_put(&mutex);
    assert(!hits[3]);
    tx_mutex_put(&mutex);
    assert(!hits[3]); /* want assertion */
}

void tx_application_define(void *memory)
{
    tx_mutex_create(&mutex, "", 1);
    tx_semaphore_create(&tokens, "", 0);
    tx_queue_create(&queue, "", 2, memory, 16);
    tx_event_flags_create(&flags, "");
    tx_thread_create(&urgent, "", run_urgent, 7, 0, 0, 2, 2, 0, 1);
    tx_thread_create(&guarded, "", run_guarded, 0, 0, 0, 9, 2, 0, 1);
    tx_thread_create(&peer, "", run_peer, 0, 0, 0, 9, 9, 0, 1);
}

int main(void) { tx_kernel_enter(); }
