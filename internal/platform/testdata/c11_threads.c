#include <threads.h>
#include "probe.h"
static mtx_t mutex;

static int worker(void *unused)
{
    mtx_lock(&mutex);
    HIT(1);
    mtx_unlock(&mutex);
    return -7;
}

int main(void)
{
    thrd_t thread;
    int result;
    mtx_init(&mutex, mtx_plain | mtx_recursive);
    thrd_create(&thread, worker, 0);
    PROBE(1); /* want assertion */
    mtx_lock(&mutex);
    assert(mtx_trylock(&mutex) == thrd_success);
    mtx_unlock(&mutex);
    PROBE(1);
    mtx_unlock(&mutex);
    thrd_join(thread, &result);
    assert(result == -7);
    REACHED(); /* want assertion */
}
