/* Dynamic checkers warn of both variables. Only hits races: the handshake on ready
   orders the accesses to message, but in a way that they cannot see. */
#include <pthread.h>

int hits, message, received;
volatile int ready;

static void *producer(void *unused)
{
    message = 42;
    ready = 1;
    hits++;
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, producer, 0);
    while (!ready)
        ;
    received = message;
    hits++;
    pthread_join(thread, 0);
    return 0;
}
