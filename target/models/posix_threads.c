/* The life of POSIX threads. Creation never fails, and attributes change nothing. */
#include <irqcheck_model.h>

int pthread_create(struct irq_task *volatile *id, void *attributes, void *function, void *argument)
{
    struct irq_task *thread = __irq_alloc(sizeof *thread);
    __irq_set_bits(thread, 4, 0xFFFFFFFF, 0);
    *id = thread;
    __irq_spawn(function, argument, thread);
    return 0;
}

int pthread_join(struct irq_task *thread, void *volatile *result)
{
    __irq_wait(&thread->done, IRQ_FOREVER);
    __irq_atomic_end();
    if (result)
        *result = thread->result;
    return 0;
}

void pthread_exit(void *result) { __irq_exit(result); }
void *pthread_self(void) { return __irq_self(); }
int pthread_equal(void *a, void *b) { return a == b; }

int pthread_detach(void) { return 0; }
int pthread_setname_np(void) { return 0; }
int pthread_setschedparam(void) { return 0; }
int pthread_attr_init(void) { return 0; }
int pthread_attr_destroy(void) { return 0; }
int pthread_attr_setdetachstate(void) { return 0; }
int pthread_attr_setstacksize(void) { return 0; }
int pthread_attr_setscope(void) { return 0; }
int pthread_attr_setinheritsched(void) { return 0; }
int pthread_attr_setschedpolicy(void) { return 0; }
int pthread_attr_setschedparam(void) { return 0; }

/* C11 threads. */
int thrd_create(void *id, void *function, void *argument) { return pthread_create(id, 0, function, argument); }

int thrd_join(struct irq_task *thread, volatile int *result)
{
    pthread_join(thread, 0);
    if (result)
        *result = (size_t)thread->result;
    return 0;
}

void thrd_exit(void *result) { __irq_exit(result); }
void *thrd_current(void) { return __irq_self(); }
int thrd_equal(void *a, void *b) { return a == b; }
int thrd_detach(void) { return 0; }
