#include <pthread.h>
#include <stdatomic.h>
atomic_int users = 2;
void release(void);
void *leave(void *p) {
#if BROKEN == 1 /* both see zero */
    atomic_fetch_sub(&users, 1);
    if (atomic_load(&users) == 0) release();
#else
    if (atomic_fetch_sub(&users, 1) == 1) release();
#endif
    return p;
}
void main(void) { pthread_t t; pthread_create(&t, 0, leave, 0); leave(0); pthread_join(t, 0); }
