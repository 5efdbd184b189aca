/* POSIX condition variables, semaphores, barriers and once. */
#include <irqcheck_model.h>

#define ETIMEDOUT 110
#define THRD_TIMEDOUT 4

/* A signal turns a waiter into a ticket, which only a thread that was waiting by then may take. */
struct condition { u8 waiters, tickets, signals, unheard; };

static int await(struct condition *c, void *mutex, int patience)
{
    __irq_atomic_begin();
    u8 signals = c->signals;
    /* A wake-up can be lost only to a signal that found nobody waiting. */
    if (c->unheard)
        __irq_sleep();
    c->unheard = 0;
    c->waiters++;
    __irq_atomic_end();
    __irq_unlock(mutex);

    int woken = __irq_wait(&c->tickets, patience);
    if (woken) {
        __irq_assume(c->signals != signals);
        c->tickets--;
    } else {
        c->waiters--;
    }
    __irq_atomic_end();
    __irq_lock(mutex, IRQ_FOREVER, 0);
    return woken;
}

static int wake(struct condition *c, int all)
{
    __irq_atomic_begin();
    u8 waiters = c->waiters, woken = all ? waiters : waiters != 0;
    c->waiters = waiters - woken;
    c->tickets += woken;
    c->signals += woken != 0;
    c->unheard = woken == 0;
    __irq_atomic_end();
    return 0;
}

/* POSIX lets a wait end for no reason, so its patience is either. */
int pthread_cond_wait(void *c, void *mutex) { await(c, mutex, __irq_input() & IRQ_TIMED); return 0; }
int pthread_cond_timedwait(void *c, void *mutex) { return await(c, mutex, IRQ_TIMED) ? 0 : ETIMEDOUT; }
int pthread_cond_signal(void *c) { return wake(c, 0); }
int pthread_cond_broadcast(void *c) { return wake(c, 1); }
int pthread_cond_init(void *c) { __irq_set_bits(c, 4, 0xFFFFFFFF, 0); return 0; }
int pthread_cond_destroy(void) { return 0; }
int pthread_condattr_init(void) { return 0; }
int pthread_condattr_setclock(void) { return 0; }
int pthread_condattr_destroy(void) { return 0; }

struct semaphore { unsigned count; u8 positive; };

static void set_count(struct semaphore *s, unsigned count)
{
    s->count = count;
    s->positive = count != 0;
}

static int down(struct semaphore *s, int patience)
{
    int taken = __irq_wait(&s->positive, patience);
    if (taken)
        set_count(s, s->count - 1);
    __irq_atomic_end();
    return taken - 1;
}

int sem_post(struct semaphore *s)
{
    __irq_atomic_begin();
    set_count(s, s->count + 1);
    __irq_atomic_end();
    return 0;
}

int sem_init(void *s, int shared, unsigned count) { set_count(s, count); return 0; }
int sem_wait(void *s) { down(s, IRQ_FOREVER); return 0; }
int sem_trywait(void *s) { return down(s, IRQ_NO_WAIT); }
int sem_timedwait(void *s) { return down(s, IRQ_TIMED); }
int sem_getvalue(struct semaphore *s, volatile int *value) { *value = s->count; return 0; }
int sem_destroy(void) { return 0; }

/* Rounds alternate between two gates, so that a fast thread cannot pass the one that a slow thread waits at. */
struct barrier { u16 size, arrived; u8 round, open[2]; };

int pthread_barrier_init(struct barrier *b, void *attributes, unsigned size)
{
    __irq_set_bits(b, 8, -1, 0);
    b->size = size;
    return 0;
}

int pthread_barrier_wait(struct barrier *b)
{
    __irq_atomic_begin();
    u8 round = b->round;
    int last = ++b->arrived == b->size;
    if (last) {
        b->arrived = 0;
        b->round = !round;
        b->open[!round] = 0;
        b->open[round] = 1;
    }
    __irq_atomic_end();
    __irq_wait(&b->open[round], IRQ_FOREVER);
    __irq_atomic_end();
    return -last;
}

int pthread_barrier_destroy(void) { return 0; }

struct once { u8 begun, done; };

int pthread_once(struct once *once, void (*function)(void))
{
    __irq_atomic_begin();
    u8 begun = once->begun;
    once->begun = 1;
    __irq_atomic_end();
    if (!begun) {
        function();
        __irq_atomic_begin();
        once->done = 1;
        __irq_atomic_end();
    }
    __irq_wait(&once->done, IRQ_FOREVER);
    __irq_atomic_end();
    return 0;
}

/* C11 conditions and once. */
int cnd_init(void *c) { return pthread_cond_init(c); }
int cnd_wait(void *c, void *mutex) { return pthread_cond_wait(c, mutex); }
int cnd_timedwait(void *c, void *mutex) { return await(c, mutex, IRQ_TIMED) ? 0 : THRD_TIMEDOUT; }
int cnd_signal(void *c) { return wake(c, 0); }
int cnd_broadcast(void *c) { return wake(c, 1); }
void cnd_destroy(void) {}
void call_once(void *once, void *function) { pthread_once(once, function); }
