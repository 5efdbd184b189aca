/* Dynamic checkers warn of both variables, but only hits races. The handshake on ready orders
   the accesses to message: Helgrind does not understand atomics, and ThreadSanitizer does not
   see them in code that was built without it. */
#include <pthread.h>

#define UNINSTRUMENTED __attribute__((no_sanitize("thread")))
#ifdef FIXED
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
#define LOCKED(statement) pthread_mutex_lock(&mutex); statement; pthread_mutex_unlock(&mutex)
#else
#define LOCKED(statement) statement
#endif

int hits = 0, message = 0, received;
int ready = 0;

UNINSTRUMENTED static void publish(void) { __atomic_store_n(&ready, 1, __ATOMIC_SEQ_CST); }
UNINSTRUMENTED static int published(void) { return __atomic_load_n(&ready, __ATOMIC_SEQ_CST); }

static void *producer(void *unused)
{
    message = 42;
    publish();
    LOCKED(hits++);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, producer, 0);
    while (!published())
        ;
    received = message;
    LOCKED(hits++);
    pthread_join(thread, 0);
    return 0;
}
