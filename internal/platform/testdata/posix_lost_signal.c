#include <pthread.h>
static pthread_mutex_t mutex;
static pthread_cond_t changed;
static volatile int ready;

static void *worker(void *unused)
{
    ready = 1;
    pthread_cond_signal(&changed);
    return 0;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    pthread_mutex_lock(&mutex);
    while (!ready)
        pthread_cond_wait(&changed, &mutex); /* want lost-wakeup */
}
