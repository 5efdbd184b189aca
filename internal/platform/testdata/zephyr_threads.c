#include "probe.h"
typedef struct { long long ticks; } k_timeout_t;
#define FOREVER ((k_timeout_t){ -1 })
#define NO_WAIT ((k_timeout_t){ 0 })
int k_sem_take(void *, k_timeout_t), k_mutex_lock(void *, k_timeout_t), k_msgq_get(void *, void *, k_timeout_t), k_thread_join(void *, k_timeout_t);
void *k_thread_create(void *, void *, unsigned, void *, void *, void *, void *, int, unsigned, k_timeout_t);
static long first, second, signal, mutex, queue;

static void urgent(void *a, void *b, void *c)
{
    short item;
    assert(c == &queue);
    k_sem_take(&signal, FOREVER);
    HIT(1);
    k_msgq_get(&queue, &item, FOREVER);
    assert(item == 5);
    assert(k_mutex_lock(&mutex, NO_WAIT) == -16);
}

static void cooperative(void *a, void *b, void *c)
{
    k_sem_give(&signal);
    PROBE(1);
    k_yield();
    assert(hits[1]);
    HIT(2);
}

int main(void)
{
    short item = 5;
    k_sem_init(&signal, 0, 1);
    k_mutex_init(&mutex);
    k_msgq_init(&queue, 0, sizeof item, 2);
    k_mutex_lock(&mutex, FOREVER);
    k_thread_create(&first, 0, 0, urgent, 0, 0, &queue, -5, 0, NO_WAIT);
    k_thread_create(&second, 0, 0, cooperative, 0, 0, 0, -1, 0, FOREVER);
    k_sched_lock();
    k_thread_start(&second);
    assert(!hits[2]);
    k_sched_unlock();
    assert(hits[2]);
    k_msgq_put(&queue, &item, 0);
    assert(k_thread_join(&first, NO_WAIT)); /* want assertion */
}
