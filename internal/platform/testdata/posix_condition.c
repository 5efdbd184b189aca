#include <pthread.h>
#include "probe.h"
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int ready;

static void *worker(void *result)
{
    pthread_mutex_lock(&mutex);
    ready = 1;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
    pthread_exit(result);
}

int main(void)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, 0, worker, &ready);
    pthread_mutex_lock(&mutex);
    if (!ready)
        pthread_cond_wait(&changed, &mutex);
    assert(ready); /* want assertion */
    while (!ready)
        pthread_cond_wait(&changed, &mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, &result);
    assert(result == &ready);
    pthread_cancel(thread); /* want unsupported */
}
