// Threads are created and joined in loops. One read comes after all the joins, one before them.
//! rtos = "pthreads"
//= refuted data-race AFTER W
//= confirmed data-race EARLY W
#include <pthread.h>
long total;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *worker(void *arg) {
    for (int i = 0; i < 2; i++) {
        pthread_mutex_lock(&lock);
        total++; //@ W
        pthread_mutex_unlock(&lock);
    }
    return arg;
}

int main(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], 0, worker, 0);
    long early = total; //@ EARLY
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], 0);
    return total - early; //@ AFTER
}
