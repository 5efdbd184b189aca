#include <pthread.h>
#include <semaphore.h>
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
sem_t turn;
long channel;
void convert(long);
void *use(void *own) {
#if BROKEN != 1 /* the channel is chosen before it is its turn */
    sem_wait(&turn);
#endif
    pthread_mutex_lock(&m); channel = (long)own; pthread_mutex_unlock(&m);
#if BROKEN == 1
    sem_wait(&turn);
#endif
    pthread_mutex_lock(&m); convert(channel); pthread_mutex_unlock(&m);
    sem_post(&turn);
    return own;
}
void main(void) { pthread_t t; sem_init(&turn, 0, 1); pthread_create(&t, 0, use, (void *)1); use((void *)2); pthread_join(t, 0); }
