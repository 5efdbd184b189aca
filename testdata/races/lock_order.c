//! rtos = "pthreads"
//= confirmed deadlock B A
#include <pthread.h>
pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;

void *one(void *arg) {
    pthread_mutex_lock(&left);
    pthread_mutex_lock(&right); //@ A
    pthread_mutex_unlock(&right);
    pthread_mutex_unlock(&left);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, one, 0);
    pthread_mutex_lock(&right);
    pthread_mutex_lock(&left); //@ B
    pthread_mutex_unlock(&left);
    pthread_mutex_unlock(&right);
    return pthread_join(thread, 0);
}
