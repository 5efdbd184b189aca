#include "probe.h"
static long thread, fifo, slab, event, mutex, condition;
static volatile int ready;
struct item { void *link; int value; };
void *k_fifo_get();

static void consumer(void)
{
    assert(k_event_wait_all(&event, 3, 0, -1) == 3);
    struct item *item = k_fifo_get(&fifo, -1);
    assert(item->value == 1);
    k_mem_slab_free(&slab, item);
    item = k_fifo_get(&fifo, -1);
    assert(item->value == 2 && !k_fifo_get(&fifo, 0));
    k_mutex_lock(&mutex, -1);
    k_condvar_wait(&condition, &mutex, -1);
    assert(ready);
    REACHED(); /* want assertion */
}

int main(void)
{
    struct item *item;
    k_fifo_init(&fifo);
    k_event_init(&event);
    k_mutex_init(&mutex);
    k_condvar_init(&condition);
    k_mem_slab_init(&slab, 0, sizeof *item, 2);
    k_thread_create(&thread, 0, 0, consumer, 0, 0, 0, -1, 0, 0);
    for (int i = 1; k_mem_slab_alloc(&slab, &item, 0) == 0; i++) {
        item->value = i;
        k_fifo_put(&fifo, item);
    }
    k_event_post(&event, 1);
    k_event_post(&event, 2);
    k_mutex_lock(&mutex, -1);
    k_condvar_signal(&condition);
    ready = 1;
    k_mutex_unlock(&mutex);
}
