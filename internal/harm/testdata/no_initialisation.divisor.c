#include <pthread.h>
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
int baud;
void pace(int);
void *run(void *p) { pthread_mutex_lock(&m); pace(9600 / baud); pthread_mutex_unlock(&m); return p; }
static void configure(void) { pthread_mutex_lock(&m); baud = 300; pthread_mutex_unlock(&m); }
void main(void) {
    pthread_t t;
#if BROKEN == 1 /* error: the mutex does not say who comes first */
    pthread_create(&t, 0, run, 0);
    configure();
#else
    configure();
    pthread_create(&t, 0, run, 0);
#endif
    pthread_join(t, 0);
}
