// The first release of a mutex that is held twice leaves it held.
//= confirmed data-race A B
#include <pthread.h>
pthread_mutex_t lock;
int inside, outside;

void *run(void *p) {
    pthread_mutex_lock(&lock);
    inside = 1;
    outside = 1; //@ B
    pthread_mutex_unlock(&lock);
    return p;
}

int main(void) {
    pthread_t thread;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock, &recursive);
    pthread_create(&thread, 0, run, 0);
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    inside = 2;
    pthread_mutex_unlock(&lock);
    outside = 2; //@ A
    return 0;
}
