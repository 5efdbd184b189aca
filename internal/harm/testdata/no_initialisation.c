#include <pthread.h>
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
int level, out;
void *run(void *p) { pthread_mutex_lock(&m); out = level; pthread_mutex_unlock(&m); return p; }
void main(void) {
    pthread_t t;
    pthread_create(&t, 0, run, 0);
#if BROKEN == 1 /* no lock */
    level = 1;
#else
    pthread_mutex_lock(&m); level = 1; pthread_mutex_unlock(&m);
#endif
    pthread_join(t, 0);
}
