/* The operations from which models of chips and kernels are built. See docs/kernels.md. */
#ifndef __IRQCHECK_H
#define __IRQCHECK_H

/* How long __irq_wait and __irq_lock block. */
#define IRQ_FOREVER 0
#define IRQ_TIMED 1
#define IRQ_NO_WAIT 2
#define IRQ_PARKED 3

/* The line of a handler that has none, for __irq_install. */
#define IRQ_NO_LINE (-32767)

/* What the scheduler knows of a task. A model may put more fields after it. */
struct irq_task {
    unsigned short priority; /* larger is more urgent */
    unsigned char held;      /* not zero while it is suspended */
    unsigned char done;      /* set as it returns */
    union { void *result; unsigned char room[4]; };
};

/* All zero is a free, plain mutex. */
struct irq_mutex {
    union { struct irq_task *owner; unsigned char room[4]; };
    unsigned char readers, depth, recursive, inherits;
};

void __irq_set_bits(volatile void *p, int size, unsigned long long bits, unsigned long long value);
void __irq_mask(volatile void *p, int size, unsigned long long bits, unsigned long long value);
void __irq_unmask(volatile void *p, int size, unsigned long long bits, unsigned long long value);
unsigned long long __irq_input(void);
void __irq_assume(int condition);
void __irq_assert(int condition, const char *text);
void __irq_unsupported(const char *what);
void __irq_atomic_begin(void);
void __irq_atomic_end(void);
void __irq_sleep(void);
void *__irq_alloc(__SIZE_TYPE__ size);
void __irq_free(void *p);
__SIZE_TYPE__ __irq_extent(const void *p);
void *__irq_self(void);
void __irq_spawn(void *function, void *argument, void *record);
int __irq_wait(const volatile void *byte, int patience);
int __irq_lock(void *mutex, int patience, int shared);
int __irq_unlock(void *mutex);
void __irq_install(int line, void *function, void *argument);
void __irq_install_shared(int line, void *function, void *argument);
void __irq_exit(void *result);
void __irq_halt(void);

#endif
