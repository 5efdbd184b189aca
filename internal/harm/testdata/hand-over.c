#include <pthread.h>
#include <semaphore.h>
sem_t full, empty;
int slot, sum;
void *produce(void *p) {
    for (int i = 0; i < 2; i++) {
#if BROKEN != 1 /* it does not wait for room */
        sem_wait(&empty);
#endif
        slot = i;
        sem_post(&full);
    }
    return p;
}
void main(void) {
    pthread_t t;
    sem_init(&full, 0, 0);
    sem_init(&empty, 0, 1);
    pthread_create(&t, 0, produce, 0);
    for (int i = 0; i < 2; i++) { sem_wait(&full); sum += slot; sem_post(&empty); }
    pthread_join(t, 0);
}
