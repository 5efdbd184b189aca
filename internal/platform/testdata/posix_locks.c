#include <pthread.h>
#include <semaphore.h>
#include "probe.h"
static pthread_rwlock_t lock;
static pthread_barrier_t barrier;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static sem_t done;
static int runs;

static void begin(void) { runs++; }

static void *worker(void *unused)
{
    pthread_once(&once, begin);
    HIT(2);
    pthread_barrier_wait(&barrier);
    pthread_rwlock_rdlock(&lock);
    HIT(1);
    pthread_rwlock_unlock(&lock);
    HIT(3);
    sem_post(&done);
    return 0;
}

int main(void)
{
    pthread_t thread;
    sem_init(&done, 0, 0);
    pthread_barrier_init(&barrier, 0, 2);
    pthread_create(&thread, 0, worker, 0);
    pthread_once(&once, begin);
    assert(runs == 1);
    pthread_barrier_wait(&barrier);
    assert(hits[2]);
    pthread_rwlock_rdlock(&lock);
    PROBE(1); /* want assertion */
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_wrlock(&lock);
    PROBE(1);
    pthread_rwlock_unlock(&lock);
    sem_wait(&done);
    assert(hits[3] && sem_trywait(&done) == -1);
    REACHED(); /* want assertion */
}
