/* POSIX mutexes, read-write locks and spin locks. */
#include <irqcheck_model.h>

#define EPERM 1
#define EBUSY 16
#define THRD_BUSY 1
#define ETIMEDOUT 110
#define THRD_TIMEDOUT 4
#define RECURSIVE 1

#define TAKE(shared) { __irq_lock(lock, IRQ_FOREVER, shared); return 0; }
#define TRY(patience, shared, error) { return __irq_lock(lock, patience, shared) ? 0 : error; }
#define RELEASE { return __irq_unlock(lock) ? 0 : EPERM; }
#define CLEAR { __irq_set_bits(lock, 8, -1, 0); return 0; }

int pthread_mutexattr_init(u8 *type) { return *type = 0; }
int pthread_mutexattr_settype(u8 *type, int value) { *type = value; return 0; }
int pthread_mutexattr_setprotocol(void) { return 0; }
int pthread_mutexattr_destroy(void) { return 0; }

int pthread_mutex_init(struct irq_mutex *lock, const u8 *type)
{
    __irq_set_bits(lock, 8, -1, 0);
    if (type)
        lock->recursive = *type == RECURSIVE;
    return 0;
}

int pthread_mutex_lock(void *lock) TAKE(0)
int pthread_mutex_trylock(void *lock) TRY(IRQ_NO_WAIT, 0, EBUSY)
int pthread_mutex_timedlock(void *lock) TRY(IRQ_TIMED, 0, ETIMEDOUT)
int pthread_mutex_unlock(void *lock) RELEASE
int pthread_mutex_destroy(void) { return 0; }

int pthread_rwlock_init(void *lock) CLEAR
int pthread_rwlock_rdlock(void *lock) TAKE(1)
int pthread_rwlock_wrlock(void *lock) TAKE(0)
int pthread_rwlock_tryrdlock(void *lock) TRY(IRQ_NO_WAIT, 1, EBUSY)
int pthread_rwlock_trywrlock(void *lock) TRY(IRQ_NO_WAIT, 0, EBUSY)
int pthread_rwlock_unlock(void *lock) RELEASE
int pthread_rwlock_destroy(void) { return 0; }

int pthread_spin_init(void *lock) CLEAR
int pthread_spin_lock(void *lock) TAKE(0)
int pthread_spin_trylock(void *lock) TRY(IRQ_NO_WAIT, 0, EBUSY)
int pthread_spin_unlock(void *lock) RELEASE
int pthread_spin_destroy(void) { return 0; }

/* C11 mutexes. */
int mtx_init(void *lock, int type)
{
    __irq_set_bits(lock, 8, -1, 0);
    ((struct irq_mutex *)lock)->recursive = type & RECURSIVE;
    return 0;
}

int mtx_lock(void *lock) TAKE(0)
int mtx_trylock(void *lock) TRY(IRQ_NO_WAIT, 0, THRD_BUSY)
int mtx_timedlock(void *lock) TRY(IRQ_TIMED, 0, THRD_TIMEDOUT)
int mtx_unlock(void *lock) RELEASE
void mtx_destroy(void) {}
