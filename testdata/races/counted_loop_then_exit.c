// A counted loop is no main loop, even if the thread ends right after it.
//! rtos = "pthreads"
//= confirmed data-race B A
#include <pthread.h>
int table[8], result;

void *worker(void *arg) {
    for (int i = 0; i < 8; i++)
        table[i] = i;
    result = 1; //@ A
    pthread_exit(arg);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    int seen = result; //@ B
    pthread_join(thread, 0);
    return seen;
}
